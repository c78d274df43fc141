"""Which tower each photo shows or, with no list of towers, which site."""

import bisect
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...utils.boxes import Array
from ...utils.earth import SITE_METRES, east_and_north, middle_of, same_site_pairs, to_points
from ..assets.structures import nearest_of
from ..records import Record, Status
from .neighbours import Neighbours
from .towers import Tower

_WIDEST_SITE_METRES = 500
_FAR_METRES = 1000
_BEHIND_METRES, _STEEPEST_PITCH = 10, -70
_CLOSE_CALL_METRES, _CLOSE_CALL_RATIO = 5, 1.3


@dataclass(eq=False)
class Site:
    """A tower from the list, a site, or the photos that have no position."""

    kind: str
    id: str
    name: str = ""
    line: str = ""
    position: tuple[float, float] | None = None
    records: list[int] = field(default_factory=list)
    doubts: list[int] = field(default_factory=list)
    """Records listed elsewhere that may show it, and that were not judged or show damage."""
    listed_strings: int | None = None

    @property
    def title(self) -> str:
        return self.id if self.name in ("", self.id) else f"{self.id} {self.name}"


def assign_sites(
    records: Sequence[Record],
    towers: Sequence[Tower],
    reach: float,
    with_damage: Collection[int] = (),
    unlisted: Sequence[Site] = (),
    shown: Array | None = None,
) -> tuple[list[Site], dict[int, Site]]:
    """Every tower, and then the other sites. Each record is in one site's `records`; a close call has a rival too.

    `shown` is the site that each photo's strings are on, counting the towers and then `unlisted`, or -1.
    """
    sites = [
        Site("tower", each.id, each.name, each.line, each.position, listed_strings=each.strings) for each in towers
    ]
    sites += unlisted
    positions = {number: record.capture.position for number, record in enumerate(records) if record.capture.position}
    numbers, points = np.array(list(positions), int), to_points(list(positions.values()))
    chosen = np.full(len(numbers), -1) if shown is None else shown[numbers]
    open_ones, rivals = np.flatnonzero(chosen < 0), {}
    chosen[open_ones], others = _faced(
        sites, [records[number] for number in numbers[open_ones]], points[open_ones], reach
    )
    for number, other in zip(numbers[open_ones[others >= 0]].tolist(), others[others >= 0], strict=True):
        rivals[number] = sites[other]
    for number, index in zip(numbers[chosen >= 0].tolist(), chosen[chosen >= 0].tolist(), strict=True):
        sites[index].records.append(number)
    numbers, points = numbers[chosen < 0], points[chosen < 0]
    for members in _groups(points):
        sites.append(Site("site", "", position=middle_of(points[members]), records=sorted(numbers[members].tolist())))
    sites[len(towers) :] = sorted(sites[len(towers) :], key=lambda site: min(site.records, default=len(records)))
    for count, site in enumerate(sites[len(towers) :], 1):
        site.id = f"site {count}"
    _doubt_along_routes(sites, records, reach)
    lost = [number for number in range(len(records)) if number not in positions]
    if lost := _place_by_neighbours(sites, records, lost, with_damage):
        sites.append(Site("unknown", "no position", records=lost))
    return sites, rivals


def _faced(sites: Sequence[Site], records: Sequence[Record], points: Array, reach: float) -> tuple[Array, Array]:
    """For photos whose strings were not placed: the nearest site that is not behind the camera, and a close second."""
    known = np.array([index for index, site in enumerate(sites) if site.position], int)
    if not len(known) or not len(points):
        return np.full(len(points), -1), np.full(len(points), -1)
    targets = points_of(sites)
    metres, near = nearest_of(targets, points, 3)
    yaws = np.radians([_heading(record) for record in records])
    ahead = np.einsum("in,nij->nj", [np.sin(yaws), np.cos(yaws)], east_and_north(points))
    is_behind = np.einsum("nj,nkj->nk", ahead, targets[near] - points[:, None]) < -_BEHIND_METRES
    metres = np.column_stack([np.where(is_behind | (metres > reach), np.inf, metres), np.full(len(points), np.inf)])
    order = np.argsort(metres, 1, kind="stable")[:, :2]
    (first, second), near = np.take_along_axis(metres, order, 1).T, np.pad(known[near], ((0, 0), (0, 1)))
    chosen, other = np.take_along_axis(near, order, 1).T
    is_close_call = second < _CLOSE_CALL_RATIO * first + _CLOSE_CALL_METRES
    return np.where(first < np.inf, chosen, -1), np.where(is_close_call, other, -1)


