"""A run's own record, in `records/`: what it was asked, and what it saw. Every report is rebuilt from this."""

import hashlib
import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ..data.classes import Classes
from ..data.migrations import migrate_plan, migrate_record
from ..utils.boxes import NO_STRING, Detections
from ..utils.errors import InputError
from ..utils.files import error_context, read_json, write_atomic, write_json
from ..utils.metadata import Capture
from ..utils.validation import validated

RECORDS = "records"
PLAN_FILE = Path(RECORDS, "run.json")
_PENDING_FILE = Path(RECORDS, "pending.jsonl")
FORMAT_VERSION = 2


class Status(StrEnum):
    READ = "read"
    NO_STRING = "no-string"
    BLURRED = "blurred"
    DARK = "dark"
    UNREADABLE = "unreadable"
    UNSUPPORTED = "unsupported"
    THERMAL = "thermal"
    TWIN = "twin"
    """A raw file or a low-resolution proxy, whose JPEG or full video is inspected in its stead."""
    NOT_RUN = "not-run"

    @property
    def needs_another_flight(self) -> bool:
        return self in (Status.NO_STRING, Status.BLURRED, Status.DARK, Status.UNREADABLE)

    @property
    def is_unjudged(self) -> bool:
        """Whether damage may be there that nobody has looked for."""
        return self in (Status.BLURRED, Status.DARK, Status.UNREADABLE, Status.UNSUPPORTED, Status.NOT_RUN)


