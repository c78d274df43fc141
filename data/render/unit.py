"""One cap-and-pin unit, drawn as a lit surface of revolution.

Lengths are in disc diameters. The axis runs along x, from the cap towards the pin.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ...utils.boxes import Array

_SPRITE_SPAN = 1.3
_MOST_PIXELS_A_DIAMETER = 56
# Outlines, as (place on the axis, radius).
_CAP = [(-0.33, 0), (-0.33, 0.09), (-0.29, 0.13), (-0.15, 0.14), (-0.09, 0.18), (-0.03, 0.19), (0.03, 0.13)]
_PIN = [(0.04, 0.04), (0.3, 0.04), (0.3, 0)]
_SHELL = [(-0.04, 0.18), (-0.02, 0.33), (0.02, 0.46), (0.06, 0.5), (0.09, 0.48), (0.06, 0.42), (0.13, 0.36)]
_RIBS = [(0.05, 0.3), (0.12, 0.24), (0.05, 0.17), (0.06, 0.1)]


@dataclass(frozen=True)
class Look:
    """What all the units of one string share."""

    diameter: float
    """In pixels."""
    tilt: float
    """Radians out of the picture's plane; above zero, the pin points at the camera."""
    heading: float
    """Radians from the picture's x axis."""
    shell_colour: Array
    metal_colour: Array
    opacity: float
    depth: float
    """Stretches the shell along the axis, from a flat plate to a bell."""
    light: Array


def draw_unit(look: Look, with_shell: bool) -> Array:
    """A square float sprite of premultiplied RGBA, centred on the unit."""
    resolution = min(1.5 * look.diameter, _MOST_PIXELS_A_DIAMETER)
    parts = [_surface(np.array(_CAP + _PIN), look, resolution, look.metal_colour, 1.0, gloss=0.15)]
    if with_shell:
        outline = np.array(_SHELL + _RIBS) * (look.depth, 1)
        parts.append(_surface(outline, look, resolution, look.shell_colour, look.opacity, gloss=0.6))
    points, colours = (np.concatenate(column) for column in zip(*parts, strict=True))

    side = round(_SPRITE_SPAN * resolution)
    pixels = (points[:, :2] * resolution + side / 2).astype(int).clip(0, side - 1)
    sprite = np.zeros((side, side, 4), np.float32)
    # Painted from far to near, so that the nearest point of each pixel stays.
    order = np.argsort(points[:, 2])
    sprite[pixels[order, 1], pixels[order, 0]] = colours[order]
    final = max(3, round(_SPRITE_SPAN * look.diameter))
    return cv2.resize(sprite, (final, final), interpolation=cv2.INTER_AREA if final < side else cv2.INTER_LINEAR)


def _surface(
    outline: Array, look: Look, resolution: float, colour: Array, opacity: float, gloss: float
) -> tuple[Array, Array]:
    """Points (x, y, nearness) that face the camera, dense enough to leave no pixel out, and their colours."""
    along = np.concatenate([[0], np.linalg.norm(np.diff(outline, axis=0), axis=1).cumsum()])
    steps = np.linspace(0, along[-1], int(1.6 * resolution * along[-1]) + 2)
    place, radius = (np.interp(steps, along, column).astype(np.float32)[:, None] for column in outline.T)
    turns = np.linspace(0, 2 * np.pi, int(10 * resolution * radius.max()) + 8, dtype=np.float32)

    def revolved(axial: Array, radial: Array) -> Array:
        xyz = np.broadcast_arrays(axial, radial * np.cos(turns), radial * np.sin(turns))
        return np.asarray(np.stack(xyz, -1).reshape(-1, 3) @ _pose(look).T)

    normals = revolved(-np.gradient(radius, axis=0), np.gradient(place, axis=0))
    facing = normals[:, 2] > 0
    normals = normals[facing] / np.linalg.norm(normals[facing], axis=1, keepdims=True)
    halfway = look.light + np.array([0, 0, 1])
    glare = gloss * (normals @ (halfway / np.linalg.norm(halfway))).clip(0) ** 24
    lit = (0.4 + 0.7 * (normals @ look.light).clip(0))[:, None] * colour * opacity + 255 * glare[:, None]
    return revolved(place, radius)[facing], np.column_stack([lit, np.full(len(lit), opacity)])


def _pose(look: Look) -> Array:
    (cos_t, cos_h), (sin_t, sin_h) = np.cos([look.tilt, look.heading]), np.sin([look.tilt, look.heading])
    tilted = np.array([[cos_t, 0, -sin_t], [0, 1, 0], [sin_t, 0, cos_t]])
    return (np.array([[cos_h, -sin_h, 0], [sin_h, cos_h, 0], [0, 0, 1]]) @ tilted).astype(np.float32)
