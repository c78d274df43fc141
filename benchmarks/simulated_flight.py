"""A run's records as a fallible model would write them, from the geometry alone: nothing is drawn or detected."""

import uuid
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from yolov5_ke.commands.detect_options import DetectOptions
from yolov5_ke.data.classes import STANDARD_CLASSES
from yolov5_ke.inspection import columns
from yolov5_ke.survey.records import RECORDS, Detection, Record, RunPlan, Status, record_writer
from yolov5_ke.survey.worklist.settings import ReportSettings
from yolov5_ke.utils.boxes import Array

from .power_line import Camera, HungString, Pylon, in_view

_SMALLEST_DISC, _LEGIBLE_DISC, _END_ON = 16, 24, 0.3


@dataclass(frozen=True)
class Faults:
    """How often the model errs, for each string on each photo."""

    missed_string: float = 0.12
    false_string: float = 0.2
    """For each photo."""
    illegible: float = 0.08
    missed_gap: float = 0.15
    false_gap: float = 0.02
    hidden_end: float = 0.3
    miscount: float = 0.1
    unoriented: float = 0.1
    size_error: float = 0.05


FLAWLESS = Faults(0, 0, 0, 0, 0, 0, 0, 0, 0.01)
USUAL = Faults()


def simulate(pylons: list[Pylon], cameras: list[Camera], seed: int, faults: Faults = USUAL) -> list[Record]:
    rng, feet, records = np.random.default_rng([seed, 2]), np.array([each.foot for each in pylons]), []
    for number, camera in enumerate(cameras):
        hung = [(string, pylon.disc) for pylon in in_view(pylons, feet, camera) for string in pylon.strings]
        seen = [list(_detections(rng, camera, string, disc, faults)) for string, disc in hung]
        if rng.random() < faults.false_string:
            start = camera.eye + camera.axes[2] * rng.uniform(8, 40) + rng.normal(0, 4, 3)
            fence = HungString(start + np.outer(np.arange(12), rng.normal(0, 0.1, 3)))
            found = _detections(rng, camera, fence, 0.28, replace(faults, hidden_end=1, illegible=0.4))
            seen.append([Detection(each.box, each.class_id, rng.uniform(0.25, 0.5), data=each.data) for each in found])
        rows = [
            Detection(each.box, each.class_id, each.confidence, string_id, each.data)
            for string_id, own in enumerate(filter(None, seen))
            for each in own
        ]
        is_read = any(each.data.get(columns.LEGIBILITY, 0) >= 0.6 for each in rows)
        status = Status.READ if is_read else Status.BLURRED if rows else Status.NO_STRING
        name, digest = f"DJI_{number + 1:04}.JPG", f"{camera.capture.time} {seed}"
        records.append(Record(name, status, size=camera.size, capture=camera.capture, detections=rows, digest=digest))
    return records


def _detections(
    rng: np.random.Generator, camera: Camera, string: HungString, disc: float, faults: Faults
) -> Iterator[Detection]:
    units = camera.project(string.units) * (1, 1, disc)
    shown = np.flatnonzero((units[:, 2] > _SMALLEST_DISC) & ((units[:, :2] > 0) & (units[:, :2] < camera.size)).all(1))
    if len(shown) < 4 or rng.random() < faults.missed_string:
        return
    count, size = len(units), units[shown, 2].mean()
    openness = (
        np.linalg.norm(units[-1, :2] - units[0, :2]) / size * disc / np.linalg.norm(string.units[-1] - string.units[0])
    )
    is_legible = size > _LEGIBLE_DISC and openness > _END_ON and rng.random() > faults.illegible
    ends_show, is_oriented = len(shown) == count and rng.random() > faults.hidden_end, rng.random() > faults.unoriented
    if not ends_show and len(shown) > 7 and faults.hidden_end:
        shown = shown[rng.integers(3) :] if rng.random() < 0.7 else shown[: -rng.integers(1, 3)]
    slip = int(rng.choice([-1, 1])) * (rng.random() < faults.miscount)
    steps = np.linspace(shown[0], shown[-1], columns.AXIS_POINTS)
    axis = np.column_stack([np.interp(steps, np.arange(count), each) for each in units.T])
    axis[:, 2] *= np.exp(faults.size_error * (rng.normal() + rng.normal(0, 0.6) * np.linspace(-1, 1, len(axis))))
    axis[:, :2] += rng.normal(0, 0.05 * size, (len(axis), 2))
    counted: dict[str, Any] = {columns.DISCS: count + slip} if ends_show and is_legible else {}
    data = counted | {
        columns.AXIS: (axis if is_oriented or rng.random() < 0.5 else axis[::-1]).round(1).tolist(),
        columns.STARTS_AT_TOWER: int(is_oriented),
        columns.LEGIBILITY: round(rng.uniform(0.8, 1) if is_legible else rng.uniform(0.1, 0.55), 2),
        columns.ENDS_SHOW: int(ends_show),
        columns.CHAINS: 1,
    }
    yield Detection(_box(units[shown], 0.5), 0, round(rng.uniform(0.55, 0.95), 3), data=data)
    gaps = {unit: rng.uniform(0.4, 0.95) for unit in sorted(string.missing) if rng.random() > faults.missed_gap}
    if rng.random() < faults.false_gap:
        gaps.setdefault(int(rng.choice([shown[0], shown[-1], rng.choice(shown)])) + 1, rng.uniform(0.25, 0.5))
    for unit, confidence in gaps.items():
        if is_legible and unit - 1 in shown:
            number = {columns.UNIT: max(unit + slip * int(rng.integers(2)), 1)} if counted and is_oriented else {}
            yield Detection(
                _box(units[[unit - 1]], 0.7), 1, round(confidence, 3), data=counted | number | {columns.CHAIN: 1}
            )


def _box(units: Array, reach: float) -> tuple[float, float, float, float]:
    margin = reach * units[:, 2].mean()
    left, top, right, bottom = (
        np.concatenate([units[:, :2].min(0) - margin, units[:, :2].max(0) + margin]).clip(0).round(1).tolist()
    )
    return left, top, right, bottom


def save_run(folder: Path, records: list[Record], pylons: list[Pylon]) -> Path:
    """As `detect.py` leaves it before its report, with these towers as the list."""
    (folder / RECORDS).mkdir(parents=True)
    options = {
        key: value
        for key, value in asdict(DetectOptions(nosave=True)).items()
        if isinstance(value, str | float | int | tuple)
    }
    digests = {record.file: record.digest for record in records}
    RunPlan(
        uuid.uuid4().hex, STANDARD_CLASSES, str(folder.parent / "photos"), list(digests), options, "", digests
    ).save(folder)
    with record_writer(folder, 0) as add:
        for record in records:
            add([record])
    listed(pylons).save(folder)
    return folder


def listed(pylons: list[Pylon]) -> ReportSettings:
    return ReportSettings([each.listed for each in sorted(pylons, key=lambda each: each.listed.line)])
