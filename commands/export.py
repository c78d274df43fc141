"""`export`: writes each format, and checks it before it does."""

import importlib.util
from dataclasses import dataclass, field
from pathlib import Path

from ..data.classes import can_judge
from ..data.samples import Dataset
from ..engine.evaluation import Evaluator
from ..engine.export.as_ncnn import NcnnExport
from ..engine.export.as_onnx import OnnxExport
from ..engine.export.as_openvino import OpenVinoExport
from ..engine.export.as_torchscript import TorchScriptExport
from ..engine.export.base import Export, ExportJob, QuantisableExport
from ..engine.export.check import check_export
from ..engine.export.int8 import calibration_images
from ..engine.runtimes.base import InputShape, Runtime
from ..engine.runtimes.pytorch import TorchRuntime
from ..engine.runtimes.quiet import converting
from ..inspection.inspector import Inspector
from ..models.model import Model
from ..models.shipped import find_weights
from ..models.weights import load_model, serialise
from ..utils.console import log
from ..utils.errors import InputError, suggestion
from ..utils.files import error_context, write_atomic, write_json
from .common import run_folder
from .export_options import ExportOptions
from .learning import load_data
from .options import MAX_IMGSZ, as_list

_CONVERTED: dict[str, type[Export]] = {
    "onnx": OnnxExport,
    "openvino": OpenVinoExport,
    "ncnn": NcnnExport,
    "torchscript": TorchScriptExport,
}
_FORMATS = (*_CONVERTED, "safetensors")
_QUANTISABLE = {name for name, kind in _CONVERTED.items() if issubclass(kind, QuantisableExport)}
_LOWEST_INT8_OPSET = 13


@dataclass(frozen=True)
class ExportResult:
    folder: Path
    files: dict[str, Path] = field(default_factory=dict)
    """By format: what to give to `--weights`."""
    scores: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Under `int8`, mAP@0.5 and mAP@0.5:0.95 of `float` and of each format."""


def run(options: ExportOptions) -> ExportResult:
    wanted = _formats(options)
    model = load_model(options.weights)
    if options.reader:
        if not can_judge(model.detector.card.classes):
            raise InputError(
                f"--reader needs weights with a class of strings and one of damage, which {options.weights} lacks"
            )
        model = model.having(load_model(options.reader).network("reader"))
    shape = _fixed_shape(model, options)
    _set_imgsz(model, options)
    dataset = load_data(options, model.detector.history) if options.int8 else None
    job = ExportJob(model, shape, options.opset, options.half, options.simplify)
    exports = {name: _checked(name, job, options) for name in wanted if name in _CONVERTED}

    result = ExportResult(run_folder(options, "export"))
    if dataset:
        _quantise(exports, dataset, result, options.workers)
    stem = result.folder / (find_weights(options.weights).stem + "_int8" * options.int8)
    for name, export in exports.items():
        result.files[name] = export.write(stem)
    if "safetensors" in wanted:
        result.files["safetensors"] = stem.with_name(f"{stem.name}.safetensors")
        write_atomic(result.files["safetensors"], serialise(model, options.half))
    for path in result.files.values():
        log.info(f"Wrote {path}")
    if shape and exports.keys() & {"onnx", "openvino"}:
        log.info(f"The detector's input is fixed at {shape[0]}×3×{shape[1]}×{shape[2]}; --dynamic leaves it free")
    elif "onnx" in exports:
        side = model.detector.imgsz
        log.info(f"The input's size is free. OpenCV 4 and most accelerators need a fixed one: --imgsz {side} {side}")
    return result


def _formats(options: ExportOptions) -> list[str]:
    wanted = list(
        dict.fromkeys(name.strip().lower() for given in as_list(options.include) for name in given.split(","))
    )
    if {"engine", "tensorrt"} & set(wanted):
        raise InputError("TensorRT builds its engine from ONNX: export with --imgsz H W, then run trtexec --onnx=FILE")
    if odd := [name for name in wanted if name not in _FORMATS]:
        raise InputError(f"--include can't be '{odd[0]}'; {suggestion(odd[0], _FORMATS)}")
    if options.int8 and not (options.data and set(wanted) <= _QUANTISABLE):
        raise InputError("--int8 is for onnx and openvino, and needs --data: labelled photos to calibrate and score on")
    if options.int8 and options.opset < _LOWEST_INT8_OPSET:
        raise InputError(f"--int8 needs --opset {_LOWEST_INT8_OPSET} or later")
    for name in _CONVERTED.keys() & wanted:
        if missing := [package for package in _CONVERTED[name].packages if not importlib.util.find_spec(package)]:
            raise InputError(f"--include {name} needs more packages: pip install {' '.join(missing)}")
    return wanted


def _fixed_shape(model: Model, options: ExportOptions) -> InputShape | None:
    if not options.has_fixed_size:
        return None
    sides = [model.detector.usable_imgsz(side) for side in options.sides or [0]]
    batch, height, width = options.batch_size or 1, sides[0], sides[-1]
    if batch * height * width > MAX_IMGSZ**2:
        raise InputError(f"--batch-size × height × width may be at most {MAX_IMGSZ**2:,} pixels")
    return batch, height, width


def _set_imgsz(model: Model, options: ExportOptions) -> None:
    """The long side at which `detect` and `val` will show it a photo."""
    # Inspection measures its scales from the size that it was trained at, and a fixed input doesn't bind it.
    if not (len(options.sides) == 2 and (model.reader or model.detector.card.close_ups)):
        model.detector.imgsz = model.detector.usable_imgsz(max(options.sides, default=None))


def _checked(name: str, job: ExportJob, options: ExportOptions) -> Export:
    with error_context(f"{options.weights} can't be exported to {name}"), converting():
        export, original = _CONVERTED[name](job), TorchRuntime(job.model)
        runtimes = filter(None, (export.runtime(), export.fixed_runtime()))
        difference = max(check_export(runtime, original, export.tolerance) for runtime in runtimes)
    log.info(f"{name}: within {difference:.1e} of PyTorch")
    return export


def _quantise(exports: dict[str, Export], dataset: Dataset, result: ExportResult, workers: int) -> None:
    evaluator = Evaluator(dataset.part("val"), dataset.names, workers, Inspector)
    in_float = list(exports.values())[-1].runtime()
    images = calibration_images(in_float, dataset.part("train"), Inspector)
    _score(result, "float", in_float, evaluator)
    for name, export in exports.items():
        assert isinstance(export, QuantisableExport)
        export.quantise(images)
        _score(result, name, export.runtime(), evaluator)
    write_json(result.folder / "int8.json", {"format_version": 1, "map50_and_map": result.scores})


def _score(result: ExportResult, name: str, runtime: Runtime, evaluator: Evaluator) -> None:
    metrics = evaluator.score(runtime)
    result.scores[name] = metrics.map50, metrics.map
    lost = [100 * (before - after) for before, after in zip(result.scores["float"], result.scores[name], strict=True)]
    change = "" if name == "float" else f"; INT8 lost {lost[0]:.1f} and {lost[1]:.1f} points of mAP"
    log.info(f"{name}: mAP@0.5 {metrics.map50:.3f}, mAP@0.5:0.95 {metrics.map:.3f}{change}")
