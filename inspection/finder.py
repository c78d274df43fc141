"""Finding strings of any size: the detector sees the photo whole and, if it is large, again in finer detail."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..data.classes import Role, has_role
from ..engine.letterbox import Letterboxed, letterbox_pyramid
from ..engine.nms import Thresholds, nms
from ..engine.predictor import Predictor, Prepared
from ..utils.boxes import Array, Detections, box_iou, enclosing, sides
from ..utils.photos import size_of
from .close_ups import reading_scales

FAINTEST = 0.01
_FINER_BY = 1.54, 3
_NEARLY_FULL_SIZE = 1.05
_ALIKE = 1.2
_STRIP_ASPECT, _WIDEST_PHOTO = 6, 2
# A level is trusted for strings whose length on it, in units of imgsz, is one that training showed.
_TOO_SHORT, _TOO_LONG = (0.12, 0.28), (0.7, 1.1)
_LEAST_TRUST = 0.4
_FRAGMENT_INSIDE, _FRAGMENT_LENGTH, _FRAGMENT_TRUST = 0.85, 0.2, 0.25
_IN_LINE, _CONFIDENT_PIECE = 0.6, 0.15


@dataclass(frozen=True)
class FirstPass:
    strings: Detections
    """One box for each, the most confident first."""
    damage: list[Detections]
    """What each level of the pyramid showed of the damage that a reader reads."""
    others: Detections
    """The classes that the reader doesn't know."""


def pyramid(detector: Predictor, image: Array) -> list[Letterboxed]:
    scales = pyramid_scales(size_of(image), detector.runtime.imgsz, detector.input_size)
    return letterbox_pyramid(image, scales, detector.runtime.stride)


def first_pass(detector: Predictor, photo: Prepared) -> FirstPass:
    faint = Thresholds(FAINTEST, detector.thresholds.iou)
    levels = detector.detect(photo.inputs, faint, vote=True)

    classes = detector.runtime.card.classes
    is_string, is_read = has_role(classes, Role.STRING), np.array([bool(each.kind) for each in classes])

    def having(is_wanted: Array) -> list[Detections]:
        return [level[is_wanted[level.class_id]] for level in levels]

    strings = merge_strings(photo.inputs, having(is_string), detector.runtime.imgsz, faint)
    others = Detections.joined(having(~is_string & ~is_read)).by_confidence()
    return FirstPass(strings, having(is_read), nms(others, faint))


def is_strip(size: Sequence[int], imgsz: int) -> bool:
    """A crop so narrow that it is of one string."""
    return max(size) > _STRIP_ASPECT * min(size) and min(size) <= imgsz


def pyramid_scales(size: tuple[int, int], imgsz: int, asked: int) -> list[float]:
    """From coarse to fine. `imgsz` is the weights' own size, and `asked` the user's."""
    whole = imgsz / max(size)
    if is_strip(size, imgsz):
        finer = [float(reading_scales(np.array([[0, 0, *size]]), imgsz)[0])]
    else:
        # A panorama is photos side by side, and each part of it needs a photo's scales.
        one_photo = imgsz / min(max(size), _WIDEST_PHOTO * min(size))
        finer = [times * one_photo for times in (1, *_FINER_BY) if times * one_photo <= _NEARLY_FULL_SIZE]
    usual, own = [whole, *(scale for scale in finer if scale > _ALIKE * whole)], asked / max(size)
    return sorted([own, *(scale for scale in usual if not 1 / _ALIKE < scale / own < _ALIKE)])


def merge_strings(
    crops: Sequence[Letterboxed], detections: Sequence[Detections], imgsz: int, thresholds: Thresholds
) -> Detections:
    """One box for each string, from the strings that each level found."""
    trusted = []
    for crop, found in zip(crops, detections, strict=True):
        if crop is not crops[0]:
            found = _join_pieces(found, _TOO_LONG[0] * imgsz / crop.scale)
        lengths, trust = sides(found.xyxy).max(1) * crop.scale / imgsz, np.ones(len(found))
        if crop is not crops[-1]:
            trust *= np.interp(lengths, _TOO_SHORT, (_LEAST_TRUST, 1))
        if crop is not crops[0] and not is_strip(sides(crops[0].window).tolist(), imgsz):
            trust *= np.interp(lengths, _TOO_LONG, (1, _LEAST_TRUST))
        trusted.append(Detections.of(found.xyxy, found.class_id, found.confidence * trust))
    strings = nms(Detections.joined(trusted).by_confidence(), thresholds)

    lengths = sides(strings.xyxy).max(1)
    inside = box_iou(strings.xyxy, strings.xyxy, over_first=True) > _FRAGMENT_INSIDE
    is_fragment = np.tril(inside & (lengths[:, None] > _FRAGMENT_LENGTH * lengths), -1).any(1)
    confidence = strings.confidence * np.where(is_fragment, _FRAGMENT_TRUST, 1)
    return Detections.of(strings.xyxy, strings.class_id, confidence).by_confidence()


def _join_pieces(found: Detections, too_long: float) -> Detections:
    """The network draws a string longer than it knows as pieces that overlap, level or upright and in one line."""
    boxes, is_left = found.xyxy.copy(), np.ones(len(found), bool)
    confident = np.flatnonzero(found.confidence > _CONFIDENT_PIECE)
    for first in confident:
        while is_left[first] and sides(boxes[first]).max() > too_long:
            pieces = confident[is_left[confident] & (confident > first) & _in_line(boxes[first], boxes[confident])]
            if not len(pieces):
                break
            boxes[first], is_left[pieces] = enclosing(boxes[[first, *pieces]]), False
    return replace(found, xyxy=boxes)[is_left]


def _in_line(box: Array, others: Array) -> Array:
    along = int(sides(box).argmax())
    shared = np.minimum(box[2:], others[:, 2:]) - np.maximum(box[:2], others[:, :2])
    spanned = np.maximum(box[2:], others[:, 2:]) - np.minimum(box[:2], others[:, :2])
    return np.asarray((shared[:, along] > 0) & (shared[:, 1 - along] > _IN_LINE * spanned[:, 1 - along]))
