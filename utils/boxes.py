"""Box arithmetic, and the one type that carries both labels and detections."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
NO_STRING = -1


def to_corners(centred: Array) -> Array:
    """(cx, cy, w, h) to (x1, y1, x2, y2)."""
    half = centred[..., 2:4] / 2
    return np.concatenate([centred[..., :2] - half, centred[..., :2] + half], -1)


def to_centred(corners: Array) -> Array:
    """(x1, y1, x2, y2) to (cx, cy, w, h)."""
    return np.concatenate([centres(corners), sides(corners)], -1)


def sides(corners: Array) -> Array:
    return corners[..., 2:] - corners[..., :2]


def centres(corners: Array) -> Array:
    return np.asarray((corners[..., :2] + corners[..., 2:]) / 2)


def enclosing(corners: Array) -> Array:
    return np.concatenate([corners[:, :2].min(0), corners[:, 2:].max(0)])


def box_iou(first: Array, second: Array, over_first: bool = False) -> Array:
    """Intersection over union (or over the first's area) of every pair, as a len(first) × len(second) matrix."""
    a, b = first.T[:, :, None], second.T[:, None, :]
    width = (np.minimum(a[2], b[2]) - np.maximum(a[0], b[0])).clip(0)
    height = (np.minimum(a[3], b[3]) - np.maximum(a[1], b[1])).clip(0)
    shared = width * height
    whole = (a[2] - a[0]) * (a[3] - a[1]) + (0 if over_first else (b[2] - b[0]) * (b[3] - b[1]) - shared)
    return np.asarray(shared / np.maximum(whole, 1e-12))


@dataclass(frozen=True, eq=False)
class Detections:
    """Boxes on one photo: corners in the upright photo's pixels, class ids, and confidences (1 for labels)."""

    xyxy: Array
    class_id: Array
    confidence: Array
    string_id: Array
    """The number of the string that each box is, or is on; or NO_STRING. It holds when boxes are sorted or dropped."""
    data: Mapping[str, Array] = field(default_factory=dict)
    """Further columns of floats, with NaN where a box has no value."""

    def __post_init__(self) -> None:
        count = len(self.xyxy)
        shapes = {column.shape for column in (self.class_id, self.confidence, self.string_id)}
        if self.xyxy.shape != (count, 4) or shapes | {column.shape[:1] for column in self.data.values()} != {(count,)}:
            raise ValueError("Detections takes N×4 boxes, and N values in each other column")

    @classmethod
    def of(
        cls,
        xyxy: ArrayLike = (),
        class_id: ArrayLike = (),
        confidence: ArrayLike | None = None,
        string_id: ArrayLike | None = None,
        **data: ArrayLike,
    ) -> "Detections":
        boxes = np.asarray(xyxy, np.float32).reshape(-1, 4)
        return cls(
            boxes,
            np.asarray(class_id, np.int64),
            np.asarray(np.ones(len(boxes)) if confidence is None else confidence, np.float32),
            np.asarray(np.full(len(boxes), NO_STRING) if string_id is None else string_id, np.int64),
            {name: np.asarray(column, np.float32) for name, column in data.items()},
        )

    @classmethod
    def joined(cls, parts: Iterable["Detections"]) -> "Detections":
        parts = [cls.of(), *parts]
        columns = zip(*((part.xyxy, part.class_id, part.confidence, part.string_id) for part in parts), strict=True)
        xyxy, class_id, confidence, string_id = map(np.concatenate, columns)
        shapes = {name: column.shape[1:] for part in parts for name, column in part.data.items()}
        data = {name: np.concatenate([part.column(name, shape) for part in parts]) for name, shape in shapes.items()}
        return cls(xyxy, class_id, confidence, string_id, data)

    def column(self, name: str, shape: tuple[int, ...] = ()) -> Array:
        """A column of `data`, or NaN where there is none."""
        return self.data[name] if name in self.data else np.full((len(self), *shape), np.nan, np.float32)

    def __len__(self) -> int:
        return len(self.xyxy)

    def __getitem__(self, chosen: Array | slice) -> "Detections":
        data = {name: column[chosen] for name, column in self.data.items()}
        return Detections(
            self.xyxy[chosen], self.class_id[chosen], self.confidence[chosen], self.string_id[chosen], data
        )

    def by_confidence(self) -> "Detections":
        return self[np.argsort(-self.confidence, kind="stable")]

    def with_area(self) -> "Detections":
        return self[sides(self.xyxy).min(1) > 0]

    def renumbered(self, new_ids: Array) -> "Detections":
        """Class i becomes new_ids[i]; boxes whose new id is -1 are dropped."""
        ids = new_ids[self.class_id]
        return replace(self, class_id=ids)[ids >= 0]
