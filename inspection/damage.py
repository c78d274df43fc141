"""From what the reader saw on a string to detections: the string, and its damage."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..data.classes import Classes, DamageKind, id_of
from ..models.card import ReaderSettings
from ..models.reader_layout import DAMAGE_MAPS, Field, Heatmap
from ..utils.boxes import Array, Detections, box_iou, enclosing
from . import columns
from .axis import distances_to
from .finder import FAINTEST
from .maps import peaks
from .reader import StringReading, StripReading

KIND_OF_MAP = dict(zip(DAMAGE_MAPS, DamageKind, strict=True))
# In discs: how near two peaks may be, along the string and across it, and how far one may lie beyond its outline.
_PEAKS_APART = {Heatmap.MISSING: (0.3, 0.35), Heatmap.BROKEN: (0.2, 0.4), Heatmap.FLASHOVER: (0.1, 0.12)}
_BEYOND_THE_STRING = 0.5
_SAME_BOX, _UNCONFIRMED = 0.3, 0.05
_CLEAR_DIRECTION = 0.25


def string_detection(reading: StringReading, box: Detections, settings: ReaderSettings) -> Detections:
    """`box` is the finder's. The reader confirms it, and its own outline takes over where the two disagree."""
    outline = _outline(reading)[None]
    confidence = np.sqrt(box.confidence) * np.interp(reading.presence, settings.presence, (_UNCONFIRMED, 1))
    pins_right = reading.fields[Field.PINS_RIGHT]
    counts = {each.numbers[-1] for each in reading.chains if each.numbers is not None}
    values: dict[str, Any] = {
        columns.AXIS: [reading.fit.axis if pins_right > 0.5 else reading.fit.axis[::-1]],
        columns.STARTS_AT_TOWER: [_is_oriented(reading)],
        columns.LEGIBILITY: [reading.fields[Field.LEGIBLE] * _nearness(reading, settings)],
        columns.ENDS_SHOW: [any(each.ends_show for each in reading.chains)],
        columns.CHAINS: [len(reading.chains) or np.nan],
        columns.DISCS: [counts.pop() if len(counts) == 1 and _has_discs(reading) else np.nan],
    }
    weight = settings.outline_weight if box_iou(box.xyxy, outline)[0, 0] > _SAME_BOX else 1
    return Detections.of(box.xyxy + weight * (outline - box.xyxy), box.class_id, confidence, **values)


def damage_detections(
    reading: StringReading, string: Detections, classes: Classes, settings: ReaderSettings
) -> Detections:
    parts = []
    for heatmap, kind in KIND_OF_MAP.items():
        source = reading.discs if heatmap == Heatmap.MISSING else reading.surface
        if source and (class_id := id_of(classes, kind)) >= 0:
            parts.append(_marked(reading, source, heatmap, class_id, settings))
    damage = Detections.joined(parts)
    trust = min(float(string.confidence[0]) / settings.trusted_string, 1) * _nearness(reading, settings)
    trust *= np.interp(reading.fields[Field.COMPOSITE], (0.5, 0.9), (1, _UNCONFIRMED))
    numbered = _numbered(reading, damage.column("centre", (2,)), float(string.data[columns.DISCS][0]))
    return replace(damage, confidence=damage.confidence * np.float32(trust), data=numbered)


def _marked(
    reading: StringReading, source: StripReading, heatmap: Heatmap, class_id: int, settings: ReaderSettings
) -> Detections:
    apart = _PEAKS_APART[heatmap]
    points, heights = peaks(
        source.maps.heat[heatmap], FAINTEST, (apart[0] * source.disc_pixels, apart[1] * source.disc_pixels)
    )
    middles, normals = source.strip.to_photo(points), source.strip.normals_at(points[:, 0])
    first = Field.EXTENTS + 2 * DAMAGE_MAPS.index(heatmap)
    along, across = np.exp(source.maps.fields_at(points)[first : first + 2, :, None]) * source.disc_pixels
    # The upright box about an ellipse that lies along the string.
    halves = np.hypot(along * normals[:, ::-1], across * normals) / 2
    odds = heights / (1 - heights + 1e-6) * settings.odds_gains[DAMAGE_MAPS.index(heatmap)]
    marked = Detections.of(
        np.hstack([middles - halves, middles + halves]), [class_id] * len(points), odds / (1 + odds), centre=middles
    )
    return marked[distances_to(reading.fit.axis, middles) < reading.fit.breadth / 2 + _BEYOND_THE_STRING]


def _numbered(reading: StringReading, points: Array, discs: float) -> dict[str, Array]:
    """The chain and the unit that each point is nearest to."""
    chain, disc = np.full((2, len(points)), np.nan, np.float32)
    if reading.chains and len(points):
        units = reading.discs.strip.to_photo(np.concatenate([each.points for each in reading.chains]))
        nearest = np.linalg.norm(points[:, None] - units, axis=2).argmin(1)
        chain[:] = np.repeat(np.arange(len(reading.chains)) + 1, [len(each.points) for each in reading.chains])[nearest]
        if _is_oriented(reading) and np.isfinite(discs):
            numbers = [np.full(len(c.points), np.nan) if c.numbers is None else c.numbers for c in reading.chains]
            from_left = np.concatenate(numbers)[nearest]
            disc[:] = from_left if reading.fields[Field.PINS_RIGHT] > 0.5 else discs + 1 - from_left
    return {columns.CHAIN: chain, columns.DISC: disc, columns.DISCS: np.full(len(points), discs, np.float32)}


def _nearness(reading: StringReading, settings: ReaderSettings) -> float:
    return float(np.interp(reading.fit.axis[:, 2].mean(), settings.legible_disc, (_UNCONFIRMED, 1)))


def _is_oriented(reading: StringReading) -> bool:
    return bool(abs(reading.fields[Field.PINS_RIGHT] - 0.5) > _CLEAR_DIRECTION)


def _has_discs(reading: StringReading) -> bool:
    """A composite string is one rod, whose sheds are no units."""
    return bool(reading.fields[Field.COMPOSITE] < 0.5)


def _outline(reading: StringReading) -> Array:
    axis = reading.fit.axis
    forward = np.gradient(axis[:, :2], axis=0)
    reach = abs(forward[:, ::-1]) * (axis[:, 2] * max(reading.fit.breadth, 1) / 2 / np.hypot(*forward.T))[:, None]
    return enclosing(np.hstack([axis[:, :2] - reach, axis[:, :2] + reach]))
