"""Solids of revolution, projected to pixels. Lengths are in disc diameters, and the axis is x."""

from dataclasses import dataclass

import numpy as np

from ...utils.boxes import Array

_POINTS_PER_PIXEL = 1.5
_INDEX_BITS = 22


@dataclass(frozen=True)
class View:
    tilt: float
    """Radians out of the image's plane; above zero, the pin points at the camera."""
    heading: float
    """Radians from the image's x axis. It turns the light alone: sprites are drawn level."""
    resolution: float
    """Pixels a diameter."""

    @property
    def shape(self) -> tuple[int, int]:
        width = 1.5 * np.cos(self.tilt) + 1.1 * abs(np.sin(self.tilt))
        return round(1.1 * self.resolution) + 2, round(min(width, 1.6) * self.resolution) + 2

    @property
    def pose(self) -> Array:
        """From a solid's directions to the camera's."""
        (cos_t, cos_h), (sin_t, sin_h) = np.cos([self.tilt, self.heading]), np.sin([self.tilt, self.heading])
        tilted = np.array([[cos_t, 0, -sin_t], [0, 1, 0], [sin_t, 0, cos_t]])
        return (np.array([[cos_h, -sin_h, 0], [sin_h, cos_h, 0], [0, 0, 1]]) @ tilted).astype(np.float32)

    def steps(self, length: float) -> int:
        """How many points along a line leave no pixel out."""
        return int(_POINTS_PER_PIXEL * self.resolution * length) + 3


@dataclass(frozen=True)
class Surface:
    """What shows of a solid: a row for each pixel that it covers."""

    pixels: Array
    nearness: Array
    points: Array
    normals: Array


def revolve(outline: Array, view: View, rim: Array | None = None) -> Surface:
    """`outline` holds (place, radius) from the axis round to the axis. `rim` cuts it to a radius for each angle."""
    along = np.concatenate([[0], np.hypot(*np.diff(outline, axis=0).T).cumsum()])
    steps = np.linspace(0, along[-1], view.steps(along[-1]))
    position, radius = (np.interp(steps, along, column).astype(np.float32) for column in outline.T)
    angles = np.linspace(0, 2 * np.pi, view.steps(2 * np.pi * radius.max()), dtype=np.float32)
    radii = radius[:, None]
    if rim is not None:
        # Points beyond the break collapse onto the axis, inside the metal.
        radii = radii * (radii <= np.interp(angles, np.linspace(0, 2 * np.pi, len(rim)), rim))
    cos, sin = np.cos(angles), np.sin(angles)
    pixels, nearness, rings, turns = project(position[:, None], radii * sin, radii * cos, view)
    outward, axial = np.gradient(position)[rings], -np.gradient(radius)[rings]
    normals = np.column_stack([axial, outward * sin[turns], outward * cos[turns]])
    points = np.column_stack([position[rings], radius[rings] * sin[turns], radius[rings] * cos[turns]])
    return Surface(pixels, nearness, points, normals / (np.hypot(axial, outward)[:, None] + 1e-9))


def project(x: Array, y: Array, z: Array, view: View) -> tuple[Array, Array, Array, Array]:
    """For a grid of points: the pixels covered and, for each, its nearest point's nearness, row and column."""
    height, width = view.shape
    cos, sin = float(np.cos(view.tilt)), float(np.sin(view.tilt))
    columns = ((x * cos - z * sin) * view.resolution + width / 2).astype(np.int32).clip(0, width - 1)
    rows = (y * view.resolution + height / 2).astype(np.int32)
    nearness = x * sin + z * cos
    # Depth and index share one number, so that a single maximum is the depth test.
    keys = ((nearness.ravel() + 2) * 4096).astype(np.int64) << _INDEX_BITS | np.arange(nearness.size)
    nearest = np.zeros(height * width, np.int64)
    np.maximum.at(nearest, (rows * width + columns).ravel(), keys)
    pixels = np.flatnonzero(nearest)
    winners = nearest[pixels] & (1 << _INDEX_BITS) - 1
    grid_rows, grid_columns = np.divmod(winners, nearness.shape[1])
    return pixels, nearness.ravel()[winners], grid_rows, grid_columns
