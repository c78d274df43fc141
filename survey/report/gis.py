"""The findings that stand and the towers, as GeoJSON (RFC 7946), KML and KMZ."""

import html
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ...utils.files import write_atomic, write_json
from ...utils.names import printable

Row = Mapping[str, Any]
# KML's order is alpha, blue, green, red.
_COLOURS = {"critical": "ff3c14a0", "high": "ff2828dc", "medium": "ff148ce6", "low": "ff32c8dc"}
_STATUS_COLOURS = {
    "damage found": "ff202bd0",
    "no damage found": "ff4d8022",
    "fly again": "ff048ed9",
    "not inspected": "ffb1a59a",
}
_DESCRIBED = (
    "label",
    "severity",
    "location",
    "disc",
    "discs",
    "position_kind",
    "review",
    "comment",
    "tower_name",
    "file",
)


def write_geojson(path: Path, rows: Sequence[Row]) -> None:
    def feature(row: Row) -> dict[str, Any]:
        point = _point(row)
        properties = {key: printable(value) if isinstance(value, str) else value for key, value in row.items()}
        named = {"id": row["id"]} if "id" in row else {}
        return {
            "type": "Feature",
            **named,
            "geometry": point and {"type": "Point", "coordinates": point},
            "properties": properties,
        }

    write_json(path, {"type": "FeatureCollection", "features": [feature(row) for row in rows]}, indent=None)


def write_kml(path: Path, findings: Sequence[Row]) -> None:
    root, document = _document()
    for row in findings:
        _add_finding(document, row)
    write_atomic(path, _text_of(root))


def write_kmz(path: Path, findings: Sequence[Row], towers: Sequence[Row], run: Path) -> None:
    """Both layers, with the close-ups from the `run` folder inside."""
    root, document = _document()
    for status, colour in _STATUS_COLOURS.items():
        _add_style(document, status.replace(" ", "-"), colour)
    pictures = {row["crop"] for row in findings if row["crop"] and (run / row["crop"]).is_file()}
    layers = {name: SubElement(document, "Folder") for name in ("findings", "towers")}
    for name, layer in layers.items():
        _add(layer, "name", name)
    for row in findings:
        _add_finding(layers["findings"], row, row["crop"] in pictures)
    for row in towers:
        described = _described(row, ("status", "reason", "tower_name", "line"))
        _add_placemark(layers["towers"], row, row["tower"] or row["site"], described, row["status"].replace(" ", "-"))
    with zipfile.ZipFile(path, "w") as archive:
        # A ZipInfo has a fixed date, so a rebuild gives the same bytes.
        archive.writestr(zipfile.ZipInfo("doc.kml"), _text_of(root), zipfile.ZIP_DEFLATED, 1)
        for name in sorted(pictures):
            archive.writestr(zipfile.ZipInfo(name), (run / name).read_bytes())


def _point(row: Row) -> list[float] | None:
    prefix = "damage_" if row.get("position_kind") == "damage" else ""
    return None if row[f"{prefix}latitude"] is None else [row[f"{prefix}longitude"], row[f"{prefix}latitude"]]


def _document() -> tuple[Element, Element]:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    _add(document, "name", "findings")
    _add(document, "description", "A finding's position_kind says whether its point is the damage's or the camera's.")
    for severity, colour in _COLOURS.items():
        _add_style(document, severity, colour)
    return root, document


def _add_style(document: Element, name: str, colour: str) -> None:
    _add(SubElement(SubElement(document, "Style", id=name), "IconStyle"), "color", colour)


def _described(row: Row, keys: Sequence[str]) -> str:
    """Viewers read a description as HTML, and without one they make their own from the data, unescaped."""
    return "<br>".join(html.escape(f"{key}: {row[key]}") for key in keys if row[key])


def _add_finding(parent: Element, row: Row, has_picture: bool = False) -> None:
    picture = f'<img src="{html.escape(row["crop"])}" width="360"><br>' if has_picture else ""
    name = f"{row['tower'] or row['site']} {row['label']}".strip()
    _add_placemark(parent, row, name, picture + _described(row, _DESCRIBED), row["severity"]).set(
        "id", printable(row["id"])
    )


def _add_placemark(parent: Element, row: Row, name: str, description: str, style: str) -> Element:
    mark = SubElement(parent, "Placemark")
    for tag, text in (("name", name), ("description", description), ("styleUrl", f"#{style}")):
        _add(mark, tag, text)
    details = SubElement(mark, "ExtendedData")
    for key, value in row.items():
        if value not in (None, ""):
            _add(SubElement(details, "Data", name=key), "value", value)
    if point := _point(row):
        _add(SubElement(mark, "Point"), "coordinates", f"{point[0]:.8f},{point[1]:.8f}")
    return mark


def _add(parent: Element, tag: str, text: object) -> None:
    SubElement(parent, tag).text = printable(str(text))


def _text_of(root: Element) -> bytes:
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True))
