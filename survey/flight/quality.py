"""Whether a photo can be judged at all. Finding no damage on one that can't says nothing."""

import cv2
import numpy as np

from ...inspection.close_ups import reading_scales
from ...utils.boxes import Array, sides
from ...utils.photos import resize, size_of
from ..records import Status

_DARKEST_HIGHLIGHT = 48
_LEAST_SHARPNESS = 1.5
_JUDGING_SIZE = 320
_STRINGS_JUDGED = 2
_MARGIN = 0.15


def judge(image: Array, small: Array, strings: Array | None) -> Status:
    """`small` is a reduced copy, and `strings` their boxes, best first; None for weights that know no strings."""
    if np.percentile(small[::8, ::8, 1], 99) < _DARKEST_HIGHLIGHT:
        return Status.DARK
    if strings is not None and len(strings):
        # On the strings alone, since a long lens blurs the ground behind a sharp one.
        sharpest = max(_string_sharpness(image, box) for box in strings[:_STRINGS_JUDGED])
        return Status.READ if sharpest >= _LEAST_SHARPNESS else Status.BLURRED
    if sharpness(small) < _LEAST_SHARPNESS:
        return Status.BLURRED
    return Status.READ if strings is None else Status.NO_STRING


def _string_sharpness(image: Array, box: Array) -> float:
    margin = 1 + _MARGIN * sides(box).min()
    window = (box + margin * np.array([-1, -1, 1, 1])).clip(0, size_of(image) * 2).round().astype(int)
    (left, top, right, bottom), scale = window, reading_scales(box[None], _JUDGING_SIZE)[0]
    width, height = np.maximum(sides(window) * scale, 1).round().astype(int).tolist()
    return sharpness(resize(image[top:bottom, left:right], (width, height)))


def sharpness(image: Array) -> float:
    """How many times weaker more blur makes its edges, in the worse direction: near 1 if there was none to lose."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    softer = cv2.GaussianBlur(grey, (0, 0), 1.5)

    def edges(image: Array, axis: int) -> float:
        return float(cv2.norm(cv2.Sobel(image, -1, axis, 1 - axis), cv2.NORM_L2SQR))

    # A blank image has no edges to be blurred.
    return min((edges(grey, axis) + 2) / (edges(softer, axis) + 1) for axis in (0, 1))
