"""A string straightened along its axis, so that it is level and its discs have one size from end to end."""

import functools
from dataclasses import dataclass

import cv2
import numpy as np

from ..utils.boxes import Array
from ..utils.photos import PAD_GREY, halved_towards, round_up, size_of

MAX_STRIP_WIDTH = 8192
# Interpolation alone would alias below this scale.
_LEAST_SCALE = 0.6


def _knots(axis: Array, disc_pixels: float) -> Array:
    """How far along the strip each point of the axis lies."""
    lengths = np.maximum(np.hypot(*np.diff(axis[:, :2], axis=0).T), 1e-3)
    return np.concatenate([[0], np.cumsum(lengths * 2 * disc_pixels / (axis[1:, 2] + axis[:-1, 2]))])


def length_in_discs(axis: Array) -> float:
    return float(_knots(axis, 1)[-1])


@dataclass(frozen=True)
class Strip:
    """The map from a strip's pixels to its photo's. An axis is K×3: points along a string, and the disc size there."""

    centres: Array
    """W×2: the photo's point at the middle of each column."""
    normals: Array
    """W×2: how far one row down moves on the photo."""
    height: int

    @classmethod
    def along(cls, axis: Array, disc_pixels: float, height: int, margin: float = 1.5, multiple: int = 1) -> "Strip":
        """`margin` is in discs beyond each end. The width is rounded up to a `multiple` by widening the margins."""
        knots = _knots(axis, disc_pixels)
        width = min(round_up(knots[-1] + 2 * margin * disc_pixels, multiple), MAX_STRIP_WIDTH)
        columns = np.arange(width) + 0.5 + (knots[-1] - width) / 2
        slopes = np.gradient(axis[:, :2], knots, axis=0)
        x, y, size, dx, dy = (np.interp(columns, knots, values) for values in (*axis.T, *slopes.T))
        steps = np.column_stack([dx, dy]) * (size / disc_pixels / np.maximum(np.hypot(dx, dy), 1e-9))[:, None]
        beyond = columns - columns.clip(0, knots[-1])
        return cls(np.column_stack([x, y]) + beyond[:, None] * steps, steps[:, ::-1] * (-1, 1), height)

    @property
    def width(self) -> int:
        return len(self.centres)

    def to_photo(self, points: Array) -> Array:
        """N×2 points on the strip, as points on the photo."""
        both = self._at(points[:, 0])
        return np.asarray(both[:, :2] + both[:, 2:] * (points[:, 1:2] - self.height / 2))

    def normals_at(self, xs: Array) -> Array:
        return self._at(xs)[:, 2:]

    def _at(self, xs: Array) -> Array:
        """The centre and the normal, between columns."""
        columns = np.minimum(np.maximum(xs - 0.5, 0), self.width - 1)
        before = columns.astype(int)
        values, slopes = self._table
        return np.asarray(values[before] + slopes[before] * (columns - before)[:, None])

    @functools.cached_property
    def _table(self) -> tuple[Array, Array]:
        values = np.concatenate([self.centres, self.normals], 1)
        return values, np.diff(values, axis=0, append=values[-1:])

    def cut(self, image: Array) -> Array:
        """What lies beyond the photo is grey."""
        reach, photo = abs(self.normals) * self.height / 2 + 4, np.array(size_of(image))
        start = (self.centres - reach).min(0).clip(0, photo - 1).astype(int)
        end = np.maximum((self.centres + reach).max(0).clip(0, photo).astype(int), start + 1)
        wanted = np.maximum((end - start) / np.hypot(*self.normals.T).mean() / (2 * _LEAST_SCALE), 1)
        window = halved_towards(image[start[1] : end[1], start[0] : end[0]], (int(wanted[0]), int(wanted[1])))
        scale = np.array(size_of(window)) / (end - start)
        rows = (np.arange(self.height, dtype=np.float32) + 0.5 - self.height / 2)[:, None]
        # OpenCV measures from the middles of pixels.
        centres = ((self.centres - start) * scale - 0.5).astype(np.float32)
        normals = (self.normals * scale).astype(np.float32)
        xs, ys = (centres[:, side] + rows * normals[:, side] for side in (0, 1))
        return cv2.remap(window, xs, ys, cv2.INTER_LINEAR, borderValue=(PAD_GREY,) * 3)
