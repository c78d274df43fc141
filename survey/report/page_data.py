"""What the page's scripts are given: the run as the model left it, the review's edits, and the rules that are data."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ...data.classes import Classes, DamageKind, Role, can_judge
from ...data.migrations import REVIEW_1_KEYS, REVIEW_1_KINDS
from ...inspection.columns import DISCS, LEGIBILITY
from ..flight.crops import FULL_SIZE, REPORT_FILES, image_name
from ..records import Detection, Record, Status
from ..worklist.assembly import WorkList
from ..worklist.changes import Change
from ..worklist.corrections import sign_off_keys, tower_keys
from ..worklist.coverage import FEWEST_STRINGS
from ..worklist.edits import CHOICES, EDIT_RULES, Edit
from ..worklist.finding import CONTRADICTED, MOST_CONTRADICTIONS, OUTVOTED_BY, WEAK_CONFIDENCE, Finding
from ..worklist.review import FORMAT_VERSION, MAX_REVIEW_BYTES, Review, as_entries, earliest_review
from ..worklist.sites import Site
from ..worklist.verdict import ILLEGIBLE, PRECEDENCE
from .comparison import Comparison
from .wording import Wording, dotted


def page_data(folder: Path, work: WorkList, comparison: Comparison | None) -> dict[str, Any]:
    plan, words, inventory = work.plan, Wording(work.settings.language), work.inventory
    keys, signed_as = (
        {site: key for key, site in tower_keys(work.sites).items()},
        sign_off_keys(list(work.corrections.before)),
    )
    before, strings = work.corrections.before, defaultdict(list)
    indices = {site: index for index, site in enumerate(before)}
    for row in _string_rows(work, indices):
        strings[row[0]].append(row[1:])
    return {
        "id": plan.flight,
        "run": plan.id,
        "images": REPORT_FILES,
        "canClear": can_judge(plan.classes) and not plan.options["classes"],
        "classes": [
            {"name": each.name, "title": words.label(each), "severity": each.severity}
            | {"isMissing": each.kind == DamageKind.MISSING}
            for each in plan.classes
            if each.is_finding
        ],
        "sites": [
            {
                "kind": site.kind,
                "key": keys.get(site, site.id),
                "id": site.id,
                "title": words.site(site, has_towers=bool(keys)),
                "line": site.line,
                "position": site.position,
                "doubts": before[site].doubts,
                "verdict": {"status": (verdict := work.verdict(site, 0)).status, "reason": words.reason(verdict)},
                "signKey": signed_as.get(site),
                "listedStrings": site.listed_strings,
                "diagram": _diagram(work, site, words),
            }
            for site in before
        ],
        "photos": [
            _photo(folder, record, indices[inventory.photo_sites[number]], plan.classes, strings.get(number))
            | ({"rival": indices[inventory.photo_rivals[number]]} if number in inventory.photo_rivals else {})
            for number, record in enumerate(work.records)
        ],
        "findings": [_finding(finding, work, indices) for finding in work.findings if finding.sightings],
        "changes": comparison and [_change(work, comparison, each, indices, words) for each in comparison.changes],
        "since": comparison and words.period(comparison.earlier),
        "hasReader": inventory.has_reader,
        "edits": as_entries(work.review.edits),
        "rules": _rules(work),
    }


def _diagram(work: WorkList, site: Site, words: Wording) -> dict[str, Any] | None:
    if not (drawn := work.inventory.layout_at(site)):
        return None
    strings = {key: [each.number, words.mounting(drawn[0], each), *each.ends] for key, each in drawn[1].items()}
    return words.diagram(drawn[0]) | {"strings": strings}


def _change(
    work: WorkList, comparison: Comparison, change: Change, sites: Mapping[Site, int], words: Wording
) -> dict[str, Any]:
    row, (run, finding) = (
        comparison.row(work, change),
        (work, change.now) if change.now else (comparison.earlier, change.before),
    )
    assert finding
    return {key: row[key] for key in ("change", "crop", "earlier_crop", "file", "earlier_file")} | {
        "site": sites.get(change.site),
        "siteTitle": words.site(change.site, bool(work.settings.towers)),
        "title": dotted(words.label(finding.info), words.disc(finding)),
        "location": words.location(run, finding),
    }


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
        "illegible": ILLEGIBLE,
        "fewestStrings": FEWEST_STRINGS,
        "severities": work.settings.severities,
        "contradicted": [CONTRADICTED, MOST_CONTRADICTIONS],
        "outvotedBy": OUTVOTED_BY,
        "weakConfidence": WEAK_CONFIDENCE,
        "retakes": [status for status in Status if status.needs_another_flight],
    }


def _photo(folder: Path, record: Record, site: int, classes: Classes, strings: list[Any] | None) -> dict[str, Any]:
    roles = [(each, classes[each.class_id]) for each in record.detections]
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
        "stringRows": strings,
        "others": [[info.title, _whole(each)] for each, info in roles if info.role == Role.OTHER] or None,
    }
    return {key: value for key, value in facts.items() if value is not None}


def _whole(detection: Detection) -> list[int]:
    return [round(value) for value in detection.box]


def _string_rows(work: WorkList, sites: Mapping[Site, int]) -> Iterator[list[Any]]:
    """A record's number, and then a row that `stringsOf` names: keys for 100,000 strings would double the page."""
    inventory, seen = work.inventory, work.inventory.seen
    best, sizes = (
        set(inventory.strings.best_view.tolist()),
        np.nan_to_num(seen.disc_pixels).round().astype(int).tolist(),
    )
    for row, (view, site, rival, index) in enumerate(
        zip(inventory.views, inventory.string_sites, inventory.string_rivals, seen.index.tolist(), strict=True)
    ):
        string = work.records[view.record].detections[index]
        flags = view.ends + 4 * view.is_certain + 8 * view.is_doubtful + 16 * (row in best)
        read = (string.data.get(LEGIBILITY), string.data.get(DISCS), sizes[row] or None) if string.data else ()
        shown = _whole(string), string.window, round(string.confidence, 2)
        yield [
            view.record,
            index,
            string.string_id,
            *shown,
            sites[site],
            rival and sites[rival],
            view.string,
            flags,
            *read,
        ]


def _finding(finding: Finding, work: WorkList, sites: Mapping[Site, int]) -> dict[str, Any]:
    detection = work.records[finding.record].detections[finding.detection or 0]
    known = {
        "disc": finding.disc,
        "discs": finding.discs,
        "chain": finding.chain,
        "chainDiscs": finding.chain_discs,
        "spot": finding.spot and [finding.spot.string, round(finding.spot.along, 2)],
        "matched": finding.matched != finding.id and finding.matched,
        "suggested": finding.suggested and finding.suggested.id,
        "contradictions": finding.contradictions,
    }
    return {
        "home": sites[finding.home],
        **({"rival": sites[finding.rival]} if finding.rival else {}),
        "id": finding.id,
        "photo": finding.record,
        "box": _whole(detection),
        "detectedAs": finding.detected_as,
        "confidence": detection.confidence,
        "seen": finding.strings(work.records),
        "index": finding.detection,
        "window": detection.window,
        **{key: value for key, value in known.items() if value},
    }
