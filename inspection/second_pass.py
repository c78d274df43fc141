"""Reading strings close up, and making one finding of what several looks saw in one place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..data.association import with_string_ids
from ..data.classes import Role, has_role
from ..engine.letterbox import Letterboxed, letterbox
from ..engine.nms import Thresholds
from ..engine.predictor import Predictor, Prepared
from ..utils.boxes import Array, Detections, box_iou, centres, sides
from ..utils.photos import round_up, size_of
from .close_ups import reading_scales
from .finder import FAINTEST, FirstPass, is_strip

# A string's box may stop short of a bare cap at its end. Both are in pixels as the network sees them.
_MARGIN, _CONTEXT = 24, 36
_SAME_PLACE = 0.2
_PART_OF_STRING, _LEAST_CONFIRMATION = 0.5, 0.02
_CLOSE_UP_SAY = 0.5
_TRUST_OFF_STRING = 0.25
_TRUST_BY_STRING = (0.1, 0.5), (0.25, 1)
# What sticks out beyond a string's end is more often a fitting than a bare cap.
_TRUST_BY_SHARE_INSIDE = (0.4, 0.85), (0.5, 1)
# A look counts most for damage that it shows at the size, in pixels, at which the network judges best.
_CLARITY_BY_SIZE = (8, 16, 30, 56, 100, 170), (0.02, 0.3, 1, 1, 0.3, 0.1)
_FIRST_PASS_WEIGHT = 0.3
_MAX_DETECTIONS = 1000
_WORTH_READING, _MOST_READINGS = 0.1, 48
_NEARER_BY = 1.25
# Weights that never saw a close-up know strings at about half its length.
_WHOLE_PHOTO_READING = 0.55


@dataclass(frozen=True)
class Reading:
    crop: Letterboxed
    found: Detections
    string: Array | None = None
    """The box that a close-up is of; None for a first pass."""
    string_confidence: float = 0.0


def second_pass(detector: Predictor, photo: Prepared, first: FirstPass) -> Detections:
    classes = detector.runtime.card.classes
    is_damage = np.array([bool(each.kind) for each in classes])
    close_ups = [
        replace(each, found=each.found[is_damage[each.found.class_id]])
        for each in _read(detector, photo, first.strings)
    ]
    damage = fuse_damage([*map(Reading, photo.inputs, first.damage), *close_ups], detector.thresholds.iou)
    return with_string_ids(Detections.joined([first.strings, damage, first.others]), classes)


def _read(detector: Predictor, photo: Prepared, strings: Detections) -> list[Reading]:
    assert photo.image is not None
    strings, runtime = strings[strings.confidence > _WORTH_READING][:_MOST_READINGS], detector.runtime
    faint, is_string = Thresholds(FAINTEST, detector.thresholds.iou), has_role(runtime.card.classes, Role.STRING)
    if len(strings) and is_strip(photo.size, runtime.imgsz):
        # So narrow a crop is of one string, however its pieces were boxed.
        crop = letterbox(photo.image, (photo.inputs[0].scale * photo.inputs[-1].scale) ** 0.5, runtime.stride)
        return [Reading(crop, detector.detect([crop], faint, vote=True)[0], crop.window, 1.0)]
    # A small photo has been seen at full size already, so its strings are enlarged a little.
    most = max(1, _NEARER_BY * min(photo.inputs[-1].scale, 1))
    imgsz = runtime.imgsz * (1 if runtime.card.close_ups else _WHOLE_PHOTO_READING)
    scales = np.maximum(reading_scales(strings.xyxy, round(imgsz), most), photo.inputs[0].scale)
    crops = [close_up(photo.image, *pair, runtime.stride) for pair in zip(strings.xyxy, scales, strict=True)]
    results = detector.detect(crops, faint, vote=True)
    confidences = map(confirmed, strings.xyxy, strings.confidence, (each[is_string[each.class_id]] for each in results))
    return list(map(Reading, crops, results, strings.xyxy, confidences))


def close_up(image: Array, string: Array, scale: float, stride: int) -> Letterboxed:
    """The window grows to fill the canvas, since the photo is better context than padding."""
    photo = np.array(size_of(image))
    wanted = np.array([round_up(side, stride) for side in sides(string) * scale + 2 * _CONTEXT - stride / 2])
    size = np.minimum(wanted / scale, photo).astype(int)
    start = (centres(string) - size / 2).round().clip(0, photo - size).astype(int)
    return letterbox(image, scale, stride, np.concatenate([start, start + size]))


def confirmed(string: Array, confidence: float, seen_close_up: Detections) -> float:
    """How sure a string is after its close-up. A hedge may pass for one from afar, but seldom from near as well."""
    is_part = box_iou(seen_close_up.xyxy, string[None], over_first=True)[:, 0] > _PART_OF_STRING
    again = seen_close_up.confidence[is_part].max(initial=_LEAST_CONFIRMATION)
    return float(confidence ** (1 - _CLOSE_UP_SAY) * again**_CLOSE_UP_SAY)


def fuse_damage(readings: Sequence[Reading], iou: float) -> Detections:
    """A finding's confidence is the weighted mean over the looks that had its place in view, with 0 for a miss."""
    found = Detections.joined(reading.found for reading in readings)
    sources = np.repeat(np.arange(len(readings)), [len(reading.found) for reading in readings])
    weights, trust = _weigh(readings, found.xyxy)
    says = weights[np.arange(len(found)), sources] * found.confidence
    order = np.argsort(-says, kind="stable")[: min(_MAX_DETECTIONS, np.count_nonzero(says))]
    found, sources, weights, trust, says = found[order], sources[order], weights[order], trust[order], says[order]

    lengths, middles = sides(found.xyxy).max(1), centres(found.xyxy)
    is_near = np.linalg.norm(middles[:, None] - middles, axis=2) < _SAME_PLACE * np.minimum(lengths[:, None], lengths)
    is_same = (is_near | (box_iou(found.xyxy, found.xyxy) > iou)) & (found.class_id[:, None] == found.class_id)
    leaders = np.full(len(found), -1)
    for first in range(len(found)):
        if leaders[first] < 0:
            leaders[is_same[first] & (leaders < 0)] = first
    # A look has one say in each finding: that of its most confident detection there.
    heard = np.unique(leaders * len(readings) + sources, return_index=True)[1]
    firsts, indices = np.unique(leaders[heard], return_inverse=True)
    votes = np.zeros((len(firsts), len(found)))
    votes[indices, heard] = says[heard]
    confidence = np.minimum(votes.sum(1) / weights[firsts].sum(1), 1) * trust[firsts]
    return Detections.of(votes @ found.xyxy / votes.sum(1, keepdims=True), found.class_id[firsts], confidence)


