"""`report.html`: one page with its data, style and scripts inside, which needs only its folder of images."""

from pathlib import Path
from typing import Any

import jinja2

from ...data.classes import Classes, Role
from ...utils.files import write_atomic
from ..flight.crops import REPORT_FILES
from ..records import Record
from ..worklist.assembly import WorkList
from ..worklist.findings import Finding
from ..worklist.review import FORMAT_VERSION, SEVERITIES, as_entries

PAGE = "report.html"


def write_page(folder: Path, work: WorkList) -> None:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("page"))
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    days = sorted({record.capture.time[:10] for record in work.records if record.capture.time})
    page = environment.get_template(PAGE).render(
        title=Path(work.plan.base).name or work.plan.files[0],
        days=" to ".join(dict.fromkeys(days[:1] + days[-1:])),
        options=work.plan.options,
        weights=Path(work.plan.options["weights"]).stem,
        flight=_flight(work),
    )
    write_atomic(folder / PAGE, page.encode(errors="replace"))


def _flight(work: WorkList) -> dict[str, Any]:
    numbers = {site: number for number, site in enumerate(work.sites)}
    classes = work.plan.classes
    return {
        "run": work.plan.id,
        "reviewVersion": FORMAT_VERSION,
        "pictures": REPORT_FILES,
        "severities": SEVERITIES,
        "classes": [[each.name, each.severity] for each in classes if each.is_finding],
        "titles": {each.name: each.title for each in classes},
        "places": [
            {
                "kind": each.kind,
                "id": each.id,
                "title": each.title,
                "line": each.line,
                "position": each.position,
                "withoutFindings": work.verdict(each, 0).status,
            }
            for each in work.sites
        ],
        "photos": [_photo(record, numbers[work.site_of[n]], classes) for n, record in enumerate(work.records)],
        "findings": [_finding(finding, work.records[finding.record]) for finding in work.findings if finding.sightings],
        "review": as_entries(work.review),
    }


def _photo(record: Record, site: int, classes: Classes) -> dict[str, Any]:
    facts = {
        "file": record.file,
        "frame": record.frame,
        "second": record.second,
        "status": record.status,
        "retake": record.status.needs_another_flight or None,
        "note": record.note or None,
        "place": site,
        "size": record.size,
        "stem": record.image_stem or None,
        "position": record.capture.position,
        "time": record.capture.time,
        "height": record.capture.height,
        "heading": record.capture.heading,
        "strings": [
            [index, *each.window]
            for index, each in enumerate(record.detections)
            if each.window and classes[each.class_id].role == Role.STRING
        ],
    }
    return {key: value for key, value in facts.items() if value is not None}


def _finding(finding: Finding, record: Record) -> dict[str, Any]:
    window = record.detections[finding.detection or 0].window
    return {
        "id": finding.id,
        "photo": finding.record,
        "box": [round(value) for value in finding.box],
        "foundAs": finding.detected_as,
        "confidence": round(finding.confidence or 0, 3),
        "frames": len(finding.sightings),
        "builtAs": finding.class_name,
        "suggested": finding.suggested_severity,
        "missing": finding.missing_on_string,
        "crop": [finding.detection, *window] if window else None,
    }
