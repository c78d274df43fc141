"""The files in which utilities keep their towers, each as tables of text."""

import csv
import io
import json
import re
import struct
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from ...utils.console import log
from ...utils.errors import InputError
from ...utils.files import MAX_TEXT_BYTES, check_size, error_context, read_bytes, read_text
from .tower_columns import FEATURE_ID, has_position_columns, names_towers

_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 30
_MOST_BYTES = 1 << 30
# GDAL goes by content, and some content would make it open other files or the network.
_SIGNATURES = {".shp": b"\0\0\x27\x0a", ".gpkg": b"SQLite format 3\0", ".xlsx": b"PK\3\4", ".ods": b"PK\3\4"}
_LAYER_AND_COUNT = re.compile(r"\w{3,}\.\d+")

Feature = tuple[Mapping[str, Any], Sequence[Any] | None]
"""Its attributes, and its x and y."""


@dataclass(frozen=True)
class TowerTable:
    headings: list[str]
    rows: list[list[str]]
    row_names: list[str]
    """How a message refers to each row."""
    points: list[tuple[str, str]] | None = None
    """Each row's x and y, where they are geometry and not columns."""
    crs: str | None = None
    line: str = ""
    """For rows that name no line: the name of their sheet or layer, if the file has several."""


def read_tables(path: Path) -> list[TowerTable]:
    if path.is_dir() and len(shapefiles := [each for each in path.iterdir() if each.suffix.lower() == ".shp"]) == 1:
        (path,) = shapefiles
    if not path.is_file():
        raise InputError(f"{path}: no such tower list")
    check_size(path, _MOST_BYTES)
    match path.suffix.lower():
        case ".csv" | ".tsv" | ".txt":
            text = read_text(path)
            with error_context(path):
                return [_from_text(text)]
        case ".json" | ".geojson":
            return [_from_geojson(path)]
        case ".kml":
            return [_from_kml(_xml(path, read_bytes(path)))]
        case ".kmz":
            return [_from_kml(_xml(path, content)) for content in _zipped(path, ".kml").values()]
        case ".gpx":
            return [_from_gpx(_xml(path, read_bytes(path)))]
        case ".xlsx" | ".ods":
            _zipped(path, "")
            return _from_workbook(path)
        case ".shp" | ".gpkg":
            return _from_layers(path, _layers(path))
        case ".zip":
            members = _zipped(path, ".shp").items()
            return _from_layers(path, [layer for member in members for layer in _layers(path, *member)])
    raise InputError(f"{path}: save the tower list as CSV, XLSX, shapefile, GeoPackage, GeoJSON, KML, KMZ or GPX")


def _text(value: object) -> str:
    if isinstance(value, float) and (value != value or value.is_integer()):  # GDAL's empty number is NaN
        return str(int(value)) if value.is_integer() else ""
    return "" if value is None else " ".join(str(value).split())


def _from_text(text: str) -> TowerTable:
    top = text.split("\n", _MOST_TITLE_ROWS)[:_MOST_TITLE_ROWS]
    guesses = [
        (line.split(separator), skipped, separator) for skipped, line in enumerate(top) for separator in _SEPARATORS
    ]
    _, skipped, separator = guesses[_header_among([cells for cells, _, _ in guesses])]
    reader = csv.reader(io.StringIO(text.split("\n", skipped)[-1]), delimiter=separator, skipinitialspace=True)
    try:
        rows = {f"line {reader.line_num + skipped}": row for row in reader}
    except csv.Error as error:
        raise InputError(f"line {reader.line_num + skipped}: {error}") from None
    width = len(next(iter(rows.values())))
    for name, row in rows.items():
        if any(map(str.strip, row[width:])):
            raise InputError(f"{name}: more cells than headings; quote a value that holds '{separator}'")
    return _under_header(rows)


def _header_among(rows: Sequence[Sequence[str]]) -> int:
    for index, cells in enumerate(rows):
        if has_position_columns(cells):
            return index
    widest = max(([cell.strip()[:40] for cell in cells if cell.strip()] for cells in rows), key=len, default=[])
    seen = ", ".join(widest[:30]) or "none"
    raise InputError(
        f"no header row names a latitude and a longitude, or an easting and a northing; its columns: {seen}"
    )


