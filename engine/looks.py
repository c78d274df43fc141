"""One look: a window of a photo, scaled for the network, and the boxes that the network's rows come to."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..utils.boxes import Array, Detections, box_iou, sides, to_corners
from ..utils.photos import halved_towards, pad_to, resize, round_up, size_of

_MOST_CANDIDATES = 3000
_VOTING_IOU = 0.6


@dataclass(frozen=True)
class Thresholds:
    confidence: float = 0.25
    iou: float = 0.45
    max_boxes: int = 300
    classes: Sequence[int] | None = None
    class_agnostic: bool = False


@dataclass(frozen=True)
class Look:
    canvas: Array
    window: Array
    """Its corners on the photo."""
    corner: tuple[int, int]
    """Where the window starts on the canvas."""
    scaled_size: tuple[int, int]

    @property
    def scale(self) -> float:
        return float(max(self.scaled_size) / sides(self.window).max())

    def onto_photo(self, found: Detections) -> Detections:
        size = sides(self.window)
        corners = ((found.xyxy.reshape(-1, 2, 2) - self.corner) * (size / self.scaled_size)).clip(0, size)
        return Detections.of(corners + self.window[:2], found.class_id, found.confidence).with_area()


def take_look(picture: Array, scale: float, stride: int, window: Array | None = None) -> Look:
    return take_looks(picture, [scale], stride, window)[0]


def take_looks(picture: Array, scales: Sequence[float], stride: int, window: Array | None = None) -> list[Look]:
    """`scales` run from coarse to fine. The finest is made first, so that the others share its halvings."""
    window = np.array([0, 0, *size_of(picture)]) if window is None else window
    left, top, right, bottom = window
    source, looks = picture[top:bottom, left:right], []
    for scale in reversed(scales):
        width, height = (max(1, round(side * scale)) for side in sides(window).tolist())
        source = halved_towards(source, (width, height))
        canvas, corner = pad_to(resize(source, (width, height)), (round_up(width, stride), round_up(height, stride)))
        looks.append(Look(canvas, window, corner, (width, height)))
    return looks[::-1]


def suppress(rows: Array, thresholds: Thresholds, vote: bool = False) -> Detections:
    """Non-maximum suppression; the surest find comes first. With `vote`, the boxes that it drops refine it."""
    rows = rows[rows[:, 4] > thresholds.confidence]
    found = Detections.of(to_corners(rows), rows[:, 5:].argmax(1), rows[:, 4] * rows[:, 5:].max(1))
    found = found.surest_first()
    if thresholds.classes is not None:
        found = found[np.isin(found.class_id, thresholds.classes)]
    found = found[:_MOST_CANDIDATES]
    kept = keep_apart(found, thresholds)
    if not vote:
        return kept
    agree = (box_iou(kept.xyxy, found.xyxy) > _VOTING_IOU) & (kept.class_id[:, None] == found.class_id)
    votes = agree * found.confidence**2 + 1e-30
    return Detections.of(votes @ found.xyxy / votes.sum(1, keepdims=True), kept.class_id, kept.confidence)


def keep_apart(found: Detections, thresholds: Thresholds) -> Detections:
    """Of finds in order of confidence, those that pass the threshold and overlap no surer one."""
    groups = np.zeros_like(found.class_id) if thresholds.class_agnostic else found.class_id
    boxes = np.column_stack([found.xyxy[:, :2], sides(found.xyxy)]).astype(np.float64)
    kept: list[int] = []
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        arguments = boxes[members], found.confidence[members], thresholds.confidence, thresholds.iou
        kept += members[np.asarray(cv2.dnn.NMSBoxes(*arguments), np.int64)].tolist()  # type: ignore[arg-type]
    return found[np.sort(np.array(kept, np.int64))[: thresholds.max_boxes]]
