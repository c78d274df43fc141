"""The utility's list of towers, in WGS 84 and with one entry for each structure."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...utils.console import log
from ...utils.earth import is_position, to_points
from ...utils.errors import InputError
from ...utils.files import error_context
from .tower_columns import choose_columns, position_columns, says_south_or_west
from .tower_files import TowerTable, read_tables

if TYPE_CHECKING:
    from pyproj import Transformer

_SAME_SPOT_METRES, _SAME_ID_METRES, _MOST_CIRCUITS = 2, 15, 8
_PART = r"(\d+(?:\.\d*)?(?:E[-+]\d\d?)?)"
_DEGREES = re.compile(
    rf"([NSEW]?) ?([-+]?){_PART}(?: ?[°º˚度 :D-] ?(?:{_PART}(?: ?['\u2032\u2019分 :M-] ?"
    rf"(?:{_PART} ?(?:[\"\u2033\u201d秒]|'')?)?)?)?)? ?([NSEW]?)"
)
_HALF_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|count|итого|всего|合计|总计)[\W\d]*(towers)?", re.IGNORECASE)


@dataclass(frozen=True)
class Tower:
    id: str
    name: str
    line: str
    latitude: float | None
    longitude: float | None
    strings: int | None = None
    """How many it carries."""

    @property
    def position(self) -> tuple[float, float] | None:
        return None if self.latitude is None or self.longitude is None else (self.latitude, self.longitude)


def read_towers(path: Path, id_heading: str = "", crs: str = "") -> list[Tower]:
    """`id_heading` and `crs` overrule what the file suggests."""
    tables = [table for table in read_tables(path) if table.rows]
    with error_context(path):
        towers = [tower for table in tables for tower in _towers_in(table, id_heading, crs or table.crs)]
        if not any(tower.position for tower in towers):
            raise InputError("it lists no towers with a position")
        towers = _structures(towers)
    if lost := [tower.id for tower in towers if not tower.position]:
        log.warning(
            f"{path} gives no position for {len(lost)} of its towers, such as {lost[0]}; they are not inspected"
        )
    return towers


def _towers_in(table: TowerTable, id_heading: str, crs: str | None) -> Iterator[Tower]:
    transformer = _transformer(crs) if crs else None
    points, used = _points(table, _is_projected(transformer))
    is_placed = [all(re.search(r"\d", cell) and not cell.startswith("#") for cell in point) for point in points]
    kept = [index for index, row in enumerate(table.rows) if not _TOTAL.fullmatch(next(filter(None, row), ""))]
    placed = [table.rows[index] for index in kept if is_placed[index]]
    # A tower with no position still has its number in a column that counts the rows.
    listed = [
        table.rows[i] for i in kept if is_placed[i] or sum(bool(re.search(r"\d", cell)) for cell in table.rows[i]) > 1
    ]
    columns = choose_columns(table.headings, listed, id_heading)
    used = {key: f"'{table.headings[index]}'" for key, index in vars(columns).items() if index is not None} | used
    log.info(f"Tower list: {', '.join(f'{key} from {source}' for key, source in used.items())}")
    if columns.id is None and placed:
        log.warning("the tower list has no column of ids, so its towers are numbered in order")

    def cell(row: Sequence[str], column: int | None) -> str:
        return "" if column is None else row[column]

    most_words = max((len(cell(row, columns.id).split()) for row in placed), default=0)
    for number, index in enumerate(kept, 1):
        row = table.rows[index]
        own_id, name = cell(row, columns.id), cell(row, columns.name)
        words = (own_id or name).split()
        if not is_placed[index] and not (any(map(str.isalnum, "".join(words))) and len(words) <= max(most_words, 2)):
            continue  # a note among the rows
        with error_context(table.row_names[index]):
            position = _position(*points[index], transformer) if is_placed[index] else None
            strings = _count(cell(row, columns.strings))
        stand_in = str(number) if columns.id is None else f"unnumbered {number}"
        line = cell(row, columns.line) or table.line
        latitude, longitude = position or (None, None)
        yield Tower(own_id or name or stand_in, name, line, latitude, longitude, strings)


def _count(text: str) -> int | None:
    """None for a cell with no number in it, or 0."""
    number = re.fullmatch(r"'?(\d{1,3})(?:[.,]0*)?\s*[^\W\d]*\.?", text.strip())
    if not number and re.search(r"\d", text):
        raise InputError(f"'{text}' is no number of strings; give a whole number, or leave the cell empty")
    return int(number[1]) or None if number else None


def _points(table: TowerTable, is_projected: bool) -> tuple[list[tuple[str, str]], dict[str, str]]:
    """Each row's x and y as text, with any side that a heading or the next cell gives; and where they came from."""
    if table.points is not None:
        return table.points, {"position": "its points"}

    def coordinate(row: Sequence[str], column: int, sides: str) -> str:
        text, beside = row[column].translate(_HALF_WIDTH), "".join(row[column + 1 : column + 2]).upper()
        if is_projected or re.search("[NSEW]$|^[NSEW]", text.upper()):
            return text
        return text + (beside if beside in tuple(sides) else sides[1] * is_negative[column])

    x, y = position_columns(table.headings, is_projected)
    is_negative = {column: says_south_or_west(table.headings[column]) for column in (x, y)}
    points = [(coordinate(row, x, "EW"), coordinate(row, y, "NS")) for row in table.rows]
    return points, {"position": f"'{table.headings[y]}' and '{table.headings[x]}'"}


