"""The review file, which the report's page saves: a reviewer's decisions, by finding id."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from ...utils.errors import InputError, suggestion
from ...utils.files import check_size, error_context, read_json, write_json

FORMAT_VERSION = 1
MAX_REVIEW_BYTES = 64 << 20
SEVERITIES = ("low", "medium", "high", "critical")
CONFIRMED, REJECTED, UNREVIEWED = "confirmed", "rejected", "unreviewed"


@dataclass(frozen=True)
class Edit:
    """All that a reviewer has said of one finding. What is empty stays as the model had it."""

    decision: str = ""
    class_name: str = ""
    severity: str = ""
    comment: str = ""
    same_as: str = ""
    """The id of a finding that shows the same damage."""
    at: float | None = None
    """When, in milliseconds since 1970. Of two edits the later wins, and one without a time always does."""
    # These three are for damage that the model missed.
    file: str = ""
    frame: int | None = None
    box: Sequence[float] | None = None


Review = dict[str, Edit]


def read_review(path: Path, names: Sequence[str]) -> Review:
    if not path.is_file():
        raise InputError(f"{path}: no such review file")
    check_size(path, MAX_REVIEW_BYTES)
    entries = read_json(path, FORMAT_VERSION).get("findings")
    if not isinstance(entries, dict):
        raise InputError(f"{path}: no review file, since it has no 'findings'")
    review = {}
    for key, entry in entries.items():
        with error_context(f"{path}, finding {key}"):
            review[key.strip().lower()] = _edit(entry, names)
    return review


def write_review(path: Path, review: Review) -> None:
    write_json(path, {"format_version": FORMAT_VERSION, "findings": as_entries(review)})


def as_entries(review: Review) -> dict[str, dict[str, Any]]:
    return {
        key: {name: value for name, value in asdict(edit).items() if value not in ("", None)}
        for key, edit in review.items()
    }


def merged(earlier: Review, later: Review) -> Review:
    def is_stale(key: str, edit: Edit) -> bool:
        return edit.at is not None and edit.at < (earlier.get(key, Edit()).at or 0)

    return earlier | {key: edit for key, edit in later.items() if not is_stale(key, edit)}


def _edit(entry: Any, names: Sequence[str]) -> Edit:
    known = [field.name for field in fields(Edit)]
    if not isinstance(entry, Mapping):
        raise InputError("expected an object")
    values = {str(key).strip().lower(): value for key, value in entry.items() if value not in (None, "")}
    for key, value in values.items():
        if key not in known:
            raise InputError(f"unknown key '{key}'; {suggestion(key, known)}")
        if not _fits(key, value):
            raise InputError(f"'{key}' can't be {value!r}")
    for key, choices in (("decision", (CONFIRMED, REJECTED)), ("severity", SEVERITIES), ("class_name", names)):
        if key in values:
            by_folded = {choice.casefold(): choice for choice in choices}
            if values[key].strip().casefold() not in by_folded:
                raise InputError(f"'{key}' can't be '{values[key]}'; {suggestion(values[key], choices)}")
            values[key] = by_folded[values[key].strip().casefold()]
    if "box" in values and not {"file", "class_name"} <= values.keys():
        raise InputError("an added box needs its 'file' and its 'class_name'")
    return Edit(**values)


def _fits(key: str, value: Any) -> bool:
    def is_number(each: Any) -> bool:
        return isinstance(each, int | float) and abs(each) < math.inf

    if key == "box":
        return (
            isinstance(value, list)
            and len(value) == 4
            and all(map(is_number, value))
            and value[0] < value[2]
            and value[1] < value[3]
        )
    return is_number(value) if key in ("at", "frame") else isinstance(value, str)