def _heading(record: Record) -> float:
    """Of a photo that could clear a tower, or else NaN. Runs of 0.3.0 have wrong headings, and no pitch."""
    heading, pitch = record.capture.heading, record.capture.pitch
    is_known = record.status == Status.READ and pitch is not None and pitch > _STEEPEST_PITCH
    return heading if is_known and heading is not None else np.nan


def points_of(sites: Sequence[Site]) -> Array:
    """Of those that have a position."""
    return to_points([site.position for site in sites if site.position])


def why_far(towers: Sequence[Tower], records: Sequence[Record]) -> str:
    """The key of the likely cause in the table of words, if no photo is anywhere near a tower."""
    points = to_points([record.capture.position for record in records if record.capture.position])
    listed = np.array([tower.position for tower in towers if tower.position])

    def fits(positions: Array) -> bool:
        return bool((_nearest(positions.tolist(), points, _FAR_METRES) >= 0).any())

    if not len(points) or not len(listed) or fits(listed):
        return ""
    causes = {
        "list_swapped": listed[:, ::-1],
        "list_west": listed * (1, -1),
        "list_south": listed * (-1, 1),
        "list_south_west": -listed,
    }
    return next((key for key in causes if fits(causes[key])), "list_far")


def _nearest(positions: Sequence[tuple[float, float] | None], points: Array, reach: float) -> Array:
    """For each point, the index of the nearest position within reach, or -1."""
    known = np.array([index for index, position in enumerate(positions) if position], int)
    if not len(known) or not len(points):
        return np.full(len(points), -1)
    distances, nearest = (each[:, 0] for each in nearest_of(to_points(list(filter(None, positions))), points, 1))
    return np.where(distances <= reach, known[nearest], -1)


def _doubt_along_routes(sites: Sequence[Site], records: Sequence[Record], reach: float) -> None:
    """What wasn't read of a video counts against every tower that it passed."""
    stops = [
        (n, position) for n, record in enumerate(records) if record.status.is_unjudged for position in record.route
    ]
    nearest = _nearest([site.position for site in sites], to_points([position for _, position in stops]), reach)
    for number, index in dict.fromkeys(zip((number for number, _ in stops), nearest.tolist(), strict=True)):
        if index >= 0 and number not in sites[index].records:
            sites[index].doubts.append(number)


def _place_by_neighbours(
    sites: Sequence[Site], records: Sequence[Record], lost: Sequence[int], with_damage: Collection[int]
) -> list[int]:
    """Returns those that stay without a site. Damage always does, since a guess could send a crew astray."""
    if not any(records[number].status.is_unjudged or number in with_damage for number in lost):
        return list(lost)
    neighbours, site_of = Neighbours(records), {number: site for site in sites for number in site.records}
    left = []
    for number in lost:
        record = records[number]
        near = neighbours.in_time(number) if record.status.is_unjudged or number in with_damage else []
        near = near or (neighbours.by_name(number) if record.status.is_unjudged else [])
        candidates = list(dict.fromkeys(site_of[other] for other in near))
        if len(candidates) == 1 and not all(record.size):
            bisect.insort(candidates[0].records, number)
            continue
        left.append(number)
        for site in candidates:
            site.doubts.append(number)
    return left


def _groups(points: Array) -> list[Array]:
    if len(points) < 2:
        return [np.arange(1)] * len(points)
    from ...utils.graphs import groups_of

    groups = groups_of(len(points), same_site_pairs(points))
    order = np.argsort(groups, kind="stable")
    return [
        part
        for members in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
        for part in _cut_up(points, members)
    ]


def _cut_up(points: Array, members: Array) -> list[Array]:
    """A video along a line links every tower to the next, so a long chain is halved until its parts are site-sized."""
    if np.linalg.norm(np.ptp(points[members], axis=0)) <= _WIDEST_SITE_METRES:
        return [members]
    waiting, parts = [members], []
    while waiting:
        part = waiting.pop()
        spans = np.ptp(points[part], axis=0)
        along = points[part, spans.argmax()]
        is_low = along < along.min() + spans.max() / 2
        if np.linalg.norm(spans) <= 2 * SITE_METRES:
            parts.append(part)
        else:
            waiting += [part[is_low], part[~is_low]]
    return parts
