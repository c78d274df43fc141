"""`train`: sets up a network and its data, and hands them to the trainer."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from ..data.anchors import fit_anchors, measure_fit
from ..data.dataset import load_dataset
from ..data.samples import Dataset
from ..data.splits import count_leaks
from ..engine.distributed import init_distributed
from ..engine.hardware import select_device
from ..engine.training.checkpoint import RESUME_FILE, Checkpoint
from ..engine.training.trainer import Trainer, TrainResult
from ..models.config import DEFAULT_MODEL, anchor_rows, read_config
from ..models.network import Network
from ..models.sparsity import NEAR_ZERO, SPARSE_ENOUGH, sparse_share
from ..models.summary import summarise
from ..models.transfer import transfer, with_classes
from ..models.weights import load_weights
from ..utils.console import log
from ..utils.errors import InputError
from ..utils.names import unknown_names
from .common import find_run, run_folder
from .learning import PhotoLoader, build_trainer, load_data, make_loader, make_plan, recipe_of
from .options import DEFAULT_SPARSITY, as_seconds
from .roles import assign_roles
from .train_options import TrainOptions

_GOOD_ENOUGH_RECALL = 0.98


class FinishedRunError(InputError):
    """A run that has nothing left to resume."""


def run(options: TrainOptions) -> TrainResult:
    began = time.monotonic()
    init_distributed()
    if options.epochs == 0:
        raise InputError("--epochs must be at least 1")
    trainer = make_trainer(options)
    result = trainer.run(began)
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
    return _resumed(options) if options.resume else _new(options)


def _new(options: TrainOptions) -> Trainer:
    recipe_of(options)
    device = select_device(options.device)
    start = load_weights(options.weights) if options.weights else None
    history = start.history if start else {}
    dataset = load_data(options, history, options.single_cls)
    photos = dataset.part("train")
    if not dataset.labelled_names(photos):
        raise InputError("the training photos have no labels; check where the label files are")
    if unlabelled := [sample.path for sample in photos if not len(sample.labels)]:
        log.info(f"{len(unlabelled)} training photos such as {unlabelled[0].name} have no labels: they are background.")
    if (held_out := dataset.parts.get("val")) and (leaks := count_leaks(photos, held_out)):
        log.warning(
            f"{leaks} of the {len(held_out)} validation photos have a copy, a flip or a near-duplicate among the "
            "training photos, so the scores will flatter the model"
        )
    torch.manual_seed(options.seed)
    network, head_is_trained = _network(options, start, dataset)
    network.imgsz = network.usable_imgsz(options.imgsz)
    if options.imgsz and network.imgsz != options.imgsz:
        log.info(f"--imgsz {options.imgsz} is no multiple of the stride, {network.stride}; using {network.imgsz}.")
    more: dict[str, Any] = {
        "sparsity": options.sparsity,
        "patience": options.patience,
        "save_period": options.save_period,
    }
    plan = make_plan(options, dataset, network, frozen=_frozen(options.freeze, network), **more)
    network.history |= {key: value for key, value in (("split", dataset.split), ("sparsity", plan.sparsity)) if value}
    log.info(summarise(network, network.imgsz))
    loader = make_loader(network.to(device), dataset, plan, options.workers)
    if plan.teacher and not head_is_trained:
        _take_anchors(network, load_weights(plan.teacher))
    elif not options.noautoanchor and not plan.teacher:
        _fit_anchors(network, loader, head_is_trained)
    return build_trainer(network, loader, dataset, plan, run_folder(options, "train"), options.workers)


def _network(options: TrainOptions, start: Network | None, dataset: Dataset) -> tuple[Network, bool]:
    """The network to train, and whether its head has learned its anchors already."""
    roles = assign_roles(dataset, start)
    if start is None:
        return Network(read_config(options.cfg or DEFAULT_MODEL), roles.classes), False
    for old, name in roles.renamed.items():
        log.info(f"The data's '{name}' is what {options.weights} calls '{old}', and goes on from it.")
    renamed = (replace(each, name=roles.renamed.get(each.name, each.name)) for each in start.card.classes)
    start.card = replace(start.card, classes=tuple(renamed))
    if new := unknown_names(dataset.names, start.names):
        log.info(f"Classes that {options.weights} doesn't know start afresh: {', '.join(new)}")
    if not options.cfg:
        log.info(f"All {len(start.model)} layers carried over from {options.weights}")
        return with_classes(start, roles.classes), True
    network = Network(read_config(options.cfg), roles.classes, start.imgsz)
    network.card = replace(start.card, classes=roles.classes)
    carried = transfer(start, network)
    if not carried.whole + carried.partly:
        raise InputError(f"no layer of {options.weights} fits {options.cfg}; leave one of the two out")
    log.info(f"From {options.weights}: {carried}")
    if "split" in start.history:
        network.history["split"] = start.history["split"]
    head_is_trained = len(network.model) - 1 not in carried.fresh
    if head_is_trained and not options.noautoanchor:
        network.set_anchors(start.config.anchors)
    return network, head_is_trained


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


def _resumed(options: TrainOptions) -> Trainer:
    folder = find_run(options.resume, options, "train", RESUME_FILE)
    checkpoint = Checkpoint.load(folder)
    plan, network = checkpoint.plan, checkpoint.network.to(select_device(options.device))
    plan = replace(plan, epochs=options.epochs or plan.epochs, seconds=as_seconds(options.time) or plan.seconds)
    if options.epochs:
        checkpoint.progress.stopped_early = False
    dataset = load_dataset(plan.data, plan.split, plan.single_class).renumbered(network.names)
    loader = make_loader(network, dataset, plan, options.workers)
    trainer = build_trainer(network, loader, dataset, plan, folder, options.workers)
    trainer.restore(checkpoint)
    if trainer.finished():
        raise FinishedRunError(
            f"{folder} has finished; start from its weights with --weights, or add a larger --epochs"
        )
    log.info(f"Resuming {folder} at step {checkpoint.progress.step}, under its own options.")
    return trainer