def _weigh(readings: Sequence[Reading], boxes: Array) -> tuple[Array, Array]:
    """How much each look counts for each box, and how sure it is that a string is there at all."""
    on_string, scales = np.zeros((len(boxes), len(readings))), np.array([each.crop.scale for each in readings])
    trust = np.full(len(boxes), _TRUST_OFF_STRING)
    for number, reading in enumerate(readings):
        if reading.string is not None:
            reach = sides(reading.string) / 2 + _MARGIN / scales[number]
            is_on = (abs(centres(boxes) - centres(reading.string)) <= reach).all(1)
            on_string[:, number] = reading.string_confidence * is_on
            inside = box_iou(boxes, reading.string[None], over_first=True)[:, 0]
            here = np.interp(reading.string_confidence, *_TRUST_BY_STRING) * np.interp(inside, *_TRUST_BY_SHARE_INSIDE)
            trust = np.maximum(trust, here * is_on)
    is_first = np.array([reading.string is None for reading in readings])
    shares = np.where(is_first, _FIRST_PASS_WEIGHT, on_string / np.maximum(on_string.sum(1, keepdims=True), 1e-9))
    clarity = np.interp(sides(boxes).max(1, keepdims=True) * scales, *_CLARITY_BY_SIZE)
    return shares * clarity, trust
