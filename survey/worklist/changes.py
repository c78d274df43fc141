"""What has changed since an earlier flight. Nothing counts as repaired for not being seen."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from ...data.classes import DamageKind, Role
from ...utils.earth import metres_from
from ...utils.errors import InputError
from ..assets.damage import DamageView, same_disc
from ..assets.matcher import NEVER, SURE, pair_up
from ..assets.revisit import Counterpart, same_strings
from ..assets.structures import nearest_of
from .assembly import WorkList
from .carry_over import same_boxes
from .corrections import tower_keys
from .edits import CHECKED, REJECTED, string_key
from .finding import Finding
from .joining import as_view, clear_views
from .sites import Site, points_of

_SAME_SITE_METRES, _SAME_STOP_METRES = 15, 60
"""Between two flights' positions of an unlisted site: that of its strings, and that of its cameras."""
_LEAST_CHANCE_TO_MISS, _LIKELY_MISSED = 0.2, 0.15
_SAME_SIDE, _LEAST_SIZE = 0.7, 0.6
"""A mark on a shell shows only from about its own direction, as a cosine, and at about its size."""


class ChangeKind(StrEnum):
    NEW = "new"
    STILL_OPEN = "still open"
    REPAIRED = "repaired"
    NOT_SEEN = "not seen again"


@dataclass(frozen=True)
class Change:
    kind: ChangeKind
    site: Site
    """This run's, if it has that site."""
    now: Finding | None
    before: Finding | None
    view: int | None = None
    """The best sighting of its string in whichever run lacks the finding."""


def compare(work: WorkList, earlier: WorkList) -> list[Change]:
    """Both were assembled with the same tower list. This run's findings come first, in their order."""
    _check_order(work, earlier)
    counterparts, now_at, before_at = _same_sites(work, earlier), defaultdict(list), defaultdict(list)
    for finding in work.open_findings:
        now_at[finding.site].append(finding)
    for finding in earlier.open_findings:
        before_at[finding.site].append(finding)
    still_open: dict[Finding, Finding] = {}
    gone = []
    earlier_views: dict[int, int] = {}
    for old_site in (each for each in earlier.sites if each in before_at or counterparts.get(each) in now_at):
        site, before = counterparts.get(old_site), before_at[old_site]
        strings, now = _same_strings(work, site, earlier, old_site) if site else {}, now_at[site] if site else []
        earlier_views |= {new.string: int(earlier.inventory.strings.best_view[old]) for old, new in strings.items()}
        scores = np.array([[_score(work, new, earlier, old, strings) for new in now] for old in before]).reshape(
            len(before), len(now)
        )
        pairs = dict(pair_up(scores))
        still_open |= {now[column]: before[row] for row, column in pairs.items()}
        # Damage that one flight left as two rows is open in both.
        for row, column in zip(*np.nonzero(scores > 0), strict=True):
            if row in pairs and now[column] not in still_open and _may_be_one(now[column], now[pairs[row]]):
                still_open[now[column]] = before[row]
            elif row not in pairs and _may_be_one(before[row], still_open.get(now[column], before[row])):
                pairs[row] = column
                gone.append(Change(ChangeKind.STILL_OPEN, now[column].site, now[column], before[row]))
        for old in (each for row, each in enumerate(before) if row not in pairs):
            string = strings.get(old.placed.spot.string) if old.placed and old.placed.spot else None
            is_repaired = string is not None and _is_repaired(work, earlier, old, string, now)
            view = None if string is None else int(work.inventory.strings.best_view[string.string])
            gone.append(
                Change(ChangeKind.REPAIRED if is_repaired else ChangeKind.NOT_SEEN, site or old_site, None, old, view)
            )
    standing = []
    for each in work.open_findings:
        if each in still_open:
            standing.append(Change(ChangeKind.STILL_OPEN, each.site, each, still_open[each]))
        else:
            view = earlier_views.get(each.placed.spot.string) if each.placed and each.placed.spot else None
            standing.append(Change(ChangeKind.NEW, each.site, each, None, view))
    return standing + gone


def _may_be_one(first: Finding, second: Finding) -> bool:
    return as_view(*first.group).records.isdisjoint(as_view(*second.group).records)


def _check_order(work: WorkList, earlier: WorkList) -> None:
    times, earlier_times = ([each.capture.time for each in run.records if each.capture.time] for run in (work, earlier))
    if times and earlier_times and max(times) < min(earlier_times):
        raise InputError(
            f"--since needs the earlier run, but that was flown on {min(earlier_times)[:10]}, after this one"
        )


def _same_sites(work: WorkList, earlier: WorkList) -> dict[Site, Site]:
    towers = tower_keys(work.sites)
    same = {site: towers[key] for key, site in tower_keys(earlier.sites).items() if key in towers}
    old, new = ([site for site in run.sites if site.kind == "site"] for run in (earlier, work))
    if old and new:
        metres, nearest = nearest_of(points_of(new), points_of(old), 1)
        for site, apart, index in zip(old, metres[:, 0], nearest[:, 0], strict=True):
            is_placed = site in earlier.inventory.strings_at and new[index] in work.inventory.strings_at
            if apart < (_SAME_SITE_METRES if is_placed else _SAME_STOP_METRES):
                same[site] = new[index]
    return same | {a: b for a in earlier.sites[-1:] for b in work.sites[-1:] if a.kind == b.kind == "unknown"}


