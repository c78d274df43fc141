"""What training, pruning and validation share: the data that goes with some weights, a plan, and its trainer."""

import statistics
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from ..data.classes import Role, has_role
from ..data.dataset import load_dataset
from ..data.recipe import Recipe, load_recipe
from ..data.samples import Dataset
from ..data.whole_photos import WholePhotoLoader
from ..engine.evaluation import Evaluator
from ..engine.hardware import spare_memory
from ..engine.latency import scoring_runtime
from ..engine.metrics import Metrics
from ..engine.training.distillation import Distillation
from ..engine.training.loss import DetectionLoss
from ..engine.training.objective import DetectionObjective
from ..engine.training.plan import Plan
from ..engine.training.trainer import Trainer
from ..inspection.inspector import Inspector
from ..inspection.samples.windows import WindowLoader
from ..models.network import Network
from ..models.shipped import find_weights
from ..models.weights import load_weights
from ..utils.console import log
from ..utils.errors import InputError
from ..utils.memory import keep_freed_memory
from .options import DataOptions, as_list, as_seconds
from .prune_options import PruneOptions
from .train_options import TrainOptions

_CLOSE_UP_RECIPE = "insulators"
PhotoLoader = WholePhotoLoader | WindowLoader


def load_data(options: DataOptions, history: Mapping[str, Any], single_class: bool = False) -> Dataset:
    """On any split but its own, a model would be scored on photos that it has learned."""
    own = history.get("split")
    dataset = load_dataset(as_list(options.data), options.split or own, single_class)
    if own and dataset.split and dataset.split != own:
        log.warning(
            f"these weights were trained on the {own} split, so they have seen photos that {dataset.split} holds out"
        )
    if options.split and not dataset.split:
        log.warning("--split chooses among CPLID's splits; this data keeps its own")
    return dataset


def make_plan(
    options: TrainOptions | PruneOptions,
    dataset: Dataset,
    network: Network,
    usual_epochs: int | None = None,
    **more: Any,
) -> Plan:
    hyp, changes = str(options.hyp), _recipe_changes(options)
    if not hyp and network.card.close_ups and has_role(network.card.classes, Role.STRING).any():
        # On whole photos alone, such weights would forget how to take the second pass.
        hyp = _CLOSE_UP_RECIPE
        log.info(f"These weights read strings close up, so they go on with --hyp {hyp}.")
    recipe = load_recipe(hyp, **{"epochs": usual_epochs, **changes})
    seconds = as_seconds(options.time)
    return Plan(
        # Absolute, so that the run resumes from any folder.
        data=[str(Path(source).absolute()) if Path(source).exists() else source for source in as_list(options.data)],
        split=dataset.split,
        recipe=recipe,
        epochs=None if seconds and "epochs" not in changes else recipe.epochs,
        seconds=seconds,
        single_class=options.single_cls,
        cosine=options.cos_lr,
        val_period=0 if options.noval else options.val_period,
        seed=options.seed,
        cache=options.cache,
        plots=not options.noplots,
        teacher=str(find_weights(options.teacher).absolute()) if options.teacher else "",
        accumulate=options.accumulate,
        **more,
    )


def make_loader(network: Network, dataset: Dataset, plan: Plan, workers: int) -> PhotoLoader:
    device = network.device
    setting = dataset.part("train"), plan.recipe, network.imgsz, network.stride, plan.seed, device
    loader = WindowLoader(*setting, network.card.classes) if plan.recipe.cuts_windows else WholePhotoLoader(*setting)
    room = spare_memory(torch.device("cpu") if plan.recipe.cuts_windows else device)
    if plan.cache == "ram" or (plan.cache == "auto" and loader.cache_bytes <= room):
        loader.cache(workers)
    return loader


def build_trainer(
    network: Network, loader: PhotoLoader, dataset: Dataset, plan: Plan, folder: Path, workers: int
) -> Trainer:
    keep_freed_memory()
    photo_side = statistics.median_high(max(sample.size) for sample in loader.samples)
    network.card = replace(network.card, close_ups=bool(plan.recipe.close_ups), photo_side=photo_side)
    loss = DetectionLoss(network.head, plan.recipe, list(loader.canvas))
    objective = DetectionObjective(
        loss, Distillation(load_weights(plan.teacher), network, loss) if plan.teacher else None
    )
    held_out = dataset.parts.get("val", [])
    evaluator = Evaluator(held_out, dataset.names, workers, Inspector, loader.is_cached)

    def evaluate(trained: Network) -> Metrics:
        return evaluator.score(scoring_runtime(trained, len(held_out)))

    return Trainer(
        network, loader, objective, evaluate if dataset.labelled_names(held_out) else None, plan, folder, workers
    )


def recipe_of(options: TrainOptions | PruneOptions) -> Recipe:
    """From the options alone, so that a slip shows before the data is read, which may take minutes."""
    return load_recipe(str(options.hyp), **_recipe_changes(options))


def _recipe_changes(options: TrainOptions | PruneOptions) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for pair in as_list(options.set):
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not '{pair}'")
        changes[key.strip()] = value
    own = {key: getattr(options, key) for key in ("epochs", "batch_size", "optimizer", "iou_loss")}
    return changes | {key: value for key, value in own.items() if value}
