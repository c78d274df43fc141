"""Deciding what a data set's classes mean, before a model is trained on it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..data.classes import Classes, ClassInfo, Role, has_role, known_class
from ..data.samples import Dataset, Sample
from ..engine.nms import Thresholds
from ..engine.runtimes.pytorch import TorchRuntime
from ..inspection.inspector import Inspector
from ..models.card import Card
from ..models.network import Network
from ..models.weights import load_weights
from ..utils.boxes import Detections, box_iou
from ..utils.console import log
from ..utils.names import ids_by_name
from .options import DEFAULT_WEIGHTS

_PHOTOS_PER_CLASS, _MOST_PHOTOS = 8, 32
_CONFIDENCE, _SAME_BOX_IOU = 0.15, 0.3
_SAME_CLASS_SHARE, _ON_STRING_SHARE, _INSIDE = 0.5, 0.8, 0.6


def assign_roles(dataset: Dataset, start: Network | None) -> Classes:
    """From the data YAML; or else the starting weights' card, the name, what a model detects there, or the labels."""
    own = start.card.classes if start else ()
    sources = [*dataset.roles, *own]
    classes = {
        name: replace(sources[index], name=name) if index >= 0 else known_class(name)
        for name, index in zip(dataset.names, ids_by_name(dataset.names, [each.name for each in sources]), strict=True)
    }
    if unknown := [name for name, each in classes.items() if each is None]:
        guide = start if start and has_role(own, Role.STRING).any() else load_weights(DEFAULT_WEIGHTS)
        classes |= _by_evidence(dataset, unknown, [each for each in classes.values() if each], guide, guide is start)
        _announce([classes[name] or ClassInfo(name) for name in unknown])
    return tuple(each or ClassInfo(name) for name, each in classes.items())


def _meaning(each: ClassInfo) -> object:
    """What two classes share if they are the same thing under two names; None where only the name can tell."""
    return each.kind or (Role.STRING if each.role == Role.STRING else None)


def under_names_of(card: Card, assigned: Classes, announce: bool = False) -> Card:
    """With each class that `assigned` has under another name renamed, so that it goes on from what it has learned."""

    def unmatched(classes: Classes, others: Classes) -> dict[object, str]:
        ids = ids_by_name([each.name for each in classes], [each.name for each in others])
        return {_meaning(each): each.name for each, index in zip(classes, ids, strict=True) if index < 0}

    old, new = unmatched(card.classes, assigned), unmatched(assigned, card.classes)
    renamed = {name: new[meaning] for meaning, name in old.items() if meaning and meaning in new}
    for name in renamed if announce else ():
        log.info(f"The data's '{renamed[name]}' is what the starting weights call '{name}', and starts from it.")
    return replace(card, classes=tuple(replace(each, name=renamed.get(each.name, each.name)) for each in card.classes))


def _by_evidence(
    dataset: Dataset, unknown: Sequence[str], known: Sequence[ClassInfo], guide: Network, keeps_strings: bool
) -> dict[str, ClassInfo | None]:
    ids = ids_by_name(unknown, dataset.names).tolist()
    samples = _showing(dataset.part("train"), ids)
    inspector = Inspector(TorchRuntime(guide), Thresholds(_CONFIDENCE))
    detections, is_string = [inspector(sample.path) for sample in samples], has_role(inspector.classes, Role.STRING)

    classes: dict[str, ClassInfo | None] = {}
    taken = {each.kind for each in known if each.kind}
    for name, class_id in zip(unknown, ids, strict=True):
        pairs = [(s.labels[s.labels.class_id == class_id], each) for s, each in zip(samples, detections, strict=True)]
        shares = [_matched_share(pairs, index) for index in range(len(inspector.classes))]
        likest = inspector.classes[int(np.argmax(shares))]
        if max(shares) >= _SAME_CLASS_SHARE and _meaning(likest) and likest.kind not in taken:
            classes[name] = replace(likest, name=name)

    string_names = [each.name for each in (*known, *classes.values()) if each and each.role == Role.STRING]
    if not string_names and not keeps_strings:
        return classes  # no model of insulators, so its classes are no findings
    labelled_strings = ids_by_name(string_names, dataset.names)
    strings = [
        Detections.joined(
            [sample.labels[np.isin(sample.labels.class_id, labelled_strings)], each[is_string[each.class_id]]]
        )
        for sample, each in zip(samples, detections, strict=True)
    ]
    for name, class_id in zip(unknown, ids, strict=True):
        if name not in classes:
            labels = [sample.labels[sample.labels.class_id == class_id] for sample in samples]
            is_on = _share_on_strings(labels, strings) >= _ON_STRING_SHARE
            classes[name] = ClassInfo(name, Role.DAMAGE if is_on else Role.STANDALONE)
    return classes


def _showing(samples: Sequence[Sample], class_ids: Sequence[int]) -> list[Sample]:
    """A few photos of each class, spread over the set."""
    chosen: list[Sample] = []
    for class_id in class_ids[:_MOST_PHOTOS]:
        own = [sample for sample in samples if class_id in sample.labels.class_id]
        chosen += own[:: len(own) // _PHOTOS_PER_CLASS + 1][: max(1, _MOST_PHOTOS // len(class_ids))]
    return list({sample.path: sample for sample in chosen}.values())


def _matched_share(pairs: Sequence[tuple[Detections, Detections]], class_id: int) -> float:
    overlaps = [box_iou(labels.xyxy, each.xyxy[each.class_id == class_id]).max(1, initial=0) for labels, each in pairs]
    matched = np.concatenate([np.zeros(0), *overlaps]) >= _SAME_BOX_IOU
    return float(matched.sum() / max(len(matched), 1))


def _share_on_strings(labels: Sequence[Detections], strings: Sequence[Detections]) -> float:
    is_on = [
        box_iou(own.xyxy, each.xyxy, over_first=True).max(1, initial=0) > _INSIDE
        for own, each in zip(labels, strings, strict=True)
    ]
    flags = np.concatenate([np.zeros(0, bool), *is_on])
    return float(flags.sum() / max(len(flags), 1))


def _announce(classes: Sequence[ClassInfo]) -> None:
    listed = ", ".join(f"{each.name}: {each.kind or each.role}" for each in classes[:20])
    log.info(f"Roles worked out from the photos: {{{listed}}}. To change one, add 'roles:' to the data YAML.")
