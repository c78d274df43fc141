"""Bringing the stored files of earlier releases up to date as they are read. All of it works on plain data."""

from typing import Any

import msgspec

from .classes import default_classes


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
