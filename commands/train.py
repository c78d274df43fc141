"""`train`: sets up a network and its data, and hands them to the trainer."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..data.anchors import fit_anchors, measure_fit
from ..data.dataset import load_dataset
from ..data.samples import Dataset
from ..data.splits import count_leaks
from ..engine.distributed import init_distributed
from ..engine.hardware import select_device
from ..engine.metrics import Metrics
from ..engine.training.checkpoint import RESUME_FILE, Checkpoint
from ..engine.training.plan import Plan
from ..engine.training.trainer import Trainer, TrainResult
from ..inspection.samples.strips import StripLoader
from ..models.config import anchor_rows
from ..models.network import Network
from ..models.sparsity import NEAR_ZERO, SPARSE_ENOUGH, sparse_share
from ..models.summary import summarise
from ..models.weights import load_model, load_weights
from ..utils.console import log
from ..utils.errors import InputError
from ..utils.names import ids_by_name
from .common import find_run, run_folder
from .learning import load_data, make_plan, recipe_of
from .options import DEFAULT_SPARSITY, as_seconds
from .roles import under_names_of
from .starting_model import starting_model
from .train_options import EVOLVE_FILE, TrainOptions
from .trainers import PhotoLoader, build_trainer, make_loader

_GOOD_ENOUGH_RECALL = 0.98


class FinishedRunError(InputError):
    """A run that has nothing left to resume."""


def run(options: TrainOptions) -> TrainResult:
    if options.evolve or (options.resume and Path(str(options.resume), EVOLVE_FILE).is_file()):
        from .evolve import evolve  # late, since Optuna is slow to import

        return evolve(options, _train)
    return _train(options)


def _train(options: TrainOptions) -> TrainResult:
    began = time.monotonic()
    init_distributed()
    if options.epochs == 0:
        raise InputError("--epochs must be at least 1")
    trainer, dataset = _resumed(options) if options.resume else _new(options)
    set_up = time.monotonic() - began
    before = None if options.resume or options.noval else _scores_before(trainer, dataset)
    result = trainer.run(time.monotonic() - set_up)
    if plan := trainer.plan.then:
        model = init_distributed().on_rank_zero(lambda: load_model(result.weights)).to(trainer.network.device)
        loader = make_loader(model, dataset, plan, options.workers)
        trainer = build_trainer(model, loader, dataset, plan, result.folder, options.workers)
        result = trainer.run()
    if before:
        log.info(f"\nBefore, the starting weights:\n{before}")
    if result.metrics:
        log.info(f"\nThe last weights, on {result.metrics.photos} validation photos:\n{result.metrics}")
    if trainer.plan.sparsity:
        share = sparse_share(trainer.average.network)
        log.info(f"{share:.0%} of the batch-norm scales are below {NEAR_ZERO}.")
        if share < SPARSE_ENOUGH:
            log.warning(
                "that is too few to prune without loss: train for longer, or with a larger --sparsity "
                f"({DEFAULT_SPARSITY} suits the default recipe and a few hundred steps or more)"
            )
    log.info(f"Weights: {result.weights}")
    return result


def make_trainer(options: TrainOptions) -> Trainer:
    """Of the first network that the options train."""
    return (_resumed(options) if options.resume else _new(options))[0]


def _scores_before(trainer: Trainer, dataset: Dataset) -> Metrics | None:
    if not (trainer.plan.start and trainer.evaluate and init_distributed().is_rank_zero):
        return None
    start = load_model(trainer.plan.start).to(trainer.network.device)
    start.detector.card = under_names_of(start.detector.card, trainer.model.detector.card.classes)
    is_known = ids_by_name(dataset.labelled_names(dataset.part("val")), start.detector.names) >= 0
    return trainer.evaluate(start) if is_known.any() else None


def _new(options: TrainOptions) -> tuple[Trainer, Dataset]:
    recipe_of(options)
    device = select_device(options.device)
    start = load_model(options.weights) if options.weights else None
    dataset = load_data(options, start.detector.history if start else {}, options.single_cls)
    _check_photos(dataset)
    torch.manual_seed(options.seed)
    starting = starting_model(options, start, dataset)
    model, detector = starting.model.to(device), starting.model.detector
    dataset = dataset.renumbered(detector.names)
    detector.imgsz = detector.usable_imgsz(options.imgsz)
    if options.imgsz and detector.imgsz != options.imgsz:
        log.info(f"--imgsz {options.imgsz} is no multiple of the stride, {detector.stride}; using {detector.imgsz}.")

    has_new_reader = bool(model.reader) and model.reader is not (start and start.reader)
    network = model.network("reader" if has_new_reader or options.network == "reader" else "detector")
    more: dict[str, Any] = {key: getattr(options, key) for key in ("sparsity", "patience", "save_period")}
    more |= {"frozen": _frozen(options.freeze, network), "kept_classes": starting.kept_classes}
    plan = make_plan(options, dataset, network, is_new=has_new_reader, **more)
    network.history |= {key: value for key, value in (("split", dataset.split), ("sparsity", plan.sparsity)) if value}
    log.info(summarise(network, network.imgsz))
    if model.reader and network is detector and _teaches_the_reader(options, dataset, detector):
        plan = _reader_first(options, dataset, model.reader, plan)
    loader = make_loader(model, dataset, plan, options.workers)
    if not isinstance(loader, StripLoader):
        if plan.teacher and not starting.head_is_trained:
            _take_anchors(detector, load_weights(plan.teacher))
        elif not (options.noautoanchor or plan.teacher or plan.kept_classes):
            _fit_anchors(detector, loader, starting.head_is_trained)
    return build_trainer(model, loader, dataset, plan, run_folder(options, "train"), options.workers), dataset


def _check_photos(dataset: Dataset) -> None:
    photos = dataset.part("train")
    if not dataset.labelled_names(photos):
        raise InputError("the training photos have no labels; check where the label files are")
    if unlabelled := [sample.path for sample in photos if not len(sample.labels)]:
        log.info(f"{len(unlabelled)} training photos such as {unlabelled[0].name} have no labels: they are background.")
    if (held_out := dataset.parts.get("val")) and (leaks := count_leaks(photos, held_out)):
        log.warning(
            f"{leaks} of the {len(held_out)} validation photos have a copy, a near-duplicate or their site among the "
            "training photos, so the scores will flatter the model"
        )


def _teaches_the_reader(options: TrainOptions, dataset: Dataset, detector: Network) -> bool:
    """Options that are about one network's layers leave the other alone."""
    if options.network != "auto" or options.cfg or options.sparsity or options.freeze:
        return False
    labelled = dataset.labelled_names(dataset.part("train"))
    return any(each.kind for each in detector.card.classes if each.name in labelled)


