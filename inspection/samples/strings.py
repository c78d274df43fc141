"""What the reader's training views are cut from: rendered scenes, and real strings that an earlier reader has read."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

import numpy as np

from ...data.classes import Classes, Role, has_role
from ...data.render.stage import ChainTruth, Scene, StringTruth
from ...data.render.strings import DEFECT, STRING
from ...data.samples import Sample
from ...models.reader_layout import Heatmap
from ...utils.boxes import Array, Detections, box_iou, centres, enclosing, sides
from ...utils.photos import read_photo, resize, size_of
from ..axis import distances_to
from ..damage import KIND_OF_MAP
from ..finder import first_pass
from ..inspector import Inspector
from ..maps import peaks
from ..reader import StringReading, read_strings

_LEAST_VISIBLE = 0.4
_LEGIBLE_TILT, _ILLEGIBLE_TILT = np.radians(58), np.radians(68)
_LARGEST_DISC = 80
_CONTEXT_DISCS = 3.5
_LEAST_PRESENCE, _LEAST_SOUND, _LEAST_CLARITY = 0.6, 0.3, 0.6
_CONFIDENT, _DOUBTED, _MOST_NEGATIVES = 0.5, (0.02, 0.15), 2


@dataclass(frozen=True)
class UnitLabels:
    """A row for each unit of each string. What is unknown is NaN."""

    centres: Array
    diameters: Array
    headings: Array
    """Towards the pin end, unless the sample is model-labelled."""
    pitches: Array
    string: Array
    is_missing: Array
    visibility: Array
    is_end: Array
    is_legible: Array
    is_porcelain: Array
    is_composite: Array

    @classmethod
    def of(cls, centres: Array, **columns: Array | float) -> "UnitLabels":
        names = (each.name for each in fields(cls)[1:])
        return cls(centres, *(np.full(len(centres), columns.get(name, np.nan), np.float32) for name in names))

    @classmethod
    def joined(cls, parts: Sequence["UnitLabels"]) -> "UnitLabels":
        parts = [cls.of(np.zeros((0, 2))), *parts]
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))


@dataclass(frozen=True)
class StringSample:
    image: Array
    units: UnitLabels
    damage: Detections
    """By `Heatmap`. The column `peak` has the point to mark."""
    is_model_labelled: bool = False
    other_strings: Array = field(default_factory=lambda: np.zeros((0, 4)))
    """Boxes in which there may be units that `units` lacks."""
    folder: Path = Path()
    """Its photo's."""


def from_scene(scene: Scene) -> StringSample:
    parts = [
        _chain_units(chain, string, number) for number, string in enumerate(scene.strings) for chain in string.chains
    ]
    damage = scene.labels[scene.labels.class_id != STRING]
    peak = centres(damage.xyxy)
    units = UnitLabels.joined(parts)
    gaps = units.centres[units.is_missing == 1]
    if len(gaps):  # the frame clips a box, and so moves its middle
        nearest = gaps[np.linalg.norm(peak[:, None] - gaps, axis=2).argmin(1)]
        peak = np.where(damage.class_id[:, None] == DEFECT, nearest, peak)
    return StringSample(scene.image, units, Detections.of(damage.xyxy, damage.class_id, peak=peak))


def _chain_units(truth: ChainTruth, string: StringTruth, number: int) -> UnitLabels:
    chain, seen = truth.chain, np.flatnonzero(truth.visibility >= _LEAST_VISIBLE)
    kept = slice(seen[0], seen[-1] + 1) if len(seen) else slice(0)
    is_end = np.zeros(len(chain.states))
    is_end[[0, -1]] = truth.ends_show
    faces = 1 if abs(string.tilt) < _LEGIBLE_TILT else 0 if abs(string.tilt) > _ILLEGIBLE_TILT else np.nan
    return UnitLabels.of(
        chain.centres[kept],
        diameters=chain.diameters[kept],
        headings=chain.headings[kept],
        pitches=np.hypot(*np.gradient(chain.centres, axis=0).T)[kept],
        string=number,
        is_missing=chain.states[kept] == DEFECT,
        visibility=truth.visibility[kept],
        is_end=is_end[kept],
        is_legible=np.where(truth.visibility[kept] >= _LEAST_VISIBLE, faces, 0),
        is_porcelain=string.material == "porcelain",
        is_composite=string.material == "composite",
    )


