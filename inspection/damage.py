"""From what the reader saw on a string to detections: the string, and its damage."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..data.classes import Classes, DamageKind, id_of
from ..models.card import ReaderSettings
from ..models.reader_layout import DAMAGE_MAPS, Field, Heatmap
from ..utils.boxes import Array, Detections, box_iou, centres, enclosing
from . import columns
from .axis import distances_to
from .finder import FAINTEST
from .maps import peaks
from .numbering import count_discs, number_units, pins_on_the_right
from .reader import StringReading, StripReading

KIND_OF_MAP = dict(zip(DAMAGE_MAPS, DamageKind, strict=True))
# In discs: how near two peaks may be, along the string and across it, and how far one may lie beyond its outline.
_PEAKS_APART = {Heatmap.MISSING: (0.3, 0.35), Heatmap.BROKEN: (0.2, 0.4), Heatmap.FLASHOVER: (0.1, 0.12)}
_BEYOND_THE_STRING, _SAME_GAP = 0.5, 0.35
_SAME_BOX, _UNCONFIRMED = 0.3, 0.05


def string_detection(reading: StringReading, box: Detections, settings: ReaderSettings) -> Detections:
    """`box` is the finder's. The reader confirms it, and its own outline takes over where the two disagree."""
    discs, outline, is_rightward = reading.discs, _outline(reading)[None], pins_on_the_right(reading)
    confidence = np.sqrt(box.confidence) * np.interp(discs.presence, settings.presence, (_UNCONFIRMED, 1))
    values: dict[str, Any] = {
        columns.AXIS: [_between_units(reading)[:: -1 if is_rightward is False else 1]],
        columns.STARTS_AT_TOWER: [is_rightward is not None],
        columns.LEGIBILITY: [discs.fields[Field.LEGIBLE] * _nearness(reading, settings)],
        columns.ENDS_SHOW: [any(each.ends_show for each in discs.chains)],
        columns.CHAINS: [len(discs.chains) or np.nan],
        columns.DISCS: [count_discs(reading)],
    }
    weight = settings.outline_weight if box_iou(box.xyxy, outline)[0, 0] > _SAME_BOX else 1
    return Detections.of(box.xyxy + weight * (outline - box.xyxy), box.class_id, confidence, **values)


def _between_units(reading: StringReading) -> Array:
    """The fitted axis runs on past both end units, by a disc or more."""
    axis, discs = reading.fit.axis, reading.discs
    if not discs.chains:
        return axis
    chains = [each for each in discs.chains if each.ends_show] or discs.chains
    units = discs.strip.to_photo(np.concatenate([each.points for each in chains]))
    forward = axis[-1, :2] - axis[0, :2]
    steps = np.linspace((units @ forward).min(), (units @ forward).max(), len(axis))
    return np.column_stack([np.interp(steps, axis[:, :2] @ forward, column) for column in axis.T])


def damage_detections(
    reading: StringReading, string: Detections, classes: Classes, settings: ReaderSettings
) -> Detections:
    parts = [_gaps(reading, settings)]
    if reading.close_up and reading.shows_surface(settings):
        parts += [_marked(reading.close_up, heatmap) for heatmap in (Heatmap.BROKEN, Heatmap.FLASHOVER)]
    damage = Detections.joined(parts)
    damage = damage[distances_to(reading.fit.axis, centres(damage.xyxy)) < reading.fit.breadth / 2 + _BEYOND_THE_STRING]

    trust = min(float(string.confidence[0]) / settings.trusted_string, 1) * _nearness(reading, settings)
    trust *= float(np.interp(reading.discs.fields[Field.COMPOSITE], (0.5, 0.9), (1, _UNCONFIRMED)))
    class_ids = np.array([id_of(classes, KIND_OF_MAP[each]) if each in KIND_OF_MAP else -1 for each in Heatmap])
    numbers = number_units(reading, centres(damage.xyxy))
    return Detections.of(damage.xyxy, damage.class_id, trust * damage.confidence, None, **numbers).renumbered(class_ids)


def _gaps(reading: StringReading, settings: ReaderSettings) -> Detections:
    gaps = _marked(reading.discs, Heatmap.MISSING)
    if not reading.close_up:
        return gaps
    again, disc = _marked(reading.close_up, Heatmap.MISSING), reading.fit.axis[:, 2].mean()
    is_same = np.linalg.norm(centres(gaps.xyxy)[:, None] - centres(again.xyxy), axis=2) < _SAME_GAP * disc
    second = (is_same * again.confidence).max(1, initial=0)
    return replace(gaps, confidence=gaps.confidence + settings.close_up_weight * (second - gaps.confidence))


def _marked(source: StripReading, heatmap: Heatmap) -> Detections:
    """With the heat map for their class."""
    along, across = _PEAKS_APART[heatmap]
    points, heights = peaks(
        source.maps.heat[heatmap], FAINTEST, (along * source.disc_pixels, across * source.disc_pixels)
    )
    middles, normals = source.strip.to_photo(points), source.strip.normals_at(points[:, 0])
    first = Field.EXTENTS + 2 * DAMAGE_MAPS.index(heatmap)
    lengths, widths = np.exp(source.maps.fields_at(points)[first : first + 2, :, None]) * source.disc_pixels
    # The upright box about an ellipse that lies along the string.
    halves = np.hypot(lengths * normals[:, ::-1], widths * normals) / 2
    return Detections.of(np.hstack([middles - halves, middles + halves]), [heatmap] * len(points), heights)


def _nearness(reading: StringReading, settings: ReaderSettings) -> float:
    return float(np.interp(reading.fit.axis[:, 2].mean(), settings.legible_disc, (_UNCONFIRMED, 1)))


def _outline(reading: StringReading) -> Array:
    axis = reading.fit.axis
    forward = np.gradient(axis[:, :2], axis=0)
    reach = abs(forward[:, ::-1]) * (axis[:, 2] * reading.fit.breadth / 2 / np.hypot(*forward.T))[:, None]
    return enclosing(np.hstack([axis[:, :2] - reach, axis[:, :2] + reach]))
