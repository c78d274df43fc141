"""The findings that stand, as GeoJSON (RFC 7946) and KML. A point is where the camera was."""

import html
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ...utils.files import write_atomic, write_json

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
# KML's order is alpha, blue, green, red.
_COLOURS = {"critical": "ff3c14a0", "high": "ff2828dc", "medium": "ff148ce6", "low": "ff32c8dc"}


def write_geojson(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    def feature(row: Mapping[str, Any]) -> dict[str, Any]:
        point = (
            None if row["latitude"] is None else {"type": "Point", "coordinates": [row["longitude"], row["latitude"]]}
        )
        properties = {key: _printable(value) if isinstance(value, str) else value for key, value in row.items()}
        return {"type": "Feature", "id": row["id"], "geometry": point, "properties": properties}

    write_json(path, {"type": "FeatureCollection", "features": [feature(row) for row in rows]}, indent=None)


def write_kml(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    _add(document, "name", "findings")
    _add(document, "description", "Each point is the camera's position, not the damage's.")
    for severity, colour in _COLOURS.items():
        _add(SubElement(SubElement(document, "Style", id=severity), "IconStyle"), "color", colour)
    for row in rows:
        mark = SubElement(document, "Placemark", id=_printable(row["id"]))
        _add(mark, "name", f"{row['tower'] or row['site']} {row['label']}".strip())
        # Viewers read a description as HTML, and without one they make their own from the data, unescaped.
        lines = (
            f"{key}: {row[key]}" for key in ("label", "severity", "review", "comment", "tower_name", "file") if row[key]
        )
        _add(mark, "description", "<br>".join(map(html.escape, lines)))
        _add(mark, "styleUrl", f"#{row['severity']}")
        details = SubElement(mark, "ExtendedData")
        for key, value in row.items():
            if value not in (None, ""):
                _add(SubElement(details, "Data", name=key), "value", value)
        if row["latitude"] is not None:
            _add(SubElement(mark, "Point"), "coordinates", f"{row['longitude']:.8f},{row['latitude']:.8f}")
    indent(root)
    write_atomic(path, tostring(root, "utf-8", xml_declaration=True))


def _add(parent: Element, tag: str, text: object) -> None:
    SubElement(parent, tag).text = _printable(str(text))


def _printable(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
