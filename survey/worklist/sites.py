"""Which tower each photo was taken at or, with no list of towers, at which site."""

import bisect
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...utils.boxes import Array
from ...utils.earth import SITE_METRES, middle_of, same_site_pairs, to_points
from ..records import Record
from .neighbours import Neighbours
from .towers import Tower

_WIDEST_SITE_METRES = 500
_FAR_METRES = 1000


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

    @property
    def title(self) -> str:
        return self.id if self.name in ("", self.id) else f"{self.id} {self.name}"


def assign_sites(
    records: Sequence[Record], towers: Sequence[Tower], reach: float, with_damage: Collection[int] = ()
) -> list[Site]:
    """Every tower, then sites for the photos that are near none. Each record is in one site's `records`."""
    sites = [Site("tower", each.id, each.name, each.line, each.position) for each in towers]
    positions = {number: record.capture.position for number, record in enumerate(records) if record.capture.position}
    numbers, points = np.array(list(positions), int), to_points(list(positions.values()))
    nearest = _nearest([site.position for site in sites], points, reach)
    for number, tower in zip(numbers[nearest >= 0].tolist(), nearest[nearest >= 0], strict=True):
        sites[tower].records.append(number)
    numbers, points = numbers[nearest < 0], points[nearest < 0]
    for count, members in enumerate(sorted(_groups(points), key=lambda members: members.min()), 1):
        own = sorted(numbers[members].tolist())
        sites.append(Site("site", f"site {count}", position=middle_of(points[members]), records=own))
    _doubt_along_routes(sites, records, reach)
    lost = [number for number in range(len(records)) if number not in positions]
    if lost := _place_by_neighbours(sites, records, lost, with_damage):
        sites.append(Site("unknown", "no position", records=lost))
    return sites


def why_far(towers: Sequence[Tower], records: Sequence[Record]) -> str:
    """The likely cause, if no photo is anywhere near a tower."""
    points = to_points([record.capture.position for record in records if record.capture.position])
    listed = np.array([tower.position for tower in towers if tower.position])

    def fits(positions: Array) -> bool:
        return bool((_nearest(positions.tolist(), points, _FAR_METRES) >= 0).any())

    if not len(points) or not len(listed) or fits(listed):
        return ""
    causes = {
        "its latitude and longitude seem to be swapped": listed[:, ::-1],
        "its longitudes seem to have the wrong sign (west is negative)": listed * (1, -1),
        "its latitudes seem to have the wrong sign (south is negative)": listed * (-1, 1),
        "its latitudes and longitudes seem to have the wrong sign (south and west are negative)": -listed,
    }
    other = "it may be another line's, have x and y swapped, or need --tower-crs"
    return f"no photo is near any tower of the list: {next((key for key in causes if fits(causes[key])), other)}"


def _nearest(positions: Sequence[tuple[float, float] | None], points: Array, reach: float) -> Array:
    """For each point, the index of the nearest position within reach, or -1."""
    known = np.array([index for index, position in enumerate(positions) if position], int)
    if not len(known) or not len(points):
        return np.full(len(points), -1)
    from scipy.spatial import KDTree

    distances, nearest = KDTree(to_points(list(filter(None, positions)))).query(points)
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
