"""`report.html`: one page with its data, style and scripts inside, which needs only its folder of images."""

from pathlib import Path
from typing import Any

import jinja2

from ...utils.files import write_atomic
from ..flight.crops import REPORT_FILES
from ..records import Record, string_id
from ..worklist.assembly import WorkList, damage_names
from ..worklist.findings import Finding, usual_severity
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
    strings_id = string_id(work.plan.names)
    return {
        "run": work.plan.id,
        "reviewVersion": FORMAT_VERSION,
        "pictures": REPORT_FILES,
        "severities": SEVERITIES,
        "classes": [[name, usual_severity(name)] for name in damage_names(work.plan.names)],
        "places": [
            {"kind": each.kind, "id": each.id, "title": each.title, "line": each.line, "position": each.position}
            for each in work.sites
        ],
        "photos": [_photo(record, numbers[work.site_of[n]], strings_id) for n, record in enumerate(work.records)],
        "findings": [_finding(finding, work.records[finding.record]) for finding in work.findings if finding.sightings],
        "review": as_entries(work.review),
    }


def _photo(record: Record, site: int, strings_id: int) -> dict[str, Any]:
    crops = enumerate(zip(record.finds, record.windows, strict=False))
    facts = {
        "file": record.file,
        "frame": record.frame,
        "second": record.second,
        "status": record.status,
        "retake": record.status.needs_another_flight or None,
        "note": record.note or None,
        "place": site,
        "size": record.size,
        "stem": record.pictures or None,
        "position": record.capture.position,
        "time": record.capture.time,
        "height": record.capture.height,
        "heading": record.capture.heading,
        "strings": [[detection, *window] for detection, (row, window) in crops if window and row[4] == strings_id],
    }
    return {key: value for key, value in facts.items() if value is not None}


def _finding(finding: Finding, record: Record) -> dict[str, Any]:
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
        "crop": [finding.detection, *(record.windows[finding.detection or 0] or ())] if record.windows else None,
    }
