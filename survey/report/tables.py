"""The work list as rows, which the CSV and GIS files share."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...utils.boxes import NO_STRING
from ...utils.earth import metres_between
from ...utils.sheets import sheet
from ..records import Record, RunPlan
from ..worklist.assembly import WorkList
from ..worklist.edits import REJECTED
from ..worklist.finding import Finding
from ..worklist.sites import Site
from .marks import close_up_name
from .wording import ENGLISH

Row = Mapping[str, Any]
_CAMERA = ["latitude", "longitude", "altitude", "height", "heading", "time"]
_VIEW = ["pitch", "focal_length"]
_SITE = ["tower", "tower_name", "line", "site"]
_STRINGS = ["strings_read", "strings_unread", "strings_listed"]
_DOUBT = ["tower_distance", "other_tower"]
_CORNERS = ["x1", "y1", "x2", "y2"]
FINDING_COLUMNS = [
    *["id", *_SITE, "class", "severity", "confidence", "review", "comment", "missing_on_string", "sightings"],
    *["file", "frame", "second", *_CORNERS, *_CAMERA, "tower_latitude", "tower_longitude", "crop", "joined", "label"],
    *["reviewers", "disc", "discs", "missing_on_chain", "location", "side", "level", "towards"],
    *[
        "damage_latitude",
        "damage_longitude",
        "position_kind",
        "position_error",
        *_DOUBT,
        "maybe_same_as",
        "contradicted_by",
    ],
]
_PHOTO_COLUMNS = ["file", "status", "finds", "findings", "frame", "second", *_CAMERA, *_SITE, "note", *_VIEW, *_DOUBT]
_TOWER_COLUMNS = [
    *_SITE,
    "status",
    "findings",
    "photos",
    "photos_to_retake",
    "latitude",
    "longitude",
    "reason",
    *_STRINGS,
]


def finding_row(work: WorkList, finding: Finding) -> dict[str, Any]:
    record, site, group = work.records[finding.record], finding.site, [finding, *finding.joined]
    tower = site.position if site.kind == "tower" and site.position else (None, None)
    (position, error), confidence = damage_position(work, finding), finding.joint_confidence
    layout, mounting = work.inventory.mounting_of(finding.placed.spot if finding.placed else None) or (None, None)
    row = {
        **_about(work, finding.record, site, finding.other_site, position),
        **dict(zip(_CORNERS, (round(value, 1) for value in finding.box), strict=True)),
        "id": finding.id,
        "class": finding.class_name,
        "label": finding.info.title,
        "severity": finding.severity,
        "confidence": confidence and round(confidence, 4),
        "review": finding.review,
        "comment": finding.comment(work.review),
        "reviewers": "; ".join(
            dict.fromkeys(f"{edit.author}: {edit.value}" for edit in finding.opinions(work.review, "decision"))
        ),
        "missing_on_string": max(each.missing_on_string for each in group) or None,
        "sightings": sum(len(each.sightings) or 1 for each in group),
        "tower_latitude": tower[0],
        "tower_longitude": tower[1],
        "crop": close_up_name(record, finding),
        "joined": " ".join(each.id for each in finding.joined),
        **dict(zip(("disc", "discs"), finding.numbering, strict=True)),
        "missing_on_chain": max(each.missing_on_chain for each in group) or None,
        "location": ENGLISH.mounting(layout, mounting) if layout and mounting else "",
        "side": mounting.side if mounting else "",
        "level": (mounting.level or None) if mounting else None,
        "towards": mounting.towards if mounting else "",
        **dict(zip(("damage_latitude", "damage_longitude"), position or (None, None), strict=True)),
        "position_kind": "damage" if position else "camera" if record.capture.position else "",
        "position_error": error,
        "maybe_same_as": finding.maybe_same_as.id if finding.maybe_same_as else "",
        "contradicted_by": None if finding.joined else finding.contradictions or None,
    }
    return {column: row[column] for column in FINDING_COLUMNS}


def damage_position(work: WorkList, finding: Finding) -> tuple[tuple[float, float] | None, int | None]:
    """With the metres within which it is, about 19 times in 20."""
    if not (finding.placed and (spot := finding.placed.spot)):
        return None, None
    return work.inventory.position_of(spot), math.ceil(work.inventory.strings.error[spot.string])


def write_tables(folder: Path, work: WorkList, findings: Iterable[Row], towers: Iterable[Row]) -> None:
    write_table(folder / "findings.csv", FINDING_COLUMNS, findings)
    write_table(folder / "photos.csv", _PHOTO_COLUMNS, _photo_rows(work))
    write_table(folder / "tower_status.csv", _TOWER_COLUMNS, towers)
    if work.plan.options["save_csv"]:
        columns = ["file", "class", "confidence", *_CORNERS, "string", "frame"]
        rows = (row for record in work.records for row in prediction_rows(record, work.plan))
        write_table(folder / "predictions.csv", columns, rows)


def prediction_rows(record: Record, plan: RunPlan) -> Iterator[dict[str, Any]]:
    """`string` numbers a photo's strings from 1."""
    for each in record.detections:
        if each.class_id in plan.kept_classes:
            yield {
                "file": record.file,
                "frame": record.frame,
                "class": plan.names[each.class_id],
                "confidence": round(each.confidence, 4),
                **dict(zip(_CORNERS, (round(value, 1) for value in each.box), strict=True)),
                "string": None if each.string_id == NO_STRING else each.string_id + 1,
            }