def _same_strings(work: WorkList, site: Site, earlier: WorkList, old_site: Site) -> dict[int, Counterpart]:
    old, new = earlier.inventory.strings_at.get(old_site), work.inventory.strings_at.get(site)
    if not old or not new:
        return {}
    shift = metres_from(points_of([site]), points_of([old_site]))[0]
    return same_strings(earlier.inventory.strings, old, work.inventory.strings, new, shift)


def _score(work: WorkList, new: Finding, earlier: WorkList, old: Finding, strings: dict[int, Counterpart]) -> float:
    if new.class_name.lower() != old.class_name.lower():
        return NEVER
    if any(same_boxes([first], [second]) for first, second in _on_shared_photos(work, new, earlier, old)):
        return 10
    is_numbered_alike = all(new.numbering) and new.numbering == old.numbering
    if not (new.placed and old.placed):
        return 1 if is_numbered_alike and new.site.kind != "unknown" else NEVER
    first, second = _as_one_view(old), _as_one_view(new)
    assert first.spot and second.spot
    string = strings.get(first.spot.string)
    if string and string.string == second.spot.string:
        along = 1 - first.spot.along if string.is_reversed else first.spot.along
        is_gap = first.is_gap or second.is_gap
        score = same_disc(first._replace(spot=replace(first.spot, along=along), is_gap=is_gap), second)
        # A probably false sighting pairs only with what nothing else does.
        return score / 10 if new.is_outvoted or old.is_outvoted else score
    return 0.5 if is_numbered_alike and not (string and string.margin >= SURE) else NEVER


def _as_one_view(lead: Finding) -> DamageView:
    assert lead.placed and lead.placed.spot
    spots = [each.spot for each in lead.group if each.spot and each.spot.string == lead.placed.spot.string]
    disc, discs = lead.numbering
    # A number that several photos agree on is no miscount, and the next disc may have broken since.
    is_gap = as_view(lead).is_gap and not (disc and sum(each.disc == disc for each in lead.group) > 1)
    return as_view(lead)._replace(spot=min(spots, key=lambda spot: spot.error), disc=disc, discs=discs, is_gap=is_gap)


def _on_shared_photos(
    work: WorkList, new: Finding, earlier: WorkList, old: Finding
) -> Iterator[tuple[Sequence[float], Sequence[float]]]:
    """Pairs of their boxes, where the same photos were run twice."""
    boxes = {(earlier.records[each.record].digest, earlier.records[each.record].frame): each.box for each in old.group}
    for each in new.group:
        record = work.records[each.record]
        if record.digest and (record.digest, record.frame) in boxes:
            yield boxes[record.digest, record.frame], each.box


def _is_repaired(work: WorkList, earlier: WorkList, old: Finding, string: Counterpart, now: Sequence[Finding]) -> bool:
    """Whether newer photos surely show its string, well enough to show this damage, and whole."""
    seen, old_seen, placed = work.inventory.seen, earlier.inventory.seen, old.placed
    assert placed and placed.spot
    if old.is_outvoted or string.margin < SURE or max(each.spot.margin for each in old.group if each.spot) < SURE:
        return False
    # Damage that could not be placed may be this.
    standing = (lead for lead in now if not lead.is_outvoted)
    for each in (member for lead in standing for member in lead.group):
        is_alike = each.class_name == old.class_name
        if (each.spot.string == string.string) if each.spot else is_alike and not each.lead.placed:
            return False
    then, old_row = earlier.records[placed.record], old_seen.row_of[placed.record, placed.string_id]
    is_looked_for = (
        any(work.plan.names[n] == old.class_name for n in work.plan.finding_classes) and old.info.role == Role.DAMAGE
    )
    evidence = 0  # clear photos; one on which every disc was counted is worth two
    for row in clear_views(work.inventory, string.string):
        record = work.records[seen.record[row]]
        check = work.review.latest("string", string_key(record, record.detections[seen.index[row]]))
        is_newer = record.digest != then.digest and (record.capture.time or "9") > max(
            earlier.records[each.record].capture.time or "" for each in old.group
        )
        is_alike = seen.ray[row] @ old_seen.ray[old_row] > _SAME_SIDE * seen.range[row] * old_seen.range[old_row]
        is_large = seen.disc_pixels[row] >= _LEAST_SIZE * old_seen.disc_pixels[old_row]
        if is_newer and check != REJECTED and (old.info.kind == DamageKind.MISSING or (is_alike and is_large)):
            if check == CHECKED:
                return True
            evidence += is_looked_for and old.detection is not None and 1 + int(seen.discs[row] == old.numbering[1])
    return bool(_chance_to_miss(earlier, old) ** evidence < _LIKELY_MISSED)


def _chance_to_miss(earlier: WorkList, old: Finding) -> float:
    """On one clear photo, going by the earlier flight: some gaps show on every photo, and others on few."""
    assert old.placed and old.placed.spot
    clear = set(earlier.inventory.seen.record[clear_views(earlier.inventory, old.placed.spot.string)].tolist())
    showing = as_view(*old.group).records
    return max((len(clear - showing) + 1) / (len(clear | showing) + 2), _LEAST_CHANCE_TO_MISS)
