"""Bringing the stored files of earlier releases up to date as they are read. All of it works on plain data."""

from dataclasses import replace
from typing import Any

import msgspec

from ..utils.boxes import Detections
from .association import with_string_ids
from .classes import Classes, Role, default_classes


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
