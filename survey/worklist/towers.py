"""The utility's list of towers: CSV, GeoJSON or KML."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException, ElementTree

from ...utils.console import log
from ...utils.earth import is_position
from ...utils.errors import InputError
from ...utils.files import error_context, read_bytes, read_text

_COLUMNS = {
    "id": ("id", "towerid", "structureid", "assetid", "towerno", "towernumber", "number", "no", "tower"),
    "name": ("name", "towername", "structurename", "label"),
    "line": ("line", "linename", "lineid", "circuit"),
    "latitude": ("latitude", "lat", "y"),
    "longitude": ("longitude", "lon", "lng", "long", "x"),
}
_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 30
_PART = r"(\d+(?:\.\d*)?(?:E[-+]\d\d?)?)"
_DEGREES = re.compile(
    rf"([NSEW]?)\s*([-+]?){_PART}\s*(?:[°º]\s*(?:{_PART}\s*['\u2032\u2019]\s*(?:{_PART}\s*(?:[\"\u2033\u201d]|'')?)?)?)?\s*([NSEW]?)"
)


@dataclass(frozen=True)
class Tower:
    id: str
    name: str
    line: str
    latitude: float
    longitude: float


def read_towers(path: Path) -> list[Tower]:
    readers = {".kml": _from_kml, ".json": _from_geojson, ".geojson": _from_geojson}
    readers |= dict.fromkeys((".csv", ".tsv", ".txt"), _from_table)
    if not path.is_file():
        raise InputError(f"{path}: no such tower list")
    if path.suffix.lower() not in readers:
        raise InputError(f"{path}: save the tower list as CSV, GeoJSON or KML")
    towers: dict[tuple[str, str], Tower] = {}
    for number, (index, values) in enumerate(readers[path.suffix.lower()](path), 1):
        with error_context(f"{path}, {index}"):
            tower = _tower(values, number)
            if towers.setdefault((tower.line, tower.id), tower) != tower:
                raise InputError(f"'{tower.id}' is listed twice on one line, with different details")
    if not towers:
        raise InputError(f"{path}: it lists no towers")
    return list(towers.values())


def _tower(values: Mapping[str, Any], number: int) -> Tower:
    text = {key: "" if values.get(key) is None else " ".join(str(values[key]).split()) for key in _COLUMNS}
    latitude, longitude = _degrees(text["latitude"], "latitude", "NS"), _degrees(text["longitude"], "longitude", "EW")
    if not is_position(latitude, longitude):
        cause = "; are the two swapped?" if is_position(longitude, latitude) else " in degrees (WGS 84)"
        raise InputError(f"latitude {latitude:g}, longitude {longitude:g} is no position{cause}")
    return Tower(text["id"] or text["name"] or str(number), text["name"], text["line"], latitude, longitude)


def _degrees(text: str, kind: str, sides: str) -> float:
    parts = _DEGREES.fullmatch(text.upper().replace(",", ".").replace("\u2212", "-").lstrip("'"))
    if not parts or (side := parts[1] + parts[6]) not in ("", *sides):
        raise InputError(f"'{text}' is no {kind}" if text else f"there is no {kind}")
    size = sum(float(part or 0) / 60**index for index, part in enumerate(parts.groups()[2:5]))
    return -size if parts[2] == "-" or side == sides[1] else size


def _known(headings: Mapping[str, Any]) -> dict[str, Any]:
    """By our own keys. Case, spaces and a unit in brackets don't matter."""
    plain = {
        re.sub(r"\(.*?\)|\[.*?\]|[\W_]", "", str(heading)).casefold(): value for heading, value in headings.items()
    }
    return {key: plain[alias] for key, aliases in _COLUMNS.items() for alias in aliases[::-1] if alias in plain}


def _from_table(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    text = read_text(path)
    for skipped, line in enumerate(text.split("\n", _MOST_TITLE_LINES)[:_MOST_TITLE_LINES]):
        for separator in _SEPARATORS:
            headings = line.split(separator)
            if {"latitude", "longitude"} <= _known(dict.fromkeys(headings)).keys():
                return _rows(path, text.split("\n", skipped)[-1], separator, skipped)
    raise InputError(f"{path}: no header row names a latitude and a longitude column")


def _rows(path: Path, text: str, separator: str, skipped: int) -> Iterator[tuple[str, dict[str, Any]]]:
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        headings = next(rows)
        columns = _known({heading: index for index, heading in enumerate(headings)})
        for row in rows:
            index = f"line {rows.line_num + skipped}"
            if any(cell.strip() for cell in row[len(headings) :]):
                raise InputError(f"{path}, {index}: more cells than headings; quote a value that holds '{separator}'")
            if any(cell.strip() for cell in row) and row != headings and row[0].strip(" :").casefold() != "total":
                yield index, {key: row[column] for key, column in columns.items() if column < len(row)}
    except csv.Error as error:
        raise InputError(f"{path}, line {rows.line_num + skipped}: {error}") from None


def _from_geojson(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        content = json.loads(read_text(path))
        for number, feature in enumerate([content] if content["type"] == "Feature" else content["features"], 1):
            geometry = feature["geometry"] or {"type": "Point", "coordinates": [None, None]}
            points = [geometry["coordinates"]] if geometry["type"] == "Point" else geometry.get("coordinates", [])
            if geometry["type"] in ("Point", "MultiPoint"):
                position = {"longitude": points[0][0], "latitude": points[0][1]}
                yield (
                    f"feature {number}",
                    {"id": feature.get("id"), **_known(feature.get("properties") or {}), **position},
                )
            elif "Line" not in geometry["type"]:
                log.warning(f"{path}: feature {number} is a {geometry['type']}, not a point, so it is no tower here")
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    except (KeyError, TypeError, IndexError, AttributeError):
        raise InputError(f"{path}: not a GeoJSON collection of point features") from None


def _from_kml(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        root = ElementTree.fromstring(read_bytes(path).lstrip())
    except (ParseError, DefusedXmlException, ValueError, LookupError) as error:
        raise InputError(f"{path}: not valid KML: {error}") from None
    marks = ((parent, mark) for parent in root.iter() for mark in parent.findall("{*}Placemark"))
    for number, (parent, mark) in enumerate(marks, 1):
        if (point := mark.findtext(".//{*}Point/{*}coordinates")) is not None:
            fields = {each.get("name"): each.findtext("{*}value") for each in mark.findall(".//{*}Data")}
            fields |= {each.get("name"): each.text for each in mark.findall(".//{*}SimpleData")}
            folder = parent.findtext("{*}name") if parent.tag.endswith("Folder") else ""
            position = dict(zip(("longitude", "latitude"), point.split(","), strict=False))
            own = {"id": mark.get("id"), "name": mark.findtext("{*}name"), "line": folder}
            yield f"placemark {number}", {**own, **_known(fields), **position}
