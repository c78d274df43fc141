"""Carries a review over to another run on the same photos, whose weights draw other boxes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...data.classes import Classes
from ...utils.boxes import box_iou, centres, sides
from ..assets.matcher import pair_up
from ..records import Record
from .edits import CONFIRMED, EDIT_RULES, Edit, Replay, photo_key, strings_of
from .finding import Finding
from .review import Review, Whereabouts

_SAME_DAMAGE = 0.35
"""In box lengths between centres. A gap's box takes in both neighbours, so the next disc is a little further."""
_SAME_STRING = 0.6
_STRING_KEY = re.compile(r"(.+)@(\d{1,9}),(\d{1,9}),(\d{1,9}),(\d{1,9})")


def same_boxes(first: Sequence[Sequence[float]], second: Sequence[Sequence[float]]) -> list[tuple[int, int]]:
    """Pairs of one piece of damage on one photo. Weights draw it at different sizes, so only its centre counts."""
    old, new = np.reshape(first, (-1, 1, 4)), np.reshape(second, (1, -1, 4))
    lengths = np.maximum(np.maximum(sides(old).max(2), sides(new).max(2)), 1)
    return pair_up(_SAME_DAMAGE - np.linalg.norm(centres(old) - centres(new), axis=2) / lengths)


def carried_over(review: Review, findings: Sequence[Finding], records: Sequence[Record], classes: Classes) -> Review:
    """With this run's ids. What a reviewer confirmed and these weights miss becomes a mark, so that it isn't lost."""
    ids, replay = {finding.id for finding in findings}, Replay(review.edits)
    unknown = [each for each in review.boxes if each.id not in ids]
    renamed = _new_ids(unknown, findings, records, {each.id for each in review.boxes}) if unknown else {}
    known_classes, marks = replay.classes(classes), []
    for lost in (each for each in unknown if each.id not in renamed):
        for edit in [each for each in replay.opinions("decision", lost.id) if each.value == CONFIRMED][:1]:
            marks.append(
                replace(
                    edit,
                    kind="mark",
                    value=lost.detected_as,
                    photo=lost.photo,
                    box=tuple(map(round, lost.box)),
                    overrules=(),
                )
            )
            if lost.detected_as.lower() not in known_classes:
                marks.append(Edit("new_class", lost.detected_as, author=edit.author, at=edit.at))
    drawn = [Whereabouts(each.target, each.photo, each.value, each.box) for each in replay.of_kind("mark")]
    detected = _new_ids(drawn, findings, records, set(renamed.values())) if drawn and unknown else {}
    joins = [
        Edit("join", e.target, detected[e.target], e.author, e.at)
        for e in replay.of_kind("mark")
        if e.target in detected
    ]
    strings = dict(_new_string_keys(review.edits, records, classes))

    def updated(edit: Edit) -> Edit:
        rule, names = EDIT_RULES[edit.kind], {"finding": renamed, "string": strings}
        target, value = (
            names.get(kind, {}).get(key, key) for kind, key in zip(rule, (edit.target, edit.value), strict=True)
        )
        return replace(edit, target=target, value=value)

    return replace(review, edits=[*marks, *map(updated, review.edits), *joins])


def _new_ids(
    old: Sequence[Whereabouts], findings: Sequence[Finding], records: Sequence[Record], taken: set[str]
) -> dict[str, str]:
    before, now = defaultdict(list), defaultdict(list)
    for each in old:
        before[each.photo, each.detected_as.lower()].append(each)
    for finding in findings:
        for number, box in finding.views(records) if finding.id not in taken else ():
            now[photo_key(records[number]), finding.detected_as.lower()].append((finding.id, box))
    return {
        own[row].id: now[key][column][0]
        for key, own in before.items()
        for row, column in same_boxes([each.box for each in own], [box for _, box in now[key]])
    }


def _new_string_keys(edits: Sequence[Edit], records: Sequence[Record], classes: Classes) -> Iterator[tuple[str, str]]:
    named: Mapping[str, dict[str, list[int]]] = defaultdict(dict)
    for edit in edits:
        if edit.kind == "string" and (parts := _STRING_KEY.fullmatch(edit.target)):
            named[parts[1]][edit.target] = list(map(int, parts.groups()[1:]))
    for record in records if named else ():
        if old := named.get(photo_key(record)):
            new = {key: each.box for key, each in strings_of(record, classes).items()}
            gone, fresh = [key for key in old if key not in new], [key for key in new if key not in old]
            overlaps = box_iou(
                np.reshape([old[key] for key in gone], (-1, 4)), np.reshape([new[key] for key in fresh], (-1, 4))
            )
            yield from ((gone[row], fresh[column]) for row, column in pair_up(overlaps - _SAME_STRING))
