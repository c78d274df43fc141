"""From a network's rows to boxes: thresholds and non-maximum suppression."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..utils.boxes import Array, Detections, box_iou, sides, to_corners
from ..utils.defaults import CONFIDENCE, MAX_DETECTIONS, NMS_IOU

_MOST_CANDIDATES = 3000
_VOTING_IOU = 0.6


@dataclass(frozen=True)
class Thresholds:
    confidence: float = CONFIDENCE
    iou: float = NMS_IOU
    max_boxes: int = MAX_DETECTIONS
    classes: Sequence[int] | None = None
    class_agnostic: bool = False


def non_max_suppression(rows: Array, thresholds: Thresholds, vote: bool = False) -> Detections:
    """Non-maximum suppression; the most confident comes first. With `vote`, the boxes that it drops refine it."""
    rows = rows[rows[:, 4] > thresholds.confidence]
    found = Detections.of(to_corners(rows), rows[:, 5:].argmax(1), rows[:, 4] * rows[:, 5:].max(1))
    found = found.by_confidence()
    if thresholds.classes is not None:
        found = found[np.isin(found.class_id, thresholds.classes)]
    found = found[:_MOST_CANDIDATES]
    kept = nms(found, thresholds)
    if not vote:
        return kept
    agree = (box_iou(kept.xyxy, found.xyxy) > _VOTING_IOU) & (kept.class_id[:, None] == found.class_id)
    votes = agree * found.confidence**2 + 1e-30
    return Detections.of(votes @ found.xyxy / votes.sum(1, keepdims=True), kept.class_id, kept.confidence)


def nms(found: Detections, thresholds: Thresholds) -> Detections:
    """Of detections in order of confidence, those that pass the threshold and overlap no earlier one."""
    groups = np.zeros_like(found.class_id) if thresholds.class_agnostic else found.class_id
    boxes = np.column_stack([found.xyxy[:, :2], sides(found.xyxy)]).astype(np.float64)
    kept: list[int] = []
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        arguments = boxes[members], found.confidence[members], thresholds.confidence, thresholds.iou
        kept += members[np.asarray(cv2.dnn.NMSBoxes(*arguments), np.int64)].tolist()  # type: ignore[arg-type]
    return found[np.sort(np.array(kept, np.int64))[: thresholds.max_boxes]]
