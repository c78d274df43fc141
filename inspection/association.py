"""Which string a piece of damage is on."""

import numpy as np

from ..utils.boxes import Array, Detections, box_iou, centres, sides

NO_STRING = -1


def string_of_each(found: Detections, string_id: int) -> Array:
    """For each detection, the place of its string among the detections. A string is its own."""
    strings = np.flatnonzero(found.class_id == string_id)
    if not len(strings):
        return np.full(len(found), NO_STRING)
    boxes = found.xyxy[strings]
    inside = box_iou(found.xyxy, boxes, over_first=True)
    # Where boxes overlap, a string runs along a diagonal of its own.
    offsets, size = abs(centres(found.xyxy)[:, None] - centres(boxes)), sides(boxes)
    astray = abs(offsets[..., 0] * size[:, 1] - offsets[..., 1] * size[:, 0]) / np.hypot(*size.T)
    fits = inside * found.confidence[strings] / (1 + astray / sides(found.xyxy).max(1, keepdims=True))
    owners = np.where(fits.max(1) > 0, strings[fits.argmax(1)], NO_STRING)
    owners[strings] = strings
    return owners