class Detection(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One row of `Detections`, as it is stored. Plain values, since arrays for 20,000 photos are slow to make."""

    box: tuple[float, float, float, float]
    class_id: int
    confidence: float
    string_id: int = NO_STRING
    data: dict[str, Any] = {}
    """The columns of `Detections.data` in which it has a value: numbers, or nested lists with None for unknown."""
    window: tuple[int, ...] | None = None
    """The part of the photo that its crop in the report shows: left, top, right and bottom or, for a crop that is
    turned or straightened, the x and y of its top and of its bottom edge at even steps from left to right."""


@dataclass(frozen=True, slots=True)
class Record:
    """One photo, or one sampled frame."""

    file: str
    status: Status
    frame: int | None = None
    """From 1."""
    second: float | None = None
    note: str = ""
    size: tuple[int, int] = (0, 0)
    capture: Capture = field(default_factory=Capture)
    detections: Sequence[Detection] = ()
    """Of every class, whatever `--classes` kept."""
    image_stem: str = ""
    """What its images in the report are named after."""
    shift: tuple[float, float] = (0, 0)
    """How far the whole view has moved since the last sampled frame, in pixels."""
    digest: str = ""
    """`file_digest` of its file, which tells it from another of that name. Empty for a stream, and from 0.3.0."""
    route: Sequence[tuple[float, float]] = ()
    """For a video that wasn't read to its end: the positions along what wasn't."""

    def as_detections(self) -> Detections:
        rows = self.detections
        blanks = {name: np.full(np.shape(value), np.nan) for row in rows for name, value in row.data.items()}
        return Detections.of(
            [row.box for row in rows],
            [row.class_id for row in rows],
            [row.confidence for row in rows],
            [row.string_id for row in rows],
            **{name: [row.data.get(name, blank) for row in rows] for name, blank in blanks.items()},
        )


def as_rows(detections: Detections, windows: Sequence[tuple[int, ...] | None] = ()) -> list[Detection]:
    def known(index: int) -> dict[str, Any]:
        values = {name: column[index].astype(float).round(3) for name, column in detections.data.items()}
        return {
            name: np.where(np.isfinite(value), value, np.array(None)).tolist()
            for name, value in values.items()
            if np.isfinite(value).any()
        }

    return [
        Detection(
            tuple(round(value, 3) for value in detections.xyxy[index].tolist()),
            int(detections.class_id[index]),
            round(float(detections.confidence[index]), 6),
            int(detections.string_id[index]),
            known(index),
            windows[index] if windows else None,
        )
        for index in range(len(detections))
    ]


@dataclass(frozen=True)
class RunPlan:
    id: str
    """New for every run."""
    classes: Classes
    base: str
    """The folder that the files' names start from."""
    files: list[str]
    options: dict[str, Any]
    weights_digest: str
    digests: dict[str, str] = field(default_factory=dict)
    """By name, `file_digest` of each file that could be opened when the run began."""
    records_all_classes: bool = True
    """False for a `--classes` run of 0.3.0, whose records lack the other classes."""

    @cached_property
    def flight(self) -> str:
        """The flight's identity, from its files' content: the same photos give the same, wherever they lie.

        A stream and a run of 0.3.0 have no digests, so there it comes from the run's id.
        """
        return hashlib.sha256(" ".join(sorted(self.digests.values()) or [self.id]).encode()).hexdigest()[:12]

    @cached_property
    def names(self) -> list[str]:
        return [each.name for each in self.classes]

    @cached_property
    def kept_classes(self) -> frozenset[int]:
        """The ids that `--classes` keeps: all, if it wasn't given."""
        return frozenset(map(self.names.index, self.options["classes"])) or frozenset(range(len(self.classes)))

    @cached_property
    def finding_classes(self) -> frozenset[int]:
        """The ids whose detections are findings in this run."""
        return frozenset(index for index in self.kept_classes if self.classes[index].is_finding)

    def save(self, folder: Path) -> None:
        write_json(folder / PLAN_FILE, {"format_version": FORMAT_VERSION, **msgspec.to_builtins(self)}, indent=None)

    @classmethod
    def load(cls, folder: Path) -> "RunPlan":
        if not (folder / PLAN_FILE).is_file():
            raise InputError(f"{folder} is no run of detect.py that has records: there is no {PLAN_FILE}")
        content = read_json(folder / PLAN_FILE, FORMAT_VERSION)
        with error_context(f"{folder / PLAN_FILE} is damaged"):
            return validated(migrate_plan(content), cls)


@contextmanager
def record_writer(folder: Path, rank: int) -> Iterator[Callable[[Sequence[Record]], None]]:
    """Yields a function that adds a file's records as one line, so that a kill leaves each file done or not done."""
    with (folder / RECORDS / f"part-{time.time_ns()}-{rank}.jsonl").open("xb") as file:

        def add(records: Sequence[Record]) -> None:
            file.write(_line(records))
            file.flush()

        yield add


def save_pending(folder: Path, records: Iterable[Record]) -> None:
    """The records that stand for files until they are done."""
    write_atomic(folder / _PENDING_FILE, b"".join(_line([record]) for record in records))


def _line(records: Sequence[Record]) -> bytes:
    # The standard library's JSON, since msgspec's refuses file names that are not valid Unicode.
    return json.dumps(msgspec.to_builtins(records), separators=(",", ":")).encode() + b"\n"


def read_records(folder: Path, plan: RunPlan) -> dict[str, list[Record]]:
    """By file, for every file of the plan. A later launch's attempt at a file replaces an earlier one's."""
    by_file: dict[str, list[Record]] = {}
    for part in _parts(folder):
        by_file |= {file: own for file, own in _read(part, plan).items() if _replaces(own, by_file.get(file, []))}
    # A file that couldn't even be opened is still placed by what was known of it at the start.
    gaps = [file for file in plan.files if file not in by_file or _was_not_opened(by_file[file][0])]
    pending = _read(folder / _PENDING_FILE, plan) if gaps and (folder / _PENDING_FILE).is_file() else {}
    for file in gaps:
        (known,) = pending.get(file) or [Record(file, Status.NOT_RUN)]
        by_file[file] = [replace(known, status=each.status, note=each.note) for each in by_file.get(file, [known])]
    return {file: by_file[file] for file in plan.files}


def _was_not_opened(record: Record) -> bool:
    return record.status == Status.UNREADABLE and not record.digest and not record.capture.position


def _read(part: Path, plan: RunPlan) -> dict[str, list[Record]]:
    by_file: dict[str, list[Record]] = {}
    with part.open("rb") as lines:
        for line in lines:
            try:
                records = msgspec.convert(
                    [migrate_record(each, plan.classes) for each in json.loads(line)], list[Record]
                )
            except (ValueError, TypeError, KeyError, msgspec.ValidationError):
                continue  # cut short by a kill, so its file counts as not run
            by_file.setdefault(records[0].file, []).extend(records)
    return by_file


def _replaces(later: Sequence[Record], earlier: Sequence[Record]) -> bool:
    """An attempt that got no further, as with the card unplugged, must not lose what the run had."""
    return later[-1].status != Status.UNREADABLE or len(later) > len(earlier)


def _parts(folder: Path) -> list[Path]:
    return sorted((folder / RECORDS).glob("part-*.jsonl"))
