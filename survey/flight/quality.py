"""Whether a photo can be judged at all. Finding no damage on one that can't says nothing."""

import cv2
import numpy as np

from ...inspection.close_ups import reading_scales
from ...inspection.columns import LEGIBILITY
from ...utils.boxes import Array, Detections, sides
from ...utils.photos import resize, size_of
from ..records import Status

LEAST_LEGIBILITY = 0.6
_DARKEST_HIGHLIGHT = 48
_LEAST_SHARPNESS = 2.2
_JUDGING_SIZE = 640
_STRINGS_JUDGED = 2
_MARGIN = 0.15
# The first blur takes out the sensor's noise, which is sharp however much the camera moved.
_BLUR_SIGMAS = 1, 3


def judge(image: Array, small: Array, strings: Detections | None) -> Status:
    """`small` is a reduced copy. `strings` come most confident first, and are None for weights that know none."""
    if np.percentile(small[::8, ::8, 1], 99) < _DARKEST_HIGHLIGHT:
        return Status.DARK
    if strings is not None and len(strings):
        if LEGIBILITY in strings.data:
            is_read = bool((strings.data[LEGIBILITY] >= LEAST_LEGIBILITY).any())
        else:
            # On the strings alone, since a long lens blurs the ground behind a sharp one.
            is_read = any(_string_sharpness(image, box) >= _LEAST_SHARPNESS for box in strings.xyxy[:_STRINGS_JUDGED])
        return Status.READ if is_read else Status.BLURRED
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
    """How many times weaker more blur makes its edges, in the worst direction: near 1 if there was none to lose."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    fine, coarse = (_structure_tensor(cv2.GaussianBlur(grey, (0, 0), sigma)) for sigma in _BLUR_SIGMAS)
    # A blank image has no edges to be blurred, so it counts as sharp.
    ratio = np.linalg.solve(coarse + np.eye(2), fine + 2 * _LEAST_SHARPNESS * np.eye(2))
    return float(np.linalg.eigvals(ratio).real.min())


def _structure_tensor(grey: Array) -> Array:
    """For a unit vector u, the energy of the edges across it is u·T·u."""
    gradients = np.stack([cv2.Sobel(grey, -1, axis, 1 - axis)[2:-2, 2:-2].ravel() for axis in (1, 0)])
    return np.asarray(gradients @ gradients.T, float)
