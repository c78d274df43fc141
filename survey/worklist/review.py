"""The review file, which the report's page saves: one flight's edits. `report/page/files.js` makes the same checks."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from ...data.migrations import migrate_review
from ...utils.console import log
from ...utils.errors import InputError, suggestion
from ...utils.files import check_size, error_context, read_json, write_json
from ...utils.validation import parse_mapping, parse_record
from ..records import Record, RunPlan
from .edits import CHOICES, EDIT_RULES, Edit, photo_key, strings_of
from .finding import Finding

FORMAT_VERSION = 2
MAX_REVIEW_BYTES = 64 << 20


@dataclass(frozen=True)
class Review:
    edits: list[Any]
    flight: str = ""
    """Empty in version 1."""
    run: str = ""
    """A run that is resumed with more photos keeps its id, while its flight's changes."""
    boxes: list[Any] = field(default_factory=list)
    """Where the findings that it names are, so that another run over the same photos can tell which they were."""


@dataclass(frozen=True)
class Whereabouts:
    id: str
    photo: str
    detected_as: str
    box: tuple[float, ...]


def read_review(path: Path, plan: RunPlan) -> Review:
    """An edit that names no author is the file's, and one with no time is as old as the file."""
    if not path.is_file():
        raise InputError(f"{path}: no such review file")
    check_size(path, MAX_REVIEW_BYTES)
    content, saved_at = read_json(path, FORMAT_VERSION), int(path.stat().st_mtime * 1000)
    with error_context(path):
        review = parse_record(migrate_review(parse_mapping(content), path.name), Review)
        edits = []
        for number, entry in enumerate(review.edits, 1):
            with error_context(f"edit {number}"):
                edits.append(parse_record(entry, Edit))
        added = [edit.target.strip() for edit in edits if edit.kind.strip().lower() == "new_class"]
        choices = {**CHOICES, "class": [*(each.name for each in plan.classes if each.is_finding), *added]}
        spellings = {name: {each.lower(): each for each in reversed(words)} for name, words in choices.items()}
        for index, edit in enumerate(edits):
            with error_context(f"edit {index + 1}, of {edit.target}"):
                edits[index] = replace(
                    _checked(edit, spellings), author=edit.author or path.name, at=edit.at or saved_at
                )
        with error_context("boxes"):
            boxes = [parse_record(entry, Whereabouts) for entry in review.boxes]
    return replace(review, edits=edits, boxes=[each for each in boxes if len(each.box) == 4])


def _checked(edit: Edit, spellings: Mapping[str, Mapping[str, str]]) -> Edit:
    if (kind := edit.kind.strip().lower()) not in EDIT_RULES:
        raise InputError(f"'kind' can't be '{edit.kind}'; {suggestion(kind, EDIT_RULES)}")
    rule, target, value = EDIT_RULES[kind], edit.target, edit.value
    if not target.strip():
        raise InputError("it needs 'target'")
    if rule.target in ("finding", "name"):
        target = target.strip().lower() if rule.target == "finding" else target.strip()
    if rule.value == "finding":
        value = value.strip().lower()
    elif (choices := spellings.get(rule.value)) is not None:
        if value.strip().lower() not in choices:
            raise InputError(
                f"the {rule.value} can't be '{value}'; {suggestion(value, reversed(list(choices.values())))}"
            )
        value = choices[value.strip().lower()]
    if kind == "mark":
        box = edit.box
        if not (len(box) == 4 and -1e9 < box[0] < box[2] < 1e9 and -1e9 < box[1] < box[3] < 1e9):
            raise InputError(f"'box' can't be {list(box)}; it is left, top, right and bottom, in pixels")
        if not edit.photo:
            raise InputError("it needs 'photo'")
    return replace(
        edit, kind=kind, target=target, value=value, box=tuple(int(v) if v % 1 == 0 else v for v in edit.box)
    )


def check_reviews(
    reviews: Mapping[Path, Review],
    plan: RunPlan,
    records: Sequence[Record],
    ids: Collection[str],
    towers: Collection[str],
    sites: Collection[str],
) -> None:
    """Refuses one of another flight, and warns of edits that will have no effect. `ids` are the model's findings'."""
    strings = {key for record in records for key in strings_of(record, plan.classes)}
    known = {"finding": ids, "tower": towers, "site": sites, "string": strings, "photo": set(map(photo_key, records))}
    for path, review in reviews.items():
        _check_flight(path, review, plan, records, ids)
        _warn_of_strays(path, review.edits, known)


def _check_flight(path: Path, review: Review, plan: RunPlan, records: Sequence[Record], ids: Collection[str]) -> None:
    """Cards reuse file names, so a mark's photo proves nothing."""
    if review.flight:
        if review.flight != plan.flight and review.run != plan.id:
            raise InputError(f"{path} is the review of another run: of flight {review.flight}, not {plan.flight}")
        return
    marks = {edit.target for edit in review.edits if edit.kind == "mark"}
    others = {edit.target for edit in review.edits} - marks
    if not review.edits or not others.isdisjoint(ids):
        return
    if others or plan.digests or min(edit.at for edit in review.edits) < earliest_review(records):
        raise InputError(
            f"{path} may be the review of another run: it names no flight, and none of this run's findings. "
            f'If it is of these photos, add "flight": "{plan.flight}" to it or, '
            "if it was made with other weights, give that run's folder to --review too"
        )


def earliest_review(records: Sequence[Record]) -> float:
    """In milliseconds since 1970: a day before the last photo, since a camera's clock has no time zone."""
    try:
        last = datetime.fromisoformat(max(record.capture.time or "" for record in records))
    except ValueError:
        return 0
    return (last.replace(tzinfo=UTC) - timedelta(days=1)).timestamp() * 1000


def _warn_of_strays(path: Path, edits: Sequence[Edit], known: Mapping[str, Collection[str]]) -> None:
    """`known` has the run's keys for each kind of target."""
    marks = {edit.target for edit in edits if edit.kind == "mark"}
    named = [("photo", edit.photo) for edit in edits if edit.kind == "mark"]
    named += [pair for edit in edits for pair in zip(EDIT_RULES[edit.kind], (edit.target, edit.value), strict=True)]
    if strays := {key for kind, key in named if key and kind in known and key not in known[kind]} - marks:
        log.warning(f"{path}: this run lacks {len(strays)} of the things that it names, such as {min(strays)}")


def as_entries(edits: Sequence[Edit]) -> list[dict[str, Any]]:
    return [{name: value for name, value in vars(edit).items() if value} for edit in edits]


def whereabouts(findings: Iterable[Finding], records: Sequence[Record], edits: Sequence[Edit]) -> list[Whereabouts]:
    """Of the model's findings that the edits name."""
    named = {key for edit in edits for key in (edit.target, edit.value)}
    return [
        Whereabouts(each.id, photo_key(records[each.record]), each.detected_as, tuple(map(round, each.box)))
        for each in sorted(findings, key=lambda each: each.id)
        if each.id in named and each.sightings
    ]


def write_review(path: Path, edits: Sequence[Edit], boxes: Sequence[Whereabouts], plan: RunPlan) -> None:
    content = {"flight": plan.flight, "run": plan.id, "edits": as_entries(edits), "boxes": list(map(vars, boxes))}
    write_json(path, {"format_version": FORMAT_VERSION, **content}, indent=None)
