"""Bringing the stored files of earlier releases up to date as they are read. All of it works on plain data."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from ..utils.boxes import Detections
from ..utils.errors import InputError
from ..utils.files import error_context
from ..utils.validation import parse_mapping, parse_value
from .association import with_string_ids
from .classes import Classes, Role, default_classes

REVIEW_1_KINDS = {
    "decision": "decision",
    "class_name": "class",
    "severity": "severity",
    "comment": "comment",
    "same_as": "join",
}
"""The kind of edit that each key of a version 1 entry becomes."""
REVIEW_1_KEYS = (*REVIEW_1_KINDS, "at", "file", "frame", "box")


def migrate_model(description: dict[str, Any]) -> dict[str, Any]:
    """The header of a weights file, a resume file or an export. Version 1 has no card."""
    if description["format_version"] > 1:
        return description
    history = dict(description["history"])
    card = {
        "classes": msgspec.to_builtins(default_classes([str(name) for name in description["names"]])),
        "close_ups": bool(history.pop("close_ups", False)),
        "photo_side": history.pop("photo_side", None),
    }
    return description | {"history": history, "card": card}


def migrate_layers(description: dict[str, Any]) -> dict[str, Any]:
    """A network's YAML. Before version 3, a few rows built something other than they do now."""
    if description["format_version"] > 2:
        return description
    config = description["config"]
    return description | {
        "config": config | {part: list(map(_migrate_row, config[part])) for part in ("backbone", "head")}
    }


def _migrate_row(row: list[Any]) -> list[Any]:
    source, repeats, module, args = row
    if module == "CARAFE" and args and args[0] in range(1, 16, 2):
        compressed, k_enc, k_up, *rest = list(args) + [3, 5][len(args) - 1 :]
        args = [k_enc, k_up, compressed, *rest]
    elif (at := {"Conv": 6, "DWConv": 3}.get(module, len(args))) < len(args):
        # Whatever stood for the activation only switched it on or off.
        args = [*args[:at], bool(args[at]) and str(args[at]).lower() not in ("false", "none")]
    return [source, repeats, "SplitCSP" if module == "BottleneckCSP" else module, args]


def migrate_plan(plan: dict[str, Any]) -> dict[str, Any]:
    """A run's plan. Version 1 has names alone, and whatever was no string was a finding that may have a review."""
    if "names" not in plan:
        return plan
    classes = [
        replace(each, role=Role.STANDALONE) if each.role == Role.OTHER else each
        for each in default_classes(plan["names"])
    ]
    is_filtered = bool(plan.get("options", {}).get("classes"))
    return plan | {"classes": msgspec.to_builtins(classes), "records_all_classes": not is_filtered}


def migrate_record(record: dict[str, Any], classes: Classes) -> dict[str, Any]:
    """The record of a photo or a frame. Version 1 has rows of x1, y1, x2, y2, class and confidence."""
    if "finds" not in record:
        return record
    rows = record["finds"]
    boxes = Detections.of([row[:4] for row in rows], [row[4] for row in rows], [row[5] for row in rows])
    columns = rows, with_string_ids(boxes, classes).string_id.tolist(), record["windows"] or [None] * len(rows)
    detections = [
        {"box": box, "class_id": class_id, "confidence": confidence, "string_id": string_id, "window": window}
        for (*box, class_id, confidence), string_id, window in zip(*columns, strict=True)
    ]
    return record | {"detections": detections, "image_stem": record["pictures"]}


def migrate_review(review: dict[str, Any], file_name: str) -> dict[str, Any]:
    """Version 1 has an entry for each finding, and no authors: the file's name and its last edit's time stand in."""
    if "findings" not in review or "edits" in review:
        return review
    if not isinstance(review["findings"], dict):
        raise InputError("'findings' must hold an entry for each finding's id")
    entries = {}
    for key, entry in review["findings"].items():
        with error_context(f"finding {key}"):
            given = {
                name: value for name, value in parse_mapping(entry, REVIEW_1_KEYS).items() if value not in (None, "")
            }
            given["at"] = int(parse_value("'at'", given.get("at", 0), Annotated[float, Meta(ge=0, le=2e14)]))
            entries[key.strip().lower()] = given
    last = max((entry["at"] for entry in entries.values()), default=0)
    author = f"{file_name} {datetime.fromtimestamp(last // 1000, UTC):%Y-%m-%d %H:%M:%S}" if last else file_name
    rejected = {key for key, entry in entries.items() if str(entry.get("decision")).strip().lower() == "rejected"}
    edits = []
    for key, entry in entries.items():
        shared = {"target": key, "author": author, "at": entry["at"]}
        if rejected & {key, str(entry.get("same_as")).strip().lower()}:
            entry.pop("same_as", None)  # it joined nothing, and now it would link the others
        if "box" in entry:
            photo = f"{entry.get('file', '')}#{entry['frame']}" if "frame" in entry else entry.get("file")
            edits.append(
                shared | {"kind": "mark", "value": entry.pop("class_name", ""), "photo": photo, "box": entry["box"]}
            )
        edits += [
            shared | {"kind": kind, "value": entry[name]} for name, kind in REVIEW_1_KINDS.items() if name in entry
        ]
    return {"flight": review.get("flight"), "edits": edits}
