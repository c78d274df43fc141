"""The work list as rows, which the CSV and GIS files share."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...utils.boxes import NO_STRING
from ...utils.sheets import sheet
from ..records import Record, RunPlan
from ..worklist.assembly import WorkList
from ..worklist.edits import REJECTED
from ..worklist.findings import Finding
from ..worklist.sites import Site
from .marks import close_up_name

_CAMERA = ["latitude", "longitude", "altitude", "height", "heading", "time"]
_VIEW = ["pitch", "focal_length"]
_SITE = ["tower", "tower_name", "line", "site"]
_CORNERS = ["x1", "y1", "x2", "y2"]
FINDING_COLUMNS = [
    *["id", *_SITE, "class", "severity", "confidence", "review", "comment", "missing_on_string", "sightings"],
    *["file", "frame", "second", *_CORNERS, *_CAMERA, "tower_latitude", "tower_longitude", "crop", "joined", "label"],
    "reviewers",
]
_PHOTO_COLUMNS = ["file", "status", "finds", "findings", "frame", "second", *_CAMERA, *_SITE, "note", *_VIEW]
_TOWER_COLUMNS = [*_SITE, "status", "findings", "photos", "photos_to_retake", "latitude", "longitude", "reason"]


def finding_row(work: WorkList, finding: Finding) -> dict[str, Any]:
    record, site, group = work.records[finding.record], work.site_of[finding.record], [finding, *finding.joined]
    tower = site.position if site.kind == "tower" and site.position else (None, None)
    row = {
        **_about(work, finding.record),
        **dict(zip(_CORNERS, (round(value, 1) for value in finding.box), strict=True)),
        "id": finding.id,
        "class": finding.class_name,
        "label": finding.info.title,
        "severity": finding.severity,
        "confidence": finding.confidence and round(finding.confidence, 4),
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
    }
    return {column: row[column] for column in FINDING_COLUMNS}


def write_tables(folder: Path, work: WorkList) -> None:
    findings = (finding_row(work, finding) for finding in work.findings if not finding.joined_to)
    _write(folder / "findings.csv", FINDING_COLUMNS, findings)
    _write(folder / "photos.csv", _PHOTO_COLUMNS, _photo_rows(work))
    _write(folder / "tower_status.csv", _TOWER_COLUMNS, _tower_rows(work))
    if work.plan.options["save_csv"]:
        columns = ["file", "class", "confidence", *_CORNERS, "string", "frame"]
        rows = (row for record in work.records for row in prediction_rows(record, work.plan))
        _write(folder / "predictions.csv", columns, rows)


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


def _about(work: WorkList, number: int) -> dict[str, Any]:
    record = work.records[number]
    return {
        "file": record.file,
        "frame": record.frame,
        "second": record.second,
        **{key: getattr(record.capture, key) for key in (*_CAMERA, *_VIEW)},
        **_named(work.site_of[number]),
    }


def _named(site: Site) -> dict[str, str]:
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
        yield {
            **_about(work, number),
            "status": record.status,
            "finds": detections if was_seen else None,
            "findings": counts[number] if was_seen else None,
            "note": record.note,
        }


def _tower_rows(work: WorkList) -> Iterator[dict[str, Any]]:
    counts = Counter(work.site_of[finding.record] for finding in work.open_findings)
    for site in work.sites:
        # The row for "no position" is there so that the findings add up.
        if site.kind != "unknown" or counts[site]:
            retakes = sum(work.records[number].status.needs_another_flight for number in site.records + site.doubts)
            latitude, longitude = (round(part, 8) for part in site.position) if site.position else (None, None)
            yield {
                **_named(site),
                "site": "" if site.kind == "tower" else site.id,
                **work.verdict(site)._asdict(),
                "findings": counts[site],
                "photos": len(site.records),
                "photos_to_retake": retakes,
                "latitude": latitude,
                "longitude": longitude,
            }


def _write(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    with sheet(path, columns) as add:
        for row in rows:
            add(row[column] for column in columns)
