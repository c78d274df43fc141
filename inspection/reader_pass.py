"""For weights with a reader: from the finder's boxes to a photo's strings and their damage."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..data.association import with_string_ids
from ..engine.predictor import Predictor, Prepared
from ..models.card import ReaderSettings
from ..utils.boxes import Array, Detections, box_iou, centres
from . import columns
from .axis import distances_to
from .damage import damage_detections, string_detection
from .finder import FirstPass
from .reader import StringReading, read_strings

_READ_FIRST = 0.25
_ON_A_STRING = 1.0
"""In discs, beyond its outline."""
_SAME_DAMAGE = 0.3
# What is left of the confidence of a box that is a part of another string, and of one in which nothing could be read.
_PART_OF_ANOTHER, _NOT_READ = 0.2, 0.45


def reader_pass(detector: Predictor, photo: Prepared, first: FirstPass) -> Detections:
    reader, classes, boxes = detector.runtime.reader, detector.runtime.card.classes, first.strings
    assert reader and photo.image is not None
    settings = reader.card.reading or ReaderSettings()
    readings: dict[int, StringReading] = {}
    # Most faint boxes are parts of a string that a confident one holds, and then need no reading.
    for least, most in ((_READ_FIRST, np.inf), (settings.least_box_confidence, _READ_FIRST)):
        is_new = ~_is_on_any(boxes, list(readings.values()), settings)
        chosen = np.flatnonzero((boxes.confidence > least) & (boxes.confidence <= most) & is_new)
        known = [each.fit for each in readings.values() if each.discs.presence > settings.presence[0]]
        read = read_strings(reader, photo.image, boxes.xyxy[chosen], True, known)
        readings |= {int(chosen[each.box_index]): each for each in read}

    strings, damage, seen = [], [], Detections.joined(first.damage)
    for number, (index, reading) in enumerate(readings.items()):
        strings.append(string_detection(reading, boxes[index : index + 1], settings))
        own = damage_detections(reading, strings[-1], classes, settings)
        damage.append(replace(own, string_id=np.full(len(own), number)))
    # A string that the reader can't read is still there, and must count as not judged.
    rest = boxes[~np.isin(np.arange(len(boxes)), list(readings))]
    gains = np.where(_is_on_any(rest, list(readings.values()), settings), _PART_OF_ANOTHER, _NOT_READ)
    unread = Detections.of(rest.xyxy, rest.class_id, rest.confidence * gains, None, **{columns.LEGIBILITY: 0 * gains})

    named = with_string_ids(Detections.joined([*strings, unread, first.others]), classes)
    marked = _with_the_detector(_once_each(Detections.joined(damage).by_confidence()), seen, settings)
    everything = Detections.joined([named, marked])
    return replace(everything, xyxy=everything.xyxy.clip(0, photo.size * 2).astype(np.float32)).with_area()


def _is_on_any(boxes: Detections, readings: Sequence[StringReading], settings: ReaderSettings) -> Array:
    is_on = np.zeros(len(boxes), bool)
    for each in readings:
        if each.discs.presence > settings.presence[0]:
            is_on |= distances_to(each.fit.axis, centres(boxes.xyxy)) < each.fit.breadth / 2 + _ON_A_STRING
    return is_on


def _once_each(damage: Detections) -> Detections:
    """Two strings' strips may show the same damage. On one string, neighbouring gaps overlap and are both kept."""
    is_same = (box_iou(damage.xyxy, damage.xyxy) > _SAME_DAMAGE) & (damage.class_id[:, None] == damage.class_id)
    return damage[~np.tril(is_same & (damage.string_id[:, None] != damage.string_id), -1).any(1)]


def _with_the_detector(damage: Detections, seen: Detections, settings: ReaderSettings) -> Detections:
    """The two networks err in different ways, so the mean of their boxes and of their confidences beats either."""
    overlap = box_iou(damage.xyxy, seen.xyxy) * (damage.class_id[:, None] == seen.class_id)
    votes = (overlap > settings.agreeing_iou) * seen.confidence**2
    own = settings.box_vote * np.ones((len(damage), 1))
    xyxy = (own * damage.xyxy + votes @ seen.xyxy) / (own + votes.sum(1, keepdims=True))
    second = ((overlap > _SAME_DAMAGE) * seen.confidence).max(1, initial=0)
    confidence = damage.confidence + settings.detector_weight * (second - damage.confidence)
    return replace(damage, xyxy=xyxy, confidence=confidence.astype(np.float32))
