"""From photos to boxes, in NumPy and OpenCV. Detection, validation and training's own scores all go through it."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from ..utils.boxes import Array, Detections, sides, to_corners
from ..utils.errors import InputError
from ..utils.photos import fitted_size, pad_to, read_photo, resize, round_up, size_of

_MOST_CANDIDATES = 3000


class Runtime(Protocol):
    names: list[str]
    imgsz: int
    stride: int
    batch_size: int
    """How many pictures it likes to be given at once."""

    def __call__(self, pictures: Array) -> Array:
        """B×H×W×3 RGB uint8 in; B × candidates × (cx, cy, w, h, objectness, class probabilities) out."""


@dataclass(frozen=True)
class Thresholds:
    confidence: float = 0.25
    iou: float = 0.45
    max_boxes: int = 300
    classes: Sequence[int] | None = None
    class_agnostic: bool = False


@dataclass(frozen=True)
class Fitted:
    """A photo scaled and padded for the network, and the way back to its own pixels."""

    canvas: Array
    corner: tuple[int, int]
    scaled_size: tuple[int, int]
    size: tuple[int, int]


@dataclass
class Predictor:
    runtime: Runtime
    thresholds: Thresholds = field(default_factory=Thresholds)
    imgsz: int | None = None
    """The photo's long side as the network sees it; by default the size that it was trained at."""
    seconds: dict[str, float] = field(default_factory=lambda: {"network": 0.0, "nms": 0.0})

    @property
    def names(self) -> list[str]:
        return self.runtime.names

    def __call__(self, photo: str | Path | Array) -> Detections:
        """The finds on a photo file, or on an H×W×3 RGB uint8 array."""
        picture = read_photo(Path(photo)) if isinstance(photo, str | Path) else np.asarray(photo)
        if picture.dtype != np.uint8 or picture.ndim != 3 or picture.shape[2] != 3 or not picture.size:
            raise InputError(f"a picture must be an H×W×3 RGB array of uint8, not {picture.shape} {picture.dtype}")
        return self.predict([self.fit(picture)])[0]

    def fit(self, picture: Array) -> Fitted:
        """Safe to call from reader threads."""
        stride = self.runtime.stride
        scaled = fitted_size(size_of(picture), round_up(self.imgsz or self.runtime.imgsz, stride))
        canvas, corner = pad_to(resize(picture, scaled), (round_up(scaled[0], stride), round_up(scaled[1], stride)))
        return Fitted(canvas, corner, scaled, size_of(picture))

    def predict(self, photos: Sequence[Fitted]) -> list[Detections]:
        # Batched by shape and never padded further, so that a photo's finds don't depend on its neighbours.
        by_shape = defaultdict(list)
        for place, photo in enumerate(photos):
            by_shape[photo.canvas.shape].append(place)
        found = {}
        for places in by_shape.values():
            began = time.perf_counter()
            candidates = self.runtime(np.stack([photos[place].canvas for place in places]))
            ran = time.perf_counter()
            for place, rows in zip(places, candidates, strict=True):
                found[place] = _onto_photo(suppress(rows, self.thresholds), photos[place])
            self.seconds["network"] += ran - began
            self.seconds["nms"] += time.perf_counter() - ran
        return [found[place] for place in range(len(photos))]


def suppress(rows: Array, thresholds: Thresholds) -> Detections:
    """Non-maximum suppression of one picture's candidates; the surest find comes first."""
    rows = rows[rows[:, 4] > thresholds.confidence]
    found = Detections.of(to_corners(rows), rows[:, 5:].argmax(1), rows[:, 4] * rows[:, 5:].max(1))
    if thresholds.classes is not None:
        found = found[np.isin(found.class_id, thresholds.classes)]
    found = found[np.argsort(-found.confidence, kind="stable")[:_MOST_CANDIDATES]]
    groups = np.zeros_like(found.class_id) if thresholds.class_agnostic else found.class_id
    boxes = np.column_stack([found.xyxy[:, :2], sides(found.xyxy)]).astype(np.float64)
    kept: list[int] = []
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        arguments = boxes[members], found.confidence[members], thresholds.confidence, thresholds.iou
        kept += members[np.asarray(cv2.dnn.NMSBoxes(*arguments), np.int64)].tolist()  # type: ignore[arg-type]
    return found[np.sort(np.array(kept, np.int64))[: thresholds.max_boxes]]


def _onto_photo(found: Detections, photo: Fitted) -> Detections:
    scale = np.divide(photo.size, photo.scaled_size)
    corners = ((found.xyxy.reshape(-1, 2, 2) - photo.corner) * scale).clip(0, photo.size).reshape(-1, 4)
    return Detections.of(corners, found.class_id, found.confidence).with_area()