def from_photo(sample: Sample, classes: Classes, inspector: Inspector) -> list[StringSample]:
    """Each string on a labelled photo, and with no units, what the finder took for one by mistake."""
    assert inspector.runtime.reader
    image, labels = read_photo(sample.path), sample.labels
    map_of_kind = {kind: heatmap for heatmap, kind in KIND_OF_MAP.items()}
    damage = labels.renumbered(np.array([map_of_kind[each.kind] if each.kind else -1 for each in classes]))
    strings = labels.xyxy[has_role(classes, Role.STRING)[labels.class_id]]
    proposed = first_pass(inspector.detector, inspector.prepare(image)).strings
    anywhere = np.concatenate([strings, proposed.xyxy[proposed.confidence >= _DOUBTED[1]]])
    if is_labelled := bool(len(strings)):
        is_new = box_iou(proposed.xyxy, strings, over_first=True).max(1, initial=0) < 0.1
        is_mistake = is_new & (proposed.confidence > _DOUBTED[0]) & (proposed.confidence < _DOUBTED[1])
        boxes = np.concatenate([strings, proposed.xyxy[is_mistake][:_MOST_NEGATIVES]])
    else:  # then only damage says for certain where a string is, and nothing says what is none
        holds_damage = box_iou(damage.xyxy, proposed.xyxy, over_first=True).max(0, initial=0) > 0.3
        boxes = strings = proposed.xyxy[
            (holds_damage & (proposed.confidence > _DOUBTED[0])) | (proposed.confidence > _CONFIDENT)
        ]

    samples = []
    for reading in read_strings(inspector.runtime.reader, image, boxes, with_close_ups=False):
        if reading.box_index >= len(strings):
            samples.append(_cut_out(image, reading, None, damage, anywhere))
            continue
        units = _sound_units(reading, strings[reading.box_index] if is_labelled else None)
        is_clear = len(units) and reading.discs.maps.heat_at(Heatmap.SOUND, units).mean() > _LEAST_CLARITY
        is_proven = is_labelled or is_clear or _is_on(reading, damage).any()
        if is_proven and reading.discs.presence > _LEAST_PRESENCE and len(units) > 2:
            samples.append(_cut_out(image, reading, units, damage, anywhere))
    return [replace(each, folder=sample.path.parent) for each in samples]


def _is_on(reading: StringReading, damage: Detections) -> Array:
    return distances_to(reading.fit.axis, centres(damage.xyxy)) < reading.fit.breadth / 2 + 0.5


def _sound_units(reading: StringReading, box: Array | None) -> Array:
    """On the strip. The reader's own gaps are left out, as it may have taken a fitting for one."""
    points = np.concatenate([np.zeros((0, 2)), *(each.points for each in reading.discs.chains)])
    points = points[reading.discs.maps.heat_at(Heatmap.SOUND, points) > _LEAST_SOUND]
    on_photo = reading.discs.strip.to_photo(points)
    return points if box is None else points[((on_photo > box[:2]) & (on_photo < box[2:])).all(1)]


def _cut_out(
    image: Array, reading: StringReading, sound: Array | None, damage: Detections, strings: Array
) -> StringSample:
    axis, strip = reading.fit.axis, reading.discs.strip
    reach = axis[:, 2:] * (_CONTEXT_DISCS + reading.fit.breadth / 2)
    window = enclosing(np.hstack([axis[:, :2] - reach, axis[:, :2] + reach])).clip(0, size_of(image) * 2).astype(int)
    size = np.maximum(sides(window) * min(_LARGEST_DISC / axis[:, 2].mean(), 1), 1).astype(int)
    pixels = resize(image[window[1] : window[3], window[0] : window[2]], (int(size[0]), int(size[1]))).copy()
    scale = size / sides(window)

    def moved(points: Array) -> Array:
        return np.asarray(((points.reshape(-1, 2) - window[:2]) * scale).reshape(points.shape))

    damage = damage[np.asarray(((centres(damage.xyxy) > window[:2]) & (centres(damage.xyxy) < window[2:])).all(1))]
    is_own = _is_on(reading, damage)
    has_surface_damage = bool((damage.class_id[is_own] != Heatmap.MISSING).any())
    on_strip = np.array([[strip.width, strip.height]]) / 2 if sound is None else sound
    normals = strip.normals_at(on_strip[:, 0])
    diameters = np.hypot(*normals.T) * reading.discs.disc_pixels * scale.mean()
    units = UnitLabels.of(
        moved(strip.to_photo(on_strip)),
        diameters=diameters,
        headings=np.arctan2(-normals[:, 0], normals[:, 1]),
        pitches=0.7 * diameters,
        string=-1 if sound is None else 0,
        is_porcelain=1 if has_surface_damage else np.nan,
        is_legible=1 if is_own.any() else np.nan,
    )
    marks = Detections.of(moved(damage.xyxy), damage.class_id, peak=moved(_peaks_of(damage, reading)))
    return StringSample(pixels, units, marks, True, moved(strings))


def _peaks_of(damage: Detections, reading: StringReading) -> Array:
    """People draw loose boxes about a gap, so its point is the reader's best guess within the box."""
    points, heights = peaks(reading.discs.maps.heat[Heatmap.MISSING], 0.002, (4, 4))
    guesses, marks = reading.discs.strip.to_photo(points), centres(damage.xyxy).copy()
    for index in np.flatnonzero(damage.class_id == Heatmap.MISSING):
        is_inside = (abs(guesses - marks[index]) < 0.35 * sides(damage.xyxy[index])).all(1)
        if is_inside.any():
            marks[index] = guesses[(heights * is_inside).argmax()]
    return marks
