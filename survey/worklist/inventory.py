"""What a flight saw, before any review: its sites, and the strings at each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...data.classes import Classes
from ...utils.boxes import Array
from ...utils.earth import metres_from, moved, to_points, to_positions
from ...utils.grouping import rows_by
from ..assets.damage import Spot
from ..assets.duplicates import are_rare
from ..assets.layout import Layout, Mounting, Neighbour, lay_out
from ..assets.sightings import SURE_CONFIDENCE, Sightings
from ..assets.strings import FIRST_END, LAST_END, Strings, gather_strings
from ..assets.structures import NOWHERE, find_structures, nearest_of
from ..records import Record
from .coverage import StringView
from .sites import Site, assign_sites, points_of
from .towers import Tower

_SPAN_METRES, _NEAREST_TOWERS = (35, 2000), 6


@dataclass(frozen=True)
class Inventory:
    sites: list[Site]
    seen: Sightings
    strings: Strings
    structures: list[Site]
    """The sites that `Strings.structure` counts."""
    origins: Array
    views: list[StringView]
    """One for each sighting."""
    string_sites: list[Site]
    string_rivals: list[Site | None]
    photo_sites: dict[int, Site]
    photo_rivals: dict[int, Site]
    _layouts: dict[Site, tuple[Layout, dict[int, Mounting]] | None] = field(default_factory=dict)

    def sites_of(self, record: int, string_id: int) -> tuple[Site, Site | None]:
        """Where what lies on that string is, and where else it may well be."""
        if (row := self.seen.row_of.get((record, string_id))) is None:
            return self.photo_sites[record], self.photo_rivals.get(record)
        return self.string_sites[row], self.string_rivals[row]

    @cached_property
    def has_reader(self) -> bool:
        return bool(np.isfinite(self.seen.legibility).any())

    @cached_property
    def strings_at(self) -> dict[Site, list[int]]:
        own = rows_by(self.strings.structure, len(self.structures))
        return {site: rows.tolist() for site, rows in zip(self.structures, own, strict=True) if len(rows)}

    @cached_property
    def sightings_of(self) -> list[Array]:
        return rows_by(self.strings.of_sighting, len(self.strings))

    @cached_property
    def ends_on_the_map(self) -> Array:
        """Each string's first and last end, as latitude and longitude."""
        strings = self.strings
        ends = (moved(self.origins[strings.structure], strings.point + half * strings.span) for half in (-0.5, 0.5))
        return np.stack([to_positions(each) for each in ends], 1)

    def position_of(self, spot: Spot) -> tuple[float, float]:
        (latitude, longitude), (other_latitude, other_longitude) = self.ends_on_the_map[spot.string].tolist()
        east = (other_longitude - longitude + 180) % 360 - 180
        return round(latitude + spot.along * (other_latitude - latitude), 7), round(longitude + spot.along * east, 7)

    def layout_at(self, site: Site) -> tuple[Layout, dict[int, Mounting]] | None:
        """With each string's mounting. Doubtful strings are left out, since one would add a level or a side."""
        if site not in self._layouts:
            strings, self._layouts[site] = self.strings, None
            if own := [each for each in self.strings_at.get(site, ()) if strings.is_certain[each]]:
                columns = (
                    strings.point[own],
                    strings.span[own],
                    strings.is_oriented[own],
                    ~are_rare(strings.sightings[own], np.zeros(len(own), int)),
                )
                layout = lay_out(*columns, self._neighbours.get(site, ()), site.kind == "tower")
                self._layouts[site] = layout, dict(zip(own, layout.mountings, strict=True))
        return self._layouts[site]

    def mounting_of(self, spot: Spot | None) -> tuple[Layout, Mounting] | None:
        drawn = self.layout_at(self.structures[self.strings.structure[spot.string]]) if spot else None
        return (drawn[0], drawn[1][spot.string]) if drawn and spot and spot.string in drawn[1] else None

    @cached_property
    def _neighbours(self) -> dict[Site, list[Neighbour]]:
        """The towers before and after each in the list, if they are also among its nearest, as in a sorted list."""
        lines, neighbours = defaultdict(list), defaultdict(list)
        for site in self.structures:
            if site.kind == "tower" and site.position:
                lines[site.line].append(site)
        for line in lines.values():
            points = points_of(line)
            nearest = nearest_of(points, points, _NEAREST_TOWERS)[1]
            for step in (-1, 1):
                own = np.arange(len(line))[max(-step, 0) : len(line) - max(step, 0)]
                gaps = metres_from(points[own], points[own + step])
                spans = np.linalg.norm(gaps, axis=1)
                fits = (spans > _SPAN_METRES[0]) & (spans < _SPAN_METRES[1])
                fits &= (nearest[own] == (own + step)[:, None]).any(1)
                for index, gap, span in zip(own[fits].tolist(), gaps[fits], spans[fits], strict=True):
                    neighbours[line[index]].append(Neighbour(line[index + step].id, gap / span))
        return neighbours


def take_inventory(records: Sequence[Record], classes: Classes, towers: Sequence[Tower], reach: float) -> Inventory:
    seen = Sightings.of(records, classes)
    listed = to_points(np.array([tower.position or (np.nan, np.nan) for tower in towers]))
    found = find_structures(seen, listed, reach)
    origins = np.concatenate([listed, found.unlisted])
    strings = gather_strings(seen, records, classes, found, origins)

    unlisted = [Site("site", "", position=(y, x)) for y, x in to_positions(found.unlisted).tolist()]
    was_seen = {number for number, record in enumerate(records) if all(record.size)}
    sites, photo_rivals = assign_sites(records, towers, reach, was_seen, unlisted, found.of_record)
    structures = [*sites[: len(towers)], *unlisted]
    photo_sites = {number: site for site in sites for number in site.records}
    settled = np.append(strings.structure, NOWHERE)[strings.of_sighting]
    others = np.where(settled == found.of_string, found.rival, found.of_string)
    string_sites, string_rivals = [], []
    for record, own, rival in zip(seen.record.tolist(), settled.tolist(), others.tolist(), strict=True):
        string_sites.append(photo_sites[record] if own == NOWHERE else structures[own])
        string_rivals.append(
            photo_rivals.get(record) if own == NOWHERE else None if rival == NOWHERE else structures[rival]
        )

    is_placed, ends = found.of_string != NOWHERE, seen.ends_in_frame
    ends = np.where(strings.is_reversed[:, None], ends[:, ::-1], ends) @ (FIRST_END, LAST_END) * seen.is_legible
    is_certain = np.where(
        is_placed, np.append(strings.is_certain, False)[strings.of_sighting], seen.confidence >= SURE_CONFIDENCE
    )
    is_doubtful = np.where(is_placed, found.is_doubtful, seen.has_pose | np.isin(seen.record, list(photo_rivals)))
    columns = seen.record, strings.of_sighting, ends, is_certain, is_doubtful
    views = list(map(StringView, *(each.tolist() for each in columns)))
    return Inventory(
        sites, seen, strings, structures, origins, views, string_sites, string_rivals, photo_sites, photo_rivals
    )
