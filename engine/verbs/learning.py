"""What training, pruning and validation share: the data that goes with some weights, and a plan from options."""

from pathlib import Path
from typing import Any

from ...data.dataset import load_dataset
from ...data.recipe import load_recipe
from ...data.samples import Dataset
from ...models.network import Network
from ...utils.console import log
from ..options import PruneOptions, TrainOptions, ValOptions, as_list, as_seconds
from ..training.plan import Plan


def load_data(options: TrainOptions | PruneOptions | ValOptions, trained: Network | None) -> Dataset:
    """On any split but its own, a model would be scored on photos that it has learned."""
    own = trained.history.get("split") if trained else None
    dataset = load_dataset(as_list(options.data), options.split or own, options.single_cls)
    if own and dataset.split and dataset.split != own:
        log.warning(
            f"these weights were trained on the {own} split, so they have seen photos that {dataset.split} holds out"
        )
    if options.split and not dataset.split:
        log.warning("--split chooses among CPLID's splits; this data keeps its own")
    return dataset


def make_plan(options: TrainOptions | PruneOptions, usual_epochs: int | None = None, **more: Any) -> Plan:
    """The plan's split is filled in once the data has been read."""
    recipe = load_recipe(
        str(options.hyp),
        epochs=options.epochs or usual_epochs,
        batch_size=options.batch_size,
        optimizer=options.optimizer,
        iou_loss=options.iou_loss,
    )
    seconds = as_seconds(options.time)
    return Plan(
        # Absolute, so that the run resumes from any folder.
        data=[str(Path(source).absolute()) if Path(source).exists() else source for source in as_list(options.data)],
        split=None,
        recipe=recipe,
        epochs=None if seconds and not options.epochs else recipe.epochs,
        seconds=seconds,
        single_class=options.single_cls,
        cosine=options.cos_lr,
        val_period=0 if options.noval else options.val_period,
        seed=options.seed,
        cache=options.cache,
        plots=not options.noplots,
        **more,
    )