def _transformer(crs: str) -> "Transformer":
    from pyproj import Transformer
    from pyproj.exceptions import ProjError

    try:
        return Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
    except ProjError:
        raise InputError(f"'{crs[:80]}' is no known coordinate system; give one as in --tower-crs EPSG:32639") from None


def _is_projected(transformer: "Transformer | None") -> bool:
    return bool(transformer and transformer.source_crs and transformer.source_crs.is_projected)


def _position(x: str, y: str, transformer: "Transformer | None") -> tuple[float, float] | None:
    """None for (0, 0), which stands for unknown."""
    is_projected = _is_projected(transformer)
    east, north = (
        (_metres(x), _metres(y)) if is_projected else (_degrees(x, "longitude", "EW"), _degrees(y, "latitude", "NS"))
    )
    if not (east or north):
        return None
    if is_projected and is_position(north, east):
        raise InputError(f"{y}, {x} look like degrees, but the coordinate system is in metres or feet")
    longitude, latitude = transformer.transform(east, north) if transformer else (east, north)
    if is_position(latitude, longitude):
        return round(latitude, 8), round(longitude, 8)
    if is_position(east, north):
        raise InputError(f"latitude {y}, longitude {x} is no position; are the two swapped?")
    raise InputError(
        f"{y}, {x} is no position in degrees (WGS 84); name its coordinate system, as in --tower-crs EPSG:32639"
    )


def _metres(text: str) -> float:
    """With any separator of thousands, and a decimal point or comma."""
    digits = re.sub(r"[ '\u2019]|[mM]$", "", text.replace("\u2212", "-"))
    grouped = re.fullmatch(r"(-?\d{1,3}([.,])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d+)?", digits)
    try:
        return float((grouped[1].replace(grouped[2], "") + (grouped[3] or "") if grouped else digits).replace(",", "."))
    except ValueError:
        raise InputError(f"'{text}' is no easting or northing") from None


def _degrees(text: str, kind: str, sides: str) -> float:
    parts = _DEGREES.fullmatch(text.upper().replace(",", ".").replace("\u2212", "-").lstrip("'"))
    if not parts or (side := parts[1] + parts[6]) not in ("", *sides) or max(float(parts[n] or 0) for n in (4, 5)) > 60:
        raise InputError(f"'{text}' is no {kind} in degrees; other units need --tower-crs")
    size = sum(float(part or 0) / 60**index for index, part in enumerate(parts.groups()[2:5]))
    return -size if parts[2] == "-" or side == sides[1] else size


def _structures(towers: Sequence[Tower]) -> list[Tower]:
    """Rows at one spot are one structure that carries several circuits, since no photo could tell them apart."""
    from scipy.spatial import KDTree

    from ...utils.graphs import groups_of

    towers = list(dict.fromkeys(towers))
    placed = np.array([index for index, tower in enumerate(towers) if tower.position])
    points, ids = (
        to_points([tower.position for tower in towers if tower.position]),
        np.array([tower.id for tower in towers]),
    )
    metres, nearest = KDTree(points).query(points, list(range(1, min(_MOST_CIRCUITS, len(points)) + 1)))
    pairs = np.stack(np.broadcast_arrays(placed[:, None], placed[nearest]))
    reach = np.where(ids[pairs[0]] == ids[pairs[1]], _SAME_ID_METRES, _SAME_SPOT_METRES)
    groups = defaultdict(list)
    for tower, group in zip(towers, groups_of(len(towers), pairs[:, metres <= reach]).tolist(), strict=True):
        groups[group].append(tower)
    group_of: dict[tuple[str, str], int] = {}
    for group, members in groups.items():
        for tower in members:
            if group_of.setdefault((tower.line, tower.id), group) != group:
                raise InputError(f"'{tower.id}' is listed twice on one line, at different positions")
    return [_structure(members) for members in groups.values()]


def _structure(circuits: Sequence[Tower]) -> Tower:
    """It carries the strings of all its circuits."""
    own_id, name, line = (_listed(getattr(each, key) for each in circuits) for key in ("id", "name", "line"))
    strings = sum({(each.id, each.line): each.strings or 0 for each in circuits}.values())
    return replace(circuits[0], id=own_id, name=name, line=line, strings=strings or None)


def _listed(words: Iterable[str]) -> str:
    return " / ".join(dict.fromkeys(filter(None, words)))