def _reader_first(options: TrainOptions, dataset: Dataset, reader: Network, plan: Plan) -> Plan:
    """The two share the time. The recipe that the options give is the detector's."""
    plain = replace(options, hyp="", set=(), batch_size=None, optimizer=None)
    seconds = plan.seconds and plan.seconds / 2
    own = make_plan(plain, dataset, reader, kept_classes=plan.kept_classes)
    return replace(own, seconds=seconds, val_period=0, then=replace(plan, seconds=seconds))


def _frozen(freeze: Sequence[int] | int, network: Network) -> list[int]:
    numbers = [freeze] if isinstance(freeze, int) else list(freeze)
    layers = list(range(numbers[0])) if len(numbers) == 1 else numbers
    if not set(layers) < set(range(len(network.model))):
        raise InputError(f"--freeze must name layers from 0 to {len(network.model) - 1}, and leave one to train")
    return layers


def _fit_anchors(network: Network, loader: PhotoLoader, head_is_trained: bool) -> None:
    recipe, sizes = loader.recipe, init_distributed().on_rank_zero(loader.label_sizes)
    if not len(sizes):
        raise InputError(f"every label is under 2 pixels at --imgsz {network.imgsz}; raise it")
    before = measure_fit(sizes, network.config.anchors, recipe.anchor_t)
    if head_is_trained and before.best_possible_recall >= _GOOD_ENOUGH_RECALL:
        log.info(f"Keeping the trained anchors: their best possible recall is {before.best_possible_recall:.3f}.")
        return
    levels, each, _ = network.config.anchors.shape
    anchors = init_distributed().on_rank_zero(
        lambda: fit_anchors(sizes, recipe.anchor_metric, (levels, each), loader.seed)
    )
    network.set_anchors(anchors)
    after = measure_fit(sizes, anchors, recipe.anchor_t)
    log.info(f"Fitted anchors {anchor_rows(anchors)}: mean IoU {after.mean_iou:.3f}, from {before.mean_iou:.3f}.")


def _take_anchors(network: Network, teacher: Network) -> None:
    if teacher.head.strides == network.head.strides and teacher.config.anchors.shape == network.config.anchors.shape:
        network.set_anchors(teacher.config.anchors[np.argsort(teacher.head.strides)])


def _resumed(options: TrainOptions) -> tuple[Trainer, Dataset]:
    folder = find_run(options.resume, options, "train", RESUME_FILE)
    checkpoint = Checkpoint.load(folder)
    plan, model = checkpoint.plan, checkpoint.model.to(select_device(options.device))
    plan = replace(plan, epochs=options.epochs or plan.epochs, seconds=as_seconds(options.time) or plan.seconds)
    if options.epochs:
        checkpoint.progress.stopped_early = False
    dataset = load_dataset(plan.data, plan.split, plan.single_class).renumbered(model.detector.names)
    dataset = _as_it_was_split(dataset, plan.photos) if plan.photos else dataset
    loader = make_loader(model, dataset, plan, options.workers)
    trainer = build_trainer(model, loader, dataset, plan, folder, options.workers)
    trainer.restore(checkpoint)
    if trainer.finished() and not plan.then:
        raise FinishedRunError(
            f"{folder} has finished; start from its weights with --weights, or add a larger --epochs"
        )
    log.info(f"Resuming {folder} at step {checkpoint.progress.step}, under its own options.")
    return trainer, dataset


def _as_it_was_split(dataset: Dataset, photos: Mapping[str, list[str]]) -> Dataset:
    """Photos that were added since are left out, as one could be a near-duplicate of a validation photo."""
    by_path = {str(sample.path): sample for sample in dataset.part("all")}
    began_with = {path for paths in photos.values() for path in paths}
    if lost := began_with - by_path.keys():
        log.warning(f"{len(lost)} of the run's photos, such as {min(lost)}, are gone")
    if added := by_path.keys() - began_with:
        log.info(f"{len(added)} photos were added since the run began, and are left out of it.")
    parts = {part: [by_path[path] for path in paths if path in by_path] for part, paths in photos.items()}
    return replace(dataset, parts=parts)
