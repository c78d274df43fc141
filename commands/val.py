"""`val`: scores the same inspector that `detect` runs."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..data.classes import ClassInfo
from ..data.samples import Dataset, Sample
from ..engine.evaluation import Evaluator
from ..engine.metrics import Metrics, coco_dataset, coco_records
from ..engine.nms import Thresholds
from ..engine.position_score import score_positions
from ..engine.runtimes.augmented import AugmentedRuntime
from ..engine.runtimes.choose import open_runtime
from ..inspection.inspector import Inspector
from ..utils import plots
from ..utils.boxes import Detections
from ..utils.console import log
from ..utils.errors import InputError
from ..utils.files import write_json
from ..utils.names import unknown_names
from .common import run_folder
from .learning import load_data
from .val_options import ValOptions

_STAGES = {"network": "network", "nms": "NMS", "reader": "reader", "total": "in all"}


@dataclass(frozen=True)
class ValResult:
    folder: Path
    metrics: Metrics
    position_ap: dict[str, float]
    """By class. It asks only that a detection is in the right place, so it suits boxes drawn in another manner."""


def run(options: ValOptions) -> ValResult:
    if is_timed := options.task == "speed":
        confidence = max(options.conf_thres, Thresholds.confidence)
        options = replace(options, task="val", conf_thres=confidence, batch_size=options.batch_size or 1, noplots=True)
    runtime = open_runtime(options.weights, options.runtime, options.device, options.half, many_photos=not is_timed)
    runtime = AugmentedRuntime(runtime) if options.augment else runtime
    dataset = load_data(options, runtime.history, options.single_cls, hold_out=options.task in ("train", "val"))
    samples = dataset.part(options.task)
    if options.single_cls:
        runtime.card = replace(runtime.card, classes=(ClassInfo(dataset.names[0]),) * len(runtime.card.classes))
    _check_classes(runtime.card.names, dataset, options.task)
    thresholds = Thresholds(options.conf_thres, options.iou_thres, options.max_det, class_agnostic=options.single_cls)
    inspector = Inspector(runtime, thresholds, options.imgsz, options.batch_size, zoom=options.zoom)
    evaluator = Evaluator(samples, dataset.names, options.workers)

    if is_timed:
        inspector(samples[0].path)  # a runtime prepares itself for each new shape
        inspector.seconds |= dict.fromkeys(inspector.seconds, 0.0)
    began = time.perf_counter()
    detections = evaluator.detect(inspector)
    seconds = {**inspector.seconds, "total": time.perf_counter() - began}
    speed = {stage: 1000 * total / len(samples) for stage, total in seconds.items()}
    metrics = evaluator.score_detections(detections)
    labels = [sample.labels for sample in samples]
    by_position = {
        name: score_positions(detections, labels, dataset.names.index(name), metrics.confidence).ap
        for name in metrics.classes
    }

    folder = run_folder(options, "val")
    setting = {
        "imgsz": inspector.input_size,
        "split": dataset.split,
        "task": "speed" if is_timed else options.task,
    }
    setting["zoomed_photos"] = sum(inspector.zooms(sample.size) for sample in samples)
    figures = {**metrics.as_dict(), "position_ap": by_position, **setting, "speed_ms": speed}
    write_json(folder / "metrics.json", {"format_version": 1, **figures})
    if options.save_json:
        _write_coco(folder, detections, samples, dataset.names)
    if not options.noplots:
        _plot(folder, metrics, dataset.names)
    positions = ", ".join(f"{name} {ap:.3f}" for name, ap in by_position.items())
    log.info(
        f"{metrics}\nPosition AP, which asks only that a box is in the right place: {positions}\n"
        f"{len(samples)} photos at {setting['imgsz']} pixels, "
        f"{setting['zoomed_photos']} with a second pass; P and R at confidence {metrics.confidence:.2f}\n"
        f"Speed in {runtime.title}, ms a photo: "
        f"{', '.join(f'{_STAGES[stage]} {each:.1f}' for stage, each in speed.items())}\n"
        f"Results are in {folder}"
    )
    return ValResult(folder, metrics, by_position)


def _check_classes(known: Sequence[str], dataset: Dataset, part: str) -> None:
    labelled = dataset.labelled_names(dataset.part(part))
    if not labelled:
        raise InputError(f"the '{part}' photos have no labels to score against")
    unknown = unknown_names(labelled, known)
    if unknown == labelled:
        raise InputError(
            f"the weights know none of the data's classes ({', '.join(labelled[:10])}); "
            f"theirs are {', '.join(known[:10])}, and classes are matched by name"
        )
    if unknown:
        log.warning(f"the weights don't know these classes, which score 0: {', '.join(unknown)}")


def _write_coco(
    folder: Path, detections: Sequence[Detections], samples: Sequence[Sample], names: Sequence[str]
) -> None:
    labels = coco_dataset([sample.labels for sample in samples], np.arange(len(names)))
    for image, sample in zip(labels["images"], samples, strict=True):
        image.update(file_name=str(sample.path), width=sample.size[0], height=sample.size[1])
    for category, name in zip(labels["categories"], names, strict=True):
        category["name"] = name
    write_json(folder / "labels.json", labels, indent=None)
    write_json(folder / "predictions.json", coco_records(detections), indent=None)


def _plot(folder: Path, metrics: Metrics, names: Sequence[str]) -> None:
    curves = {f"{name} {metrics.classes[name].ap50:.3f}": curve for name, curve in metrics.precision_by_recall.items()}
    plots.class_curves(folder / "PR_curve.png", curves, "recall", "precision at IoU 0.5")
    plots.class_curves(folder / "F1_curve.png", metrics.f1_by_confidence, "confidence", "F1")
    plots.confusion_matrix(folder / "confusion_matrix.png", metrics.confusion, names)
