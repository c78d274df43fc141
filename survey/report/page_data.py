"""What the page's scripts are given: the run as the model left it, the review's edits, and the rules that are data."""

import re
from pathlib import Path
from typing import Any

import msgspec

from ...data.classes import Classes, DamageKind, Role, can_judge
from ...data.migrations import REVIEW_1_KEYS, REVIEW_1_KINDS
from ...inspection.columns import AXIS, DISC, DISCS, LEGIBILITY
from ..flight.crops import FULL_SIZE, REPORT_FILES, image_name
from ..records import Detection, Record, Status
from ..worklist.assembly import WorkList
from ..worklist.corrections import tower_keys
from ..worklist.edits import CHOICES, EDIT_RULES, Edit
from ..worklist.findings import Finding
from ..worklist.review import FORMAT_VERSION, MAX_REVIEW_BYTES, Review, as_entries, earliest_review
from ..worklist.sites import Site
from ..worklist.verdict import PRECEDENCE
from .wording import words


def page_data(folder: Path, work: WorkList) -> dict[str, Any]:
    plan, keys = work.plan, {site: key for key, site in tower_keys(work.sites).items()}
    before = work.corrections.before
    home = {number: index for index, site in enumerate(before.values()) for number in site.records}
    return {
        "id": plan.flight,
        "run": plan.id,
        "images": REPORT_FILES,
        "canClear": can_judge(plan.classes) and not plan.options["classes"],
        "classes": [
            {"name": each.name, "title": each.title, "severity": each.severity}
            | {"isMissing": each.kind == DamageKind.MISSING}
            for each in plan.classes
            if each.is_finding
        ],
        "sites": [
            {
                "kind": site.kind,
                "key": keys.get(site, site.id),
                "id": site.id,
                "title": site_title(site, has_towers=bool(keys)),
                "line": site.line,
                "position": site.position,
                "doubts": before[site].doubts,
                "verdict": work.verdict(site, 0)._asdict(),
            }
            for site in before
        ],
        "photos": [_photo(folder, each, home[n], plan.classes) for n, each in enumerate(work.records)],
        "findings": [_finding(finding, work) for finding in work.findings if finding.sightings],
        "edits": as_entries(work.review.edits),
        "rules": _rules(work),
    }


def site_title(site: Site, has_towers: bool) -> str:
    if site.kind == "unknown":
        return words("site.unknown")
    if site.kind == "site":
        return words("site.unlisted" if has_towers else "site.site", number=site.id.split()[-1])
    if re.search(rf"(?<![0-9A-Za-z]){re.escape(site.id)}(?![0-9A-Za-z])", site.name):
        title = site.name
    else:
        title = f"{site.id} {site.name}".strip()
    return " · ".join(filter(None, [words("site.tower", id=title) if title[:1].isdigit() else title, site.line]))


def _rules(work: WorkList) -> dict[str, Any]:
    schemas = msgspec.json.schema_components([Review, Edit])[1]
    return {
        "edits": {kind: rule._asdict() for kind, rule in EDIT_RULES.items()},
        "choices": CHOICES,
        "schemas": {name: {key: each[key] for key in ("properties", "required")} for name, each in schemas.items()},
        "version": FORMAT_VERSION,
        "mostBytes": MAX_REVIEW_BYTES,
        "version1": {"kinds": REVIEW_1_KINDS, "keys": REVIEW_1_KEYS},
        "earliestReview": None if work.plan.digests else earliest_review(work.records),
        "unjudged": [status for status in Status if status.is_unjudged],
        "precedence": PRECEDENCE,
        "retakes": [status for status in Status if status.needs_another_flight],
    }


def _photo(folder: Path, record: Record, site: int, classes: Classes) -> dict[str, Any]:
    roles = [(index, each, classes[each.class_id]) for index, each in enumerate(record.detections)]
    facts = {
        "file": record.file,
        "frame": record.frame,
        "second": record.second,
        "status": record.status,
        "note": record.note or None,
        "home": site,
        "size": record.size,
        "stem": record.image_stem or None,
        "hasFullSize": (folder / image_name(record.image_stem, FULL_SIZE)).is_file() or None,
        "position": record.capture.position,
        "hasRoute": bool(record.route) or None,
        "time": record.capture.time,
        "height": record.capture.height,
        "heading": record.capture.heading,
        "stringRows": [_string(index, each) for index, each, info in roles if info.role == Role.STRING] or None,
        "others": [[info.title, _whole(each)] for _, each, info in roles if info.role == Role.OTHER] or None,
    }
    return {key: value for key, value in facts.items() if value is not None}


def _whole(detection: Detection) -> list[int]:
    return [round(value) for value in detection.box]


def _string(index: int, string: Detection) -> list[Any]:
    """A row, which `stringsOf` names: keys for 100,000 strings would double the page."""
    sizes = sorted(point[2] for point in string.data.get(AXIS, ()) if point[2])
    read = string.data.get(LEGIBILITY), string.data.get(DISCS), round(sizes[len(sizes) // 2]) if sizes else None
    row = [index, string.string_id, _whole(string), string.window, round(string.confidence, 2)]
    return [*row, *read] if string.data else row


def _finding(finding: Finding, work: WorkList) -> dict[str, Any]:
    detection = work.records[finding.record].detections[finding.detection or 0]
    return {
        "id": finding.id,
        "photo": finding.record,
        "box": _whole(detection),
        "detectedAs": finding.detected_as,
        "confidence": round(detection.confidence, 3),
        "seen": finding.strings(work.records),
        "index": finding.detection,
        "window": detection.window,
        **{name: detection.data[name] for name in (DISC, DISCS) if name in detection.data},
    }
