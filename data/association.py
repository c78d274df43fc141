"""Which string each box is on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..utils.boxes import NO_STRING, Detections, box_iou, centres, sides
from .classes import ClassInfo, Role, has_role


def with_string_ids(boxes: Detections, classes: Sequence[ClassInfo]) -> Detections:
    """Numbers the strings from 0 in their order, and gives each other box the number of the string that it is on."""
    strings = np.flatnonzero(has_role(classes, Role.STRING)[boxes.class_id])
    string_id = np.full(len(boxes), NO_STRING)
    if len(strings):
        corners = boxes.xyxy[strings]
        inside = box_iou(boxes.xyxy, corners, over_first=True)
        # Where boxes overlap, a string runs along a diagonal of its own.
        offsets, size = abs(centres(boxes.xyxy)[:, None] - centres(corners)), sides(corners)
        astray = abs(offsets[..., 0] * size[:, 1] - offsets[..., 1] * size[:, 0]) / np.hypot(*size.T)
        fits = inside * boxes.confidence[strings] / (1 + astray / sides(boxes.xyxy).max(1, keepdims=True))
        string_id = np.where(fits.max(1) > 0, fits.argmax(1), NO_STRING)
        string_id[strings] = np.arange(len(strings))
    return replace(boxes, string_id=string_id)
