"""A string's colour, which helps to know it again on another photo."""

from dataclasses import replace

import numpy as np

from ...inspection.columns import AXIS
from ...inspection.strip import Strip
from ...utils.boxes import Array, Detections

COLOUR = "colour"
"""A column of `Detections.data`: the shares of red and of blue in a string's light, which exposure doesn't change."""
_DISC_PIXELS, _ROWS = 6, 4


def with_colours(detections: Detections, image: Array) -> Detections:
    if AXIS not in detections.data:
        return detections
    colours = np.full((len(detections), 2), np.nan, np.float32)
    for index, axis in enumerate(detections.data[AXIS]):
        if (axis[:, 2] > 0).all() and np.ptp(axis[:, :2], axis=0).max() > 1:
            light = Strip.along(axis, _DISC_PIXELS, _ROWS, margin=0).cut(image).mean((0, 1)) + 1
            colours[index] = light[::2] / light.sum()
    return replace(detections, data={**detections.data, COLOUR: colours})
