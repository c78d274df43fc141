"""A run's own record, in `records/`: what it was asked, and what it saw. Every report is rebuilt from this."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

import numpy as np

from ..data.association import with_string_ids
from ..data.classes import ClassInfo, Role, default_classes, id_of
from ..utils.boxes import Array, Detections
from ..utils.errors import InputError
from ..utils.files import read_json, write_json
from ..utils.metadata import Capture

RECORDS = "records"
PLAN_FILE = Path(RECORDS, "run.json")
FORMAT_VERSION = 1


def string_id(names: Sequence[str]) -> int:
    return id_of(default_classes(names), Role.STRING)


def string_of_each(found: Detections, strings_id: int) -> Array:
    classes = [
        ClassInfo("", Role.STRING if i == strings_id else Role.OTHER) for i in range(found.class_id.max(initial=0) + 1)
    ]
    return np.append(np.flatnonzero(found.class_id == strings_id), -1)[with_string_ids(found, classes).string_id]


class Status(StrEnum):
    READ = "read"
    NO_STRING = "no-string"
    BLURRED = "blurred"
    DARK = "dark"
    UNREADABLE = "unreadable"
    THERMAL = "thermal"
    NOT_RUN = "not-run"

    @property
    def needs_another_flight(self) -> bool:
        return self in (Status.NO_STRING, Status.BLURRED, Status.DARK, Status.UNREADABLE)


@dataclass(frozen=True, slots=True)
class Record:
    """One photo, or one sampled frame."""

    file: str
    status: Status
    frame: int | None = None
    """From 1."""
    second: float | None = None
    note: str = ""
    size: Sequence[int] = (0, 0)
    capture: Capture = field(default_factory=Capture)
    finds: Sequence[Sequence[float]] = ()
    """Rows of x1, y1, x2, y2, class and confidence."""
    pictures: str = ""
    """The stem of its images in the report."""
    windows: Sequence[Sequence[int] | None] = ()
    """For each find, the part of the photo that its crop shows."""
    shift: Sequence[float] = (0, 0)
    """How far the whole view has moved since the last sampled frame, in pixels."""

    @property
    def found(self) -> Detections:
        table = np.reshape(self.finds, (-1, 6))
        return Detections.of(table[:, :4], table[:, 4], table[:, 5])


def as_rows(found: Detections) -> list[list[float]]:
    columns = found.xyxy.tolist(), found.class_id.tolist(), found.confidence.tolist()
    return [
        [*(round(v, 3) for v in box), kind, round(confidence, 6)]
        for box, kind, confidence in zip(*columns, strict=True)
    ]


@dataclass(frozen=True)
class RunPlan:
    id: str
    names: list[str]
    base: str
    """The folder that the files' names start from."""
    files: list[str]
    options: dict[str, Any]
    weights_digest: str

    def save(self, folder: Path) -> None:
        write_json(folder / PLAN_FILE, {"format_version": FORMAT_VERSION, **asdict(self)}, indent=None)

    @classmethod
    def load(cls, folder: Path) -> "RunPlan":
        if not (folder / PLAN_FILE).is_file():
            raise InputError(f"{folder} is no run of detect.py that has records: there is no {PLAN_FILE}")
        try:
            return cls(**read_json(folder / PLAN_FILE, FORMAT_VERSION))
        except TypeError:
            raise InputError(f"{folder / PLAN_FILE} is damaged") from None


@contextmanager
def record_writer(folder: Path, rank: int) -> Iterator[Callable[[Sequence[Record]], None]]:
    """Yields a function that adds a file's records as one line, so that a kill leaves each file done or not done."""
    with (folder / RECORDS / f"part-{time.time_ns()}-{rank}.jsonl").open("x", encoding="ascii") as file:

        def add(records: Sequence[Record]) -> None:
            file.write(json.dumps([_as_dict(record) for record in records], separators=(",", ":")) + "\n")
            file.flush()

        yield add


def _as_dict(record: Record) -> dict[str, Any]:
    return {**{key: getattr(record, key) for key in Record.__slots__}, "capture": vars(record.capture)}


def read_records(folder: Path) -> dict[str, list[Record]]:
    """By file. A later launch's attempt at a file takes the place of an earlier one's."""
    by_file: dict[str, list[Record]] = {}
    for part in _parts(folder):
        own: dict[str, list[Record]] = {}
        with part.open("rb") as lines:
            for line in lines:
                try:
                    records = [_from_dict(each) for each in json.loads(line)]
                except (ValueError, TypeError, KeyError):
                    continue  # cut short by a kill, so its file counts as not run
                own.setdefault(records[0].file, []).extend(records)
        by_file |= own
    return by_file


def _from_dict(given: dict[str, Any]) -> Record:
    return Record(**{**given, "status": Status(given["status"]), "capture": Capture(**given["capture"])})


def forget_records(folder: Path) -> None:
    for part in _parts(folder):
        part.unlink()


def _parts(folder: Path) -> list[Path]:
    return sorted((folder / RECORDS).glob("part-*.jsonl"))
