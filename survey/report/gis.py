"""The findings that stand and the towers, as GeoJSON (RFC 7946), KML and KMZ."""

import html
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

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
    write_atomic(path, _document(*map(_finding, findings)))


def write_kmz(path: Path, findings: Sequence[Row], towers: Sequence[Row], run: Path) -> None:
    """Both layers, with the close-ups from the `run` folder inside."""
    pictures = {row["crop"] for row in findings if row["crop"] and (run / row["crop"]).is_file()}
    document = _document(
        *(_style(status.replace(" ", "-"), colour) for status, colour in _STATUS_COLOURS.items()),
        _folder("findings", (_finding(row, row["crop"] in pictures) for row in findings)),
        _folder("towers", map(_tower, towers)),
    )
    with zipfile.ZipFile(path, "w") as archive:
        # A ZipInfo has a fixed date, so a rebuild gives the same bytes.
        archive.writestr(zipfile.ZipInfo("doc.kml"), document, zipfile.ZIP_DEFLATED, 1)
        for name in sorted(pictures):
            archive.writestr(zipfile.ZipInfo(name), (run / name).read_bytes())


def _point(row: Row) -> list[float] | None:
    prefix = "damage_" if row.get("position_kind") == "damage" else ""
    return None if row[f"{prefix}latitude"] is None else [row[f"{prefix}longitude"], row[f"{prefix}latitude"]]


def _document(*parts: str) -> bytes:
    """As text, since ElementTree's serialiser is slow."""
    lines = [
        '<?xml version="1.0" encoding="utf-8"?>',
        '<kml xmlns="http://www.opengis.net/kml/2.2"><Document><name>findings</name>',
        "<description>A finding's position_kind says whether its point is the damage's or the camera's.</description>",
        *(_style(severity, colour) for severity, colour in _COLOURS.items()),
        *parts,
        "</Document></kml>",
    ]
    return "\n".join(lines).encode()


def _style(name: str, colour: str) -> str:
    return f'<Style id="{name}"><IconStyle><color>{colour}</color></IconStyle></Style>'


def _folder(name: str, placemarks: Iterable[str]) -> str:
    return "\n".join([f"<Folder><name>{name}</name>", *placemarks, "</Folder>"])


def _described(row: Row, keys: Sequence[str]) -> str:
    """Viewers read a description as HTML, and without one they make their own from the data, unescaped."""
    return "<br>".join(html.escape(f"{key}: {row[key]}") for key in keys if row[key])


def _finding(row: Row, has_picture: bool = False) -> str:
    picture = f'<img src="{html.escape(row["crop"])}" width="360"><br>' if has_picture else ""
    name = f"{row['tower'] or row['site']} {row['label']}".strip()
    content = _placemark_content(row, name, picture + _described(row, _DESCRIBED), row["severity"])
    return f'<Placemark id="{_escaped(row["id"])}">{content}</Placemark>'


def _tower(row: Row) -> str:
    described, style = _described(row, ("status", "reason", "tower_name", "line")), row["status"].replace(" ", "-")
    return f"<Placemark>{_placemark_content(row, row['tower'] or row['site'], described, style)}</Placemark>"


def _placemark_content(row: Row, name: str, description: str, style: str) -> str:
    known = ((key, value) for key, value in row.items() if value not in (None, ""))
    data = "".join(f'<Data name="{key}"><value>{_escaped(value)}</value></Data>' for key, value in known)
    point = _point(row)
    return (
        f"<name>{_escaped(name)}</name><description>{_escaped(description)}</description>"
        f"<styleUrl>#{_escaped(style)}</styleUrl><ExtendedData>{data}</ExtendedData>"
        + (f"<Point><coordinates>{point[0]:.8f},{point[1]:.8f}</coordinates></Point>" if point else "")
    )


def _escaped(value: object) -> str:
    return html.escape(printable(str(value)))
