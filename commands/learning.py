"""What training, pruning and validation share: the data that goes with some weights, and a plan from options."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..data.classes import Role, has_role
from ..data.dataset import load_dataset
from ..data.recipe import Recipe, load_recipe
from ..data.samples import Dataset
from ..engine.distributed import init_distributed
from ..engine.hardware import free_memory
from ..engine.training.autobatch import largest_batch
from ..engine.training.plan import Plan
from ..models.network import Network
from ..models.shipped import find_weights
from ..utils.console import log
from ..utils.errors import InputError
from .common import absolute
from .options import DataOptions, as_list, as_seconds
from .prune_options import PruneOptions
from .train_options import TrainOptions

_CLOSE_UP_RECIPE = "insulators"
_FINE_TUNING_A_READER = {"lr0": 0.001, "warmup_epochs": 0.2}


def load_data(
    options: DataOptions, history: Mapping[str, Any], single_class: bool = False, hold_out: bool = True
) -> Dataset:
    """On any split but its own, a model would be scored on photos that it has learned."""
    own = history.get("split")
    dataset = load_dataset(as_list(options.data), options.split or own, single_class, hold_out)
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
    is_new: bool = False,
    **more: Any,
) -> Plan:
    hyp, changes = str(options.hyp), _recipe_changes(options)
    usual: dict[str, Any] = {"epochs": usual_epochs}
    if not hyp and network.config.is_reader:
        hyp, usual = "reader", usual | ({} if is_new else _FINE_TUNING_A_READER)
    elif not hyp and network.card.close_ups and has_role(network.card.classes, Role.STRING).any():
        # On whole photos alone, such weights would forget what a string looks like close up.
        hyp = _CLOSE_UP_RECIPE
        log.info(f"These weights read strings close up, so they are trained with --hyp {hyp}.")
    recipe = load_recipe(hyp, **usual | changes)
    if options.batch_size == -1:
        recipe = replace(recipe, batch_size=_fitted_batch(network, dataset, recipe.batch_size))
    seconds = as_seconds(options.time)
    return Plan(
        data=list(map(absolute, as_list(options.data))),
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
        network="reader" if network.config.is_reader else "detector",
        start=str(find_weights(options.weights).absolute()) if options.weights else "",
        photos={part: [str(sample.path) for sample in samples] for part, samples in dataset.parts.items()},
        **more,
    )


def _fitted_batch(network: Network, dataset: Dataset, usual: int) -> int:
    if (free := free_memory(network.device)) is None:
        log.info(f"--batch-size -1 fits a CUDA GPU's memory; here the batch is the recipe's {usual}.")
        return usual
    distributed = init_distributed()
    least_free = -distributed.all_reduce_max(-free)[0]
    return distributed.size * largest_batch(network, len(dataset.part("train")) // distributed.size, int(least_free))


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
    return changes | {key: value for key, value in own.items() if value and value != -1}
