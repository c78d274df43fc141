"""From a model, its data and a plan to a trainer: the loader, the objective and the evaluator that suit the network."""

import statistics
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from ..data.samples import Dataset, Sample
from ..data.whole_photos import WholePhotoLoader
from ..engine.evaluation import Evaluator
from ..engine.hardware import spare_memory
from ..engine.latency import scoring_runtime
from ..engine.metrics import Metrics
from ..engine.training.distillation import Distillation
from ..engine.training.loss import DetectionLoss
from ..engine.training.objective import DetectionObjective, Objective
from ..engine.training.plan import Plan
from ..engine.training.trainer import Trainer
from ..inspection.damage import KIND_OF_MAP
from ..inspection.inspector import Inspector
from ..inspection.samples.crop_sources import PhotoSources
from ..inspection.samples.reader_loss import ReaderObjective
from ..inspection.samples.strings import StringSample, from_photo
from ..inspection.samples.strips import StripLoader
from ..inspection.samples.windows import WindowLoader
from ..models.card import ReaderSettings
from ..models.model import Model
from ..models.weights import load_model
from ..utils.console import log, progress
from ..utils.memory import keep_freed_memory
from .roles import under_names_of

PhotoLoader = WholePhotoLoader | WindowLoader
AnyLoader = PhotoLoader | StripLoader
_MOST_REAL_PHOTOS = 800


def make_loader(model: Model, dataset: Dataset, plan: Plan, workers: int) -> AnyLoader:
    network, samples = model.network(plan.network), dataset.part("train")
    loader: AnyLoader
    classes, device = model.detector.card.classes, network.device
    setting = samples, plan.recipe, network.imgsz, network.stride, plan.seed, device
    if network.config.is_reader:
        photos, settings = (
            PhotoSources(samples, classes, model.detector.imgsz),
            network.card.reading or ReaderSettings(),
        )
        loader = StripLoader(photos, _real_strings(model, samples, plan), settings, plan.recipe, plan.seed, device)
    else:
        loader = WindowLoader(*setting, classes) if plan.recipe.cuts_windows else WholePhotoLoader(*setting)
    room = spare_memory(device if isinstance(loader, WholePhotoLoader) else torch.device("cpu"))
    if plan.cache == "ram" or (plan.cache == "auto" and loader.cache_bytes <= room):
        loader.cache(workers)
    return loader


def _real_strings(model: Model, samples: Sequence[Sample], plan: Plan) -> list[StringSample]:
    """Straightened by the teacher's reader or else the starting one, so a first reader learns from renderings alone."""
    guides = (load_model(name) for name in (plan.teacher, plan.start) if name)
    guide = next((each for each in guides if each.reader), None)
    if guide is None:
        log.info("With no reader yet to straighten real strings, this one learns from rendered strings alone.")
        return []
    classes = model.detector.card.classes
    damaged = [sample for sample in samples if any(classes[index].kind for index in sample.labels.class_id)]
    sound = [sample for sample in samples if not any(classes[index].kind for index in sample.labels.class_id)]
    share = len(samples) // _MOST_REAL_PHOTOS + 1
    chosen = damaged[:: len(damaged) // _MOST_REAL_PHOTOS + 1] + sound[::share]
    inspector = Inspector(scoring_runtime(guide.to(model.detector.device), len(chosen)), zoom="on")
    return [
        each for sample in progress(chosen, "Straightening strings") for each in from_photo(sample, classes, inspector)
    ]


def make_evaluator(dataset: Dataset, workers: int, keep: bool = False) -> Evaluator | None:
    held_out = dataset.parts.get("val", [])
    return Evaluator(held_out, dataset.names, workers, Inspector, keep) if dataset.labelled_names(held_out) else None


def build_trainer(model: Model, loader: AnyLoader, dataset: Dataset, plan: Plan, folder: Path, workers: int) -> Trainer:
    keep_freed_memory()
    if not isinstance(loader, StripLoader):
        photo_side = statistics.median_high(max(sample.size) for sample in loader.samples)
        model.detector.card = replace(model.detector.card, close_ups=bool(plan.recipe.close_ups), photo_side=photo_side)
    evaluator = make_evaluator(dataset, workers, loader.is_cached)

    def evaluate(trained: Model) -> Metrics:
        assert evaluator
        return evaluator.score(scoring_runtime(trained, len(evaluator.samples)))

    objective = _objective(model, loader, plan)
    return Trainer(model, loader, objective, evaluate if evaluator else None, plan, folder, workers)


def _objective(model: Model, loader: AnyLoader, plan: Plan) -> Objective:
    name, detector = plan.teacher or (plan.start if plan.kept_classes else ""), model.detector
    teacher = load_model(name) if name else None
    if isinstance(loader, StripLoader):
        kinds = {each.kind for each in detector.card.classes if each.name in plan.kept_classes}
        kept = [heatmap for heatmap, kind in KIND_OF_MAP.items() if kind in kinds and teacher and teacher.reader]
        return ReaderObjective(plan.recipe, detector.device, teacher.reader if teacher else None, kept)
    loss = DetectionLoss(detector.head, plan.recipe, list(loader.canvas))
    if teacher is None:
        return DetectionObjective(loss)
    teacher.detector.card = under_names_of(teacher.detector.card, detector.card.classes)
    return DetectionObjective(loss, Distillation(teacher.detector, detector, loss, plan.kept_classes))
