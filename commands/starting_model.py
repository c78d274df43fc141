"""The model that a training run starts with: new, or carried over from weights, with the data's classes."""

from dataclasses import dataclass, replace

from ..data.classes import can_judge
from ..data.samples import Dataset
from ..models.config import DEFAULT_MODEL, read_config
from ..models.model import Model
from ..models.network import Network
from ..models.pretrained import load_backbone
from ..models.transfer import transfer, with_classes
from ..utils.console import log
from ..utils.errors import InputError
from ..utils.names import ids_by_name, unknown_names
from .roles import assign_roles, under_names_of
from .train_options import TrainOptions


@dataclass(frozen=True)
class StartingModel:
    model: Model
    head_is_trained: bool
    """Whether the detector's head has learned its anchors already."""
    kept_classes: list[str]
    """Those that it knows and the training photos have no label of."""


def starting_model(options: TrainOptions, start: Model | None, dataset: Dataset) -> StartingModel:
    config = read_config(options.cfg or DEFAULT_MODEL)
    if config.is_reader and start is None:
        raise InputError(f"{options.cfg} is a reader: give --weights for the detector whose strings it is to read")
    classes = assign_roles(dataset, start.detector if start else None)
    if start is None:
        return StartingModel(Model(_fresh(Network(config, classes), options)), False, [])

    old = start.detector
    old.card = under_names_of(old.card, classes, announce=True)
    if new := unknown_names(dataset.names, old.names):
        log.info(f"Classes that {options.weights} doesn't know start untrained: {', '.join(new)}")
    is_same_detector = config.is_reader or not options.cfg
    kept: list[str] = []
    if is_same_detector and can_judge(old.card.classes) and not (options.drop_classes or options.single_cls):
        classes += tuple(each for each in old.card.classes if ids_by_name([each.name], dataset.names)[0] < 0)
        kept = unknown_names([each.name for each in classes], [*new, *dataset.labelled_names(dataset.part("train"))])
    if kept:
        log.info(f"The data has no label of {', '.join(kept)}, so {options.weights} keeps teaching that.")
    if dropped := unknown_names(old.names, [each.name for each in classes]):
        log.info(f"Dropped, since the data lacks them: {', '.join(dropped[:10])}{', …' * (len(dropped) > 10)}")
    reader = _fresh(Network(config), options) if config.is_reader else start.reader if can_judge(classes) else None
    if is_same_detector:
        log.info(f"All {len(old.model)} layers carried over from {options.weights}")
        return StartingModel(Model(with_classes(old, classes), reader), True, kept)

    network = Network(config, classes, old.imgsz)
    network.card = replace(old.card, classes=classes)
    carried = transfer(old, network)
    if not carried.whole + carried.partly:
        raise InputError(f"no layer of {options.weights} fits {options.cfg}; leave one of the two out")
    log.info(f"From {options.weights}: {carried}")
    if "split" in old.history:
        network.history["split"] = old.history["split"]
    head_is_trained = len(network.model) - 1 not in carried.fresh
    if head_is_trained and not options.noautoanchor:
        network.set_anchors(old.config.anchors)
    return StartingModel(Model(network, reader), head_is_trained, [])


def _fresh(network: Network, options: TrainOptions) -> Network:
    if options.backbone:
        log.info(f"The stem and {load_backbone(network, options.backbone)} blocks start from {options.backbone}")
    return network
