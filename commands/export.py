"""`export`: writes each format, and checks it before it does."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import onnx

from ..engine.evaluation import Evaluator
from ..engine.export.check import check_export
from ..engine.export.int8 import calibration_images, quantise
from ..engine.runtimes.base import INPUT_NAME, Runtime
from ..engine.runtimes.in_onnxruntime import OnnxRuntime
from ..engine.runtimes.in_openvino import OpenVinoRuntime, read_model
from ..engine.runtimes.pytorch import TorchRuntime
from ..engine.runtimes.quiet import import_quietly
from ..engine.runtimes.to_onnx import to_onnx
from ..inspection.inspector import Inspector
from ..models.shipped import find_weights
from ..models.weights import load_weights, serialise
from ..utils.console import log
from ..utils.errors import InputError, suggestion
from ..utils.files import write_atomic, write_json
from .common import run_folder
from .export_options import ExportOptions
from .learning import load_data
from .options import as_list

_FORMATS = ("onnx", "openvino", "safetensors")


@dataclass(frozen=True)
class ExportResult:
    folder: Path
    files: dict[str, Path] = field(default_factory=dict)
    """By format: what to give to `--weights`."""
    scores: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Under `int8`, mAP@0.5 and mAP@0.5:0.95 of `float` and of each format."""


@dataclass(frozen=True)
class _Format:
    read: Callable[[bytes], Any]
    run: Callable[[Any], Runtime]
    write: Callable[[Any, Path, bool], Path]


def _write_onnx(model: Any, stem: Path, half: bool) -> Path:
    write_atomic(path := stem.with_name(f"{stem.name}.onnx"), model.SerializeToString())
    return path


def _write_openvino(model: Any, stem: Path, half: bool) -> Path:
    folder = stem.with_name(f"{stem.name}_openvino_model")
    with tempfile.TemporaryDirectory() as scratch:
        import_quietly("openvino").save_model(model, Path(scratch, "model.xml"), compress_to_fp16=half)
        for suffix in ("bin", "xml"):
            write_atomic(folder / f"{stem.name}.{suffix}", Path(scratch, f"model.{suffix}").read_bytes())
    return folder


_GRAPHS = {
    "onnx": _Format(onnx.load_from_string, lambda model: OnnxRuntime(model.SerializeToString()), _write_onnx),
    "openvino": _Format(read_model, OpenVinoRuntime, _write_openvino),
}


def run(options: ExportOptions) -> ExportResult:
    wanted = list(
        dict.fromkeys(name.strip().lower() for given in as_list(options.include) for name in given.split(","))
    )
    if odd := [name for name in wanted if name not in _FORMATS]:
        raise InputError(f"--include can't be '{odd[0]}'; {suggestion(odd[0], _FORMATS)}")
    if options.int8 and not (options.data and set(wanted) <= _GRAPHS.keys()):
        raise InputError("--int8 is for onnx and openvino, and needs --data: labelled photos to calibrate and score on")
    network = load_weights(options.weights)
    network.imgsz = network.usable_imgsz(options.imgsz)
    dataset = load_data(options, network.history) if options.int8 else None
    try:
        graph = to_onnx(network, options.opset)
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{options.weights} can't be exported: {str(error).splitlines()[0]}") from None
    models = {name: _GRAPHS[name].read(graph) for name in wanted if name in _GRAPHS}
    for name, model in models.items():
        runtime = _GRAPHS[name].run(model)
        log.info(f"{name}: within {check_export(runtime, TorchRuntime(network)):.1e} of PyTorch")

    result = ExportResult(run_folder(options, "export"))
    if dataset:
        evaluator, images = (
            Evaluator(dataset.part("val"), dataset.names, options.workers, Inspector),
            calibration_images(runtime, dataset.part("train"), Inspector),
        )
        _score(result, "float", runtime, evaluator)
        models = {name: quantise(model, images, INPUT_NAME) for name, model in models.items()}
        for name, model in models.items():
            _score(result, name, _GRAPHS[name].run(model), evaluator)
        write_json(result.folder / "int8.json", {"format_version": 1, "map50_and_map": result.scores})
    stem = result.folder / (find_weights(options.weights).stem + "_int8" * options.int8)
    for name, model in models.items():
        result.files[name] = _GRAPHS[name].write(model, stem, options.half)
    if "safetensors" in wanted:
        result.files["safetensors"] = stem.with_name(f"{stem.name}.safetensors")
        write_atomic(result.files["safetensors"], serialise(network, options.half))
    for path in result.files.values():
        log.info(f"Wrote {path}")
    return result


def _score(result: ExportResult, name: str, runtime: Runtime, evaluator: Evaluator) -> None:
    metrics = evaluator.score(runtime)
    result.scores[name] = metrics.map50, metrics.map
    lost = [100 * (before - after) for before, after in zip(result.scores["float"], result.scores[name], strict=True)]
    change = "" if name == "float" else f"; INT8 lost {lost[0]:.1f} and {lost[1]:.1f} points of mAP"
    log.info(f"{name}: mAP@0.5 {metrics.map50:.3f}, mAP@0.5:0.95 {metrics.map:.3f}{change}")