def _under_header(rows: Mapping[str, Sequence[object]], line: str = "") -> TowerTable:
    headings, *others = ([_text(cell) for cell in row] for row in rows.values())
    kept = {
        name: (row + [""] * len(headings))[: len(headings)]
        for name, row in zip(list(rows)[1:], others, strict=True)
        if any(row) and row != headings
    }
    cells = list(kept.values())
    for index in range(len(headings)):
        # Some programs write whole numbers as 41.0.
        if all(re.fullmatch(r"\d+\.0|\D*", row[index]) for row in cells):
            for row in cells:
                row[index] = row[index].removesuffix(".0")
    return TowerTable(headings, cells, list(kept), line=line)


def _from_features(features: Mapping[str, Feature], crs: str | None = None, line: str = "") -> TowerTable:
    headings = list(dict.fromkeys(key for attributes, _ in features.values() for key in attributes))
    rows = [[_text(attributes.get(key)) for key in headings] for attributes, _ in features.values()]
    points = [
        (_text(point[0]), _text(point[1])) if point and len(point) > 1 else ("", "") for _, point in features.values()
    ]
    return TowerTable(headings, rows, list(features), points, crs, line)


def _from_geojson(path: Path) -> TowerTable:
    """Not through GDAL, which would fetch a coordinate system that is given as a link."""
    features: dict[str, Feature] = {}
    try:
        content = json.loads(read_text(path))
        for number, feature in enumerate([content] if content["type"] == "Feature" else content["features"], 1):
            geometry, own = feature["geometry"] or {"type": "Point", "coordinates": None}, feature.get("id")
            if geometry["type"] in ("Point", "MultiPoint"):
                # A number, or a name such as towers.17, is the file's own count.
                key = "id" if isinstance(own, str) and not _LAYER_AND_COUNT.fullmatch(own) else FEATURE_ID
                point = geometry["coordinates"] if geometry["type"] == "Point" else geometry["coordinates"][0]
                features[f"feature {number}"] = {key: own, **(feature.get("properties") or {})}, point
            elif "Line" not in geometry["type"]:
                log.warning(f"{path}: feature {number} is a {geometry['type']}, not a point, so it is no tower here")
        crs = (content.get("crs") or {}).get("properties")
        return _from_features(features, crs and str(crs.get("name") or f"EPSG:{crs['code']}"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    except (KeyError, TypeError, IndexError, AttributeError):
        raise InputError(f"{path}: not a GeoJSON collection of point features") from None


def _xml(path: Path, content: bytes) -> Element:
    try:
        return ElementTree.fromstring(content.lstrip())
    except (ParseError, DefusedXmlException, ValueError, LookupError) as error:
        raise InputError(f"{path}: not valid {path.suffix[1:].upper()}: {error}") from None


def _from_kml(root: Element) -> TowerTable:
    features: dict[str, Feature] = {}
    marks = ((parent, mark) for parent in root.iter() for mark in parent.findall("{*}Placemark"))
    for number, (parent, mark) in enumerate(marks, 1):
        if (point := mark.findtext(".//{*}Point/{*}coordinates")) is not None:
            own = {FEATURE_ID: mark.get("id"), "name": mark.findtext("{*}name")}
            own["folder"] = parent.findtext("{*}name") if parent.tag.endswith("Folder") else ""
            own |= {each.get("name", ""): each.findtext("{*}value") for each in mark.findall(".//{*}Data")}
            own |= {each.get("name", ""): each.text for each in mark.findall(".//{*}SimpleData")}
            features[f"placemark {number}"] = own, point.split(",")
    return _from_features(features)


def _from_gpx(root: Element) -> TowerTable:
    points = enumerate(root.findall("{*}wpt") or root.findall("{*}rte/{*}rtept"), 1)
    return _from_features(
        {
            f"waypoint {n}": ({"name": each.findtext("{*}name")}, (each.get("lon"), each.get("lat")))
            for n, each in points
        }
    )


def _zipped(path: Path, suffix: str) -> dict[str, bytes]:
    """The members with that suffix, once the whole has proved small enough to unpack."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_TEXT_BYTES:
                raise InputError(f"{path}: it may hold at most {MAX_TEXT_BYTES >> 20} MiB unpacked")
            names = (name for name in archive.namelist() if not Path(name).name.startswith("."))
            return {name: archive.read(name) for name in names if suffix and name.lower().endswith(suffix)}
    except (zipfile.BadZipFile, RuntimeError, EOFError) as error:
        raise InputError(f"{path}: not a readable {path.suffix[1:].upper()} file: {error}") from None


@dataclass(frozen=True)
class _Layer:
    name: str
    crs: str | None
    headings: list[str]
    rows: list[tuple[Any, ...]]
    shapes: Sequence[bytes | None]


def _layers(path: Path, member: str = "", content: bytes = b"", **options: str) -> list[_Layer]:
    try:
        import pyogrio.errors
        import pyogrio.raw
    except ModuleNotFoundError:  # as on Windows on Arm
        raise InputError(f"{path}: this kind of file needs pyogrio; save the tower list as CSV or GeoJSON") from None

    with path.open("rb") as file:
        if not (content or file.read(16)).startswith(_SIGNATURES[Path(member or path).suffix.lower()]):
            raise InputError(f"{path}: its content is not what its name says")
    source = f"/vsizip/{path.absolute()}/{member}" if member else str(path.absolute())
    layers = []
    try:
        for name, _ in pyogrio.list_layers(source):
            about, _, shapes, columns = pyogrio.raw.read(source, layer=name, force_2d=True, **options)
            shapes = () if shapes is None else shapes
            rows = list(zip(*(column.tolist() for column in columns), strict=True)) or [()] * len(shapes)
            layers.append(_Layer(name, about["crs"], list(about["fields"]), rows, shapes))
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, UnicodeDecodeError) as error:
        raise InputError(f"{path} can't be read: {error}") from None
    return layers


def _from_workbook(path: Path) -> list[TowerTable]:
    sheets = [sheet for sheet in _layers(path, HEADERS="DISABLE", FIELD_TYPES="STRING") if sheet.rows]
    tops = [[[_text(cell) for cell in row] for row in sheet.rows[:_MOST_TITLE_ROWS]] for sheet in sheets]
    pairs = list(zip(sheets, tops, strict=True))
    listing, tables = [pair for pair in pairs if any(map(has_position_columns, pair[1]))] or pairs[:1], []
    for sheet, top in listing:
        with error_context(path):
            start = _header_among(top)
        rows = {f"sheet {sheet.name}, row {number}": row for number, row in enumerate(sheet.rows[start:], start + 1)}
        tables.append(_under_header(rows, sheet.name if len(listing) > 1 else ""))
    return tables


def _from_layers(path: Path, layers: Sequence[_Layer]) -> list[TowerTable]:
    with_points = [layer for layer in layers if any(map(_point, layer.shapes))]
    chosen = [layer for layer in with_points if names_towers(layer.name)] or with_points
    if len(with_points) > 1:
        log.info(f"{path}: towers are read from the layers {', '.join(layer.name for layer in chosen)}")
    tables = []
    for layer in chosen:
        features = {
            f"feature {number}": (dict(zip(layer.headings, row, strict=True)), _point(shape))
            for number, (row, shape) in enumerate(zip(layer.rows, layer.shapes, strict=True), 1)
            if shape is None or _point(shape)
        }
        tables.append(_from_features(features, layer.crs, layer.name if len(chosen) > 1 else ""))
    return tables


def _point(shape: bytes | None) -> tuple[float, ...] | None:
    """From well-known binary: a point, or the first of several."""
    start = {b"\1\1\0\0\0": 5, b"\1\4\0\0\0": 14}.get((shape or b"")[:5])
    return struct.unpack_from("<2d", shape, start) if shape and start and len(shape) >= start + 16 else None
