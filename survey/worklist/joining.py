"""Gives the model's findings their place, and joins those that show one piece of damage."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...data.classes import DamageKind
from ...inspection.columns import CHAIN, DISCS, UNIT
from ..assets.damage import DamageView, join_views, likeness, same_disc, sight_misfit, spots_of
from ..assets.matcher import SURE
from ..assets.structures import NOWHERE
from ..records import Record
from .finding import Finding
from .inventory import Inventory

_CLEAR_LEGIBILITY = 0.8
_MOST_COMPARED, _SAME_SIGHT = 24, 2.5


def place(findings: Sequence[Finding], records: Sequence[Record], inventory: Inventory) -> None:
    seen, strings = inventory.seen, inventory.strings
    rows = [seen.row_of.get((each.record, each.string_id), NOWHERE) for each in findings]
    spots = spots_of(seen, strings, rows, [each.box for each in findings])
    for finding, row, spot in zip(findings, rows, spots, strict=True):
        finding.spot = spot
        finding.home, finding.rival = inventory.sites_of(finding.record, finding.string_id)
        data = {} if finding.detection is None else records[finding.record].detections[finding.detection].data
        own = data.get(DISCS, None if row == NOWHERE else seen.discs[row])
        finding.disc, finding.discs, finding.chain = map(_whole, (data.get(UNIT), own, data.get(CHAIN)))
        finding.disc = _from_the_tower(finding.disc, finding.discs, row, inventory)
        if finding.detection is not None and spot:
            finding.chain_discs = _whole(strings.discs[spot.string])
        finding.chain_discs = finding.chain_discs or finding.discs


def _from_the_tower(disc: int | None, discs: int | None, row: int, inventory: Inventory) -> int | None:
    """The reader counts along its axis. All of a string's views know its tower end better than one does."""
    if row == NOWHERE or not disc:
        return disc
    string = inventory.strings.of_sighting[row]
    if string == NOWHERE or not inventory.strings.is_oriented[string]:
        return None if inventory.seen.starts_at_tower[row] == 0 else disc
    return (_whole(discs + 1 - disc) if discs else None) if inventory.strings.is_reversed[row] else disc


def _whole(value: float | None) -> int | None:
    return round(value) if value is not None and value > 0 else None


def as_view(finding: Finding, *others: Finding) -> DamageView:
    records = frozenset(number for each in (finding, *others) for number, _ in each.sightings or [(each.record, 0)])
    return DamageView(records, finding.spot, finding.disc, finding.discs, finding.info.kind == DamageKind.MISSING)


def join(findings: Sequence[Finding], inventory: Inventory) -> None:
    """Sets each one's `matched`, `suggested` and `contradictions`."""
    on_string, at_site = defaultdict(list), defaultdict(list)
    for finding in sorted(findings, key=lambda each: -(each.confidence or 0)):
        finding.matched = finding.id
        if finding.spot:
            on_string[finding.spot.string, finding.detected_as].append(finding)
        elif finding.home.kind != "unknown":
            at_site[finding.home, finding.detected_as].append([finding])
    for own in on_string.values():
        for indices in join_views([*map(as_view, own)]) if own[1:] else [[0]]:
            at_site[own[0].home, own[0].detected_as].append([own[index] for index in indices])
    for groups in at_site.values():
        groups.sort(key=lambda group: (-len(group), -(group[0].confidence or 0)))
        for group in _across_strings(groups, inventory):
            _count_contradictions(group, inventory)
            for finding in group:
                finding.matched = group[0].id


def clear_views(inventory: Inventory, string: int) -> list[int]:
    """The sightings that are surely of that string, and would show a missing disc anywhere on it."""
    rows, seen = inventory.sightings_of[string], inventory.seen
    is_clear = seen.is_clear[rows] & (seen.legibility[rows] >= _CLEAR_LEGIBILITY)
    return list(rows[is_clear & (inventory.strings.margin[rows] >= SURE)].tolist())


def _count_contradictions(group: Sequence[Finding], inventory: Inventory) -> None:
    view = as_view(*group)
    if view.is_gap and view.spot and len(view.records) == 1 and view.spot.margin >= SURE / 2:
        others = inventory.seen.record[np.array(clear_views(inventory, view.spot.string), int)]
        group[0].contradictions = len(set(others.tolist()) - view.records)


def _across_strings(groups: Sequence[list[Finding]], inventory: Inventory) -> list[list[Finding]]:
    """Of one class at one site, the largest first. Each joins an earlier one if it was misplaced, or is suggested."""
    kept: list[list[Finding]] = []
    views: list[DamageView] = []
    for group in groups:
        view = as_view(*group)
        scores = [likeness(view, other, inventory.strings) for other in views[:_MOST_COMPARED]]
        best = scores.index(max(scores)) if max(scores, default=0) > 0 else None
        is_misplaced = best is not None and _is_misplaced(group, kept[best], inventory)
        if (host := best if is_misplaced else _in_line_of_sight(group, view, kept, views)) is not None:
            kept[host] += group
            views[host] = as_view(*kept[host])
            continue
        group[0].suggested = None if best is None else kept[best][0]
        kept.append(group)
        views.append(view)
    return kept


def _in_line_of_sight(
    group: Sequence[Finding], view: DamageView, hosts: Sequence[Sequence[Finding]], views: Sequence[DamageView]
) -> int | None:
    """A gap with no number is the host's if it lies just where that host, and no other, would show on its photo."""
    if not view.is_gap or not view.spot or any(each.disc for each in group):
        return None
    spots, hits = [each.spot for each in group if each.spot], []
    for index, (host, other) in enumerate(zip(hosts[:_MOST_COMPARED], views, strict=False)):
        if other.spot and len(host) > 1 and view.records.isdisjoint(other.records):
            hits += [index] * (sight_misfit(spots, [each.spot for each in host if each.spot]) < _SAME_SIGHT)
    return hits[0] if len(hits) == 1 else None


def _is_misplaced(group: Sequence[Finding], host: Sequence[Finding], inventory: Inventory) -> bool:
    """Whether its string is the host's, badly measured: its photos lack that one, and the gap is at the same disc."""
    strings, own, other = inventory.strings, as_view(*group), as_view(host[0])
    if not (own.spot and other.spot and own.is_gap and strings.is_oriented[[own.spot.string, other.spot.string]].all()):
        return False
    is_loose = not strings.is_certain[own.spot.string] or all(e.spot and e.spot.margin < SURE for e in group)
    showing = inventory.seen.record[inventory.sightings_of[other.spot.string]].tolist()
    return bool(is_loose and own.records.isdisjoint(showing) and same_disc(own, other) > SURE)
