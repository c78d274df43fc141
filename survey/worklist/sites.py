"""Which tower each photo was taken at or, with no list of towers, at which site."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...utils.boxes import Array
from ...utils.earth import SITE_METRES, middle_of, same_site_pairs, to_points
from ..records import Record
from .towers import Tower

_WIDEST_SITE_METRES = 500


@dataclass(eq=False)
class Site:
    """A tower from the list, a site, or the photos that have no position."""

    kind: str
    id: str
    name: str = ""
    line: str = ""
    position: tuple[float, float] | None = None
    records: list[int] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.id if self.name in ("", self.id) else f"{self.id} {self.name}"


def assign_sites(records: Sequence[Record], towers: Sequence[Tower], reach: float) -> list[Site]:
    """Every tower, then sites for the photos that are near none. Each record is in one site."""
    sites = [Site("tower", each.id, each.name, each.line, (each.latitude, each.longitude)) for each in towers]
    positions = {number: record.capture.position for number, record in enumerate(records) if record.capture.position}
    numbers, points = np.array(list(positions), int), to_points(list(positions.values()))
    if sites and positions:
        from scipy.spatial import KDTree

        distances, nearest = KDTree(to_points([(each.latitude, each.longitude) for each in towers])).query(points)
        for number, tower in zip(numbers[distances <= reach].tolist(), nearest[distances <= reach], strict=True):
            sites[tower].records.append(number)
        numbers, points = numbers[distances > reach], points[distances > reach]
    groups = sorted(_groups(points), key=lambda members: members.min())
    for count, members in enumerate(groups, 1):
        sites.append(
            Site(
                "site", f"site {count}", position=middle_of(points[members]), records=sorted(numbers[members].tolist())
            )
        )
    if lost := [number for number in range(len(records)) if number not in positions]:
        sites.append(Site("unknown", "no position", records=lost))
    return sites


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