def _about(
    work: WorkList, number: int, site: Site, rival: Site | None, damage: tuple[float, float] | None = None
) -> dict[str, Any]:
    record = work.records[number]
    position = damage or record.capture.position
    return {
        "file": record.file,
        "frame": record.frame,
        "second": record.second,
        **{key: getattr(record.capture, key) for key in (*_CAMERA, *_VIEW)},
        **site_columns(site),
        "tower_distance": round(metres_between(position, site.position), 1)
        if position and site.position and site.kind == "tower"
        else None,
        "other_tower": rival.id if rival else "",
    }


def site_columns(site: Site) -> dict[str, str]:
    tower, unlisted = (site.id if site.kind == kind else "" for kind in ("tower", "site"))
    return {"tower": tower, "tower_name": site.name, "line": site.line, "site": unlisted}


def _photo_rows(work: WorkList) -> Iterator[dict[str, Any]]:
    kept = (finding for finding in work.findings if finding.review != REJECTED)
    counts = Counter(number for finding in kept for number, _ in finding.views(work.records))
    for number, record in enumerate(work.records):
        was_seen, detections = (
            all(record.size),
            sum(each.class_id in work.plan.kept_classes for each in record.detections),
        )
        site, rival = work.site_of[number], work.inventory.photo_rivals.get(number)
        yield {
            **_about(work, number, site, rival if site is work.inventory.photo_sites[number] else None),
            "status": record.status,
            "finds": detections if was_seen else None,
            "findings": counts[number] if was_seen else None,
            "note": record.note,
        }


def tower_rows(work: WorkList) -> Iterator[dict[str, Any]]:
    counts = work.findings_at
    for site in work.sites:
        # The row for "no position" is there so that the findings add up.
        if site.kind != "unknown" or counts[site]:
            retakes = sum(work.records[number].status.needs_another_flight for number in site.records + site.doubts)
            latitude, longitude = (round(part, 8) for part in site.position) if site.position else (None, None)
            verdict, coverage = work.verdict(site), work.coverage.get(site)
            yield {
                **site_columns(site),
                "site": "" if site.kind == "tower" else site.id,
                "status": verdict.status.value,
                "reason": ENGLISH.reason(verdict),
                "strings_read": coverage.read if coverage else None,
                "strings_unread": coverage.unread if coverage else None,
                "strings_listed": site.listed_strings,
                "findings": counts[site],
                "photos": len(site.records),
                "photos_to_retake": retakes,
                "latitude": latitude,
                "longitude": longitude,
            }


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    with sheet(path, columns) as add:
        for row in rows:
            add(row[column] for column in columns)
