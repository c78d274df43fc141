"""Gives the model's findings their place, and joins those that show one piece of damage."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...data.classes import DamageKind
from ...inspection.columns import CHAIN, DISC, DISCS
from ..assets.damage import DamageView, Spot, join_views, likeness, spots_of
from ..assets.matcher import SURE
from ..assets.structures import NOWHERE
from ..records import Record
from .finding import Finding
from .inventory import Inventory

_CLEAR_LEGIBILITY = 0.8
_MOST_COMPARED = 24
_LARGEST_SLIP = 0.3
"""How far from a unit's middle damage may be, in pitches, to be given its number."""


def place(findings: Sequence[Finding], records: Sequence[Record], inventory: Inventory) -> None:
    seen, strings = inventory.seen, inventory.strings
    rows = [seen.row_of.get((each.record, each.string_id), NOWHERE) for each in findings]
    spots = spots_of(seen, strings, rows, [each.box for each in findings])
    for finding, row, spot in zip(findings, rows, spots, strict=True):
        finding.spot = spot
        finding.home, finding.rival = inventory.sites_of(finding.record, finding.string_id)
        data = {} if finding.detection is None else records[finding.record].detections[finding.detection].data
        own = data.get(DISCS, None if row == NOWHERE else seen.discs[row])
        finding.disc, finding.discs, finding.chain = map(_whole, (data.get(DISC), own, data.get(CHAIN)))
        if finding.detection is not None and spot:
            finding.disc, finding.is_disc_measured = _disc_number(finding, spot, row, inventory), not finding.disc
            finding.chain_discs = _whole(strings.discs[spot.string])
        finding.chain_discs = finding.chain_discs or finding.discs


def _disc_number(finding: Finding, spot: Spot, row: int, inventory: Inventory) -> int | None:
    """The reader counts from the end that the caps point to. All the string's views know that end better than one."""
    if not finding.discs or not inventory.strings.is_oriented[spot.string]:
        return finding.disc
    if finding.disc:
        return max(finding.discs + 1 - finding.disc, 1) if inventory.strings.is_reversed[row] else finding.disc
    number = 1 + spot.along * (finding.discs - 1)
    return round(number) if abs(number - round(number)) < _LARGEST_SLIP else None


def _whole(value: float | None) -> int | None:
    return round(value) if value is not None and value > 0 else None


def as_view(finding: Finding, *others: Finding) -> DamageView:
    records = frozenset(number for each in (finding, *others) for number, _ in each.sightings or [(each.record, 0)])
    return DamageView(records, finding.spot, finding.disc, finding.discs, finding.info.kind == DamageKind.MISSING)


def join(findings: Sequence[Finding], inventory: Inventory) -> None:
    """Sets each one's `matched`, `suggested` and `contradictions`."""
    on_string, groups = defaultdict(list), []
    for finding in sorted(findings, key=lambda each: -(each.confidence or 0)):
        if finding.spot:
            on_string[finding.spot.string, finding.detected_as].append(finding)
        else:
            groups.append([finding])
    for own in on_string.values():
        joined = [[own[index] for index in group] for group in join_views([*map(as_view, own)])] if own[1:] else [own]
        groups += joined
        for group in joined:
            _count_contradictions(group, inventory)
    at_site = defaultdict(list)
    for group in groups:
        is_counted = any(each.disc and not each.is_disc_measured for each in group)
        for finding in group:
            finding.matched = group[0].id
            finding.disc = None if is_counted and finding.is_disc_measured else finding.disc
        if group[0].home.kind != "unknown":
            at_site[group[0].home, group[0].detected_as].append(group)
    for own_groups in at_site.values():
        _suggest(sorted(own_groups, key=lambda group: (-len(group), -(group[0].confidence or 0))), inventory)


def clear_views(inventory: Inventory, string: int) -> list[int]:
    """The sightings that are surely of that string, and would show a missing disc anywhere on it."""
    rows, seen = inventory.sightings_of[string], inventory.seen
    is_clear = seen.is_clear[rows] & (seen.legibility[rows] >= _CLEAR_LEGIBILITY)
    return list(rows[is_clear & (inventory.strings.margin[rows] >= SURE)].tolist())


def _count_contradictions(group: Sequence[Finding], inventory: Inventory) -> None:
    view = as_view(*group)
    if view.is_gap and view.spot and len(view.records) == 1 and view.spot.margin >= SURE:
        others = inventory.seen.record[np.array(clear_views(inventory, view.spot.string), int)]
        group[0].contradictions = len(set(others.tolist()) - view.records)


def _suggest(groups: Sequence[Sequence[Finding]], inventory: Inventory) -> None:
    views = [as_view(*group) for group in groups] if len(groups) > 1 else []
    for index, view in enumerate(views[1:], 1):
        scores = [likeness(view, other, inventory.strings) for other in views[: min(index, _MOST_COMPARED)]]
        if max(scores) > 0:
            groups[index][0].suggested = groups[scores.index(max(scores))][0]
