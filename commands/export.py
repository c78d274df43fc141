"""`export`: writes each format, and checks it before it does."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import onnx

from ..data.classes import can_judge
from ..engine.evaluation import Evaluator
from ..engine.export.check import check_export
from ..engine.export.int8 import calibration_images, quantise
from ..engine.runtimes.base import INPUT_NAME, Runtime
from ..engine.runtimes.in_onnxruntime import OnnxRuntime
from ..engine.runtimes.in_openvino import READER_FOLDER, OpenVinoRuntime, read_model
from ..engine.runtimes.pytorch import TorchRuntime
from ..engine.runtimes.quiet import import_quietly
from ..engine.runtimes.to_onnx import network_graph, with_reader
from ..inspection.inspector import Inspector
from ..models.shipped import find_weights
from ..models.weights import load_model, serialise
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
    """Its functions take a list of graphs: the detector's, and then its reader's."""

    read: Callable[[bytes], Any]
    run: Callable[[Any], Runtime]
    write: Callable[[list[Any], Path, bool], Path]

    def runtime(self, graphs: list[Any]) -> Runtime:
        detector, *readers = map(self.run, graphs)
        detector.reader = next(iter(readers), None)
        return detector


def _write_onnx(graphs: list[Any], stem: Path, half: bool) -> Path:
    detector, *readers = graphs
    for reader in readers:  # for programs that run the two networks themselves
        write_atomic(stem.with_name(f"{stem.name}_reader.onnx"), reader.SerializeToString())
    write_atomic(path := stem.with_name(f"{stem.name}.onnx"), with_reader(detector, next(iter(readers), None)))
    return path


def _write_openvino(graphs: list[Any], stem: Path, half: bool) -> Path:
    folder = stem.with_name(f"{stem.name}_openvino_model")
    with tempfile.TemporaryDirectory() as scratch:
        for graph, name in zip(graphs, (stem.name, f"{READER_FOLDER}/reader"), strict=False):
            import_quietly("openvino").save_model(graph, Path(scratch, "model.xml"), compress_to_fp16=half)
            for suffix in ("bin", "xml"):
                write_atomic(folder / f"{name}.{suffix}", Path(scratch, f"model.{suffix}").read_bytes())
    return folder


_GRAPHS = {
    "onnx": _Format(onnx.load_from_string, lambda graph: OnnxRuntime(graph.SerializeToString()), _write_onnx),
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
    model = load_model(options.weights)
    if options.reader:
        if not can_judge(model.detector.card.classes):
            raise InputError(
                f"--reader needs weights with a class of strings and one of damage, which {options.weights} lacks"
            )
        model = model.having(load_model(options.reader).network("reader"))
    model.detector.imgsz = model.detector.usable_imgsz(options.imgsz)
    dataset = load_data(options, model.detector.history) if options.int8 else None
    try:
        traced = [
            network_graph(each, options.opset, model.reader not in (None, each)) for each in model.networks.values()
        ]
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{options.weights} can't be exported: {str(error).splitlines()[0]}") from None
    graphs = {
        name: [_GRAPHS[name].read(each.SerializeToString()) for each in traced] for name in wanted if name in _GRAPHS
    }
    for name, own in graphs.items():
        runtime = _GRAPHS[name].runtime(own)
        log.info(f"{name}: within {check_export(runtime, TorchRuntime(model)):.1e} of PyTorch")

    result = ExportResult(run_folder(options, "export"))
    if dataset:
        evaluator = Evaluator(dataset.part("val"), dataset.names, options.workers, Inspector)
        images = calibration_images(runtime, dataset.part("train"), Inspector)
        _score(result, "float", runtime, evaluator)
        for name, own in graphs.items():
            own[:] = (quantise(graph, seen, INPUT_NAME) for graph, seen in zip(own, images, strict=True))
            _score(result, name, _GRAPHS[name].runtime(own), evaluator)
        write_json(result.folder / "int8.json", {"format_version": 1, "map50_and_map": result.scores})
    stem = result.folder / (find_weights(options.weights).stem + "_int8" * options.int8)
    for name, own in graphs.items():
        result.files[name] = _GRAPHS[name].write(own, stem, options.half)
    if "safetensors" in wanted:
        result.files["safetensors"] = stem.with_name(f"{stem.name}.safetensors")
        write_atomic(result.files["safetensors"], serialise(model, options.half))
    for path in result.files.values():
        log.info(f"Wrote {path}")
    return result


def _score(result: ExportResult, name: str, runtime: Runtime, evaluator: Evaluator) -> None:
    metrics = evaluator.score(runtime)
    result.scores[name] = metrics.map50, metrics.map
    lost = [100 * (before - after) for before, after in zip(result.scores["float"], result.scores[name], strict=True)]
    change = "" if name == "float" else f"; INT8 lost {lost[0]:.1f} and {lost[1]:.1f} points of mAP"
    log.info(f"{name}: mAP@0.5 {metrics.map50:.3f}, mAP@0.5:0.95 {metrics.map:.3f}{change}")
