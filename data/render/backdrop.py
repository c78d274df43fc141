"""What lies far behind a string: a patch of a real photo, or made-up land and sky."""

from collections.abc import Callable

import cv2
import numpy as np

from ...utils.boxes import Array, Detections, sides
from .chance import Rng, direction, log_uniform, pick, smooth_noise, tinted

Backgrounds = Callable[[Rng], tuple[Array, Detections]]
"""Gives a photo by chance, with the boxes on it that must stay out of a scene."""

_LAND = [(80, 115, 60), (125, 145, 85), (150, 130, 100), (185, 170, 140), (45, 70, 45), (110, 125, 120), (60, 120, 95)]
_LAND += [(130, 100, 70), (70, 85, 105), (215, 215, 215)]
_SKIES = [(200, 210, 225), (235, 235, 238), (130, 170, 225), (165, 170, 180)]
_SMALLEST_PATCH = 48
_PHOTO_SHARE = 0.7


def draw_backdrop(rng: Rng, size: tuple[int, int], backgrounds: Backgrounds | None, roughness: float = 1.0) -> Array:
    patch = _free_patch(rng, *backgrounds(rng)) if backgrounds and rng.random() < _PHOTO_SHARE else None
    return _draw_land(rng, size, roughness) if patch is None else _spread(rng, patch, size)


def _draw_land(rng: Rng, size: tuple[int, int], roughness: float) -> Array:
    # Colour varies slowly, so it is made small and enlarged.
    small, long_side = (size[0] // 4 + 1, size[1] // 4 + 1), max(size) / 4
    first, second = (tinted(rng, pick(rng, _LAND), 0.12) for _ in range(2))
    fields = 0.5 + smooth_noise(rng, small, long_side / 3) + 0.5 * smooth_noise(rng, small, long_side / 14)
    land = first + fields.clip(0, 1)[..., None] * (second - first)
    for _ in range(rng.integers(5) if rng.random() < 0.4 else 0):
        corners = rng.uniform(0, small) + rng.normal(0, long_side / 4, (4, 2))
        cv2.fillConvexPoly(land, cv2.convexHull(corners.astype(np.int32)), tinted(rng, pick(rng, _LAND), 0.2).tolist())
    colour = cv2.resize(land.clip(0, 255).astype(np.uint8), size)

    cell = log_uniform(rng, 1.5, 9)
    grain = smooth_noise(rng, size, cell) + smooth_noise(rng, size, cell * rng.uniform(2.5, 6))
    if rng.random() < 0.12:
        rows = direction(rng.uniform(0, np.pi)).astype(np.float32) * np.float32(log_uniform(rng, 0.15, 1.2))
        xs, ys = (np.arange(length, dtype=np.float32) for length in size)
        grain += 2 * np.sin(xs * rows[0] + ys[:, None] * rows[1])
    gain = cv2.convertScaleAbs(grain, alpha=128 * roughness * log_uniform(rng, 0.04, 0.33), beta=128)
    image = cv2.multiply(colour, cv2.cvtColor(gain, cv2.COLOR_GRAY2RGB), scale=1 / 128)
    if rng.random() < 0.25:
        sky = ((rng.uniform(0.2, 1.5) - np.linspace(0, 1, size[1], dtype=np.float32)) * rng.uniform(4, 40)).clip(0, 1)
        share, above = np.repeat(sky[:, None], size[0], 1), np.empty_like(image)
        above[:] = tinted(rng, pick(rng, _SKIES), 0.04)
        image = cv2.blendLinear(image, above, 1 - share, share)
    return image


def _free_patch(rng: Rng, photo: Array, taken: Detections) -> Array | None:
    """The part of the photo above, below or beside all its boxes."""
    if not len(taken):
        return photo
    (height, width), margin = photo.shape[:2], 0.01 * max(photo.shape)
    (left, top), (right, bottom) = taken.xyxy[:, :2].min(0) - margin, taken.xyxy[:, 2:].max(0) + margin
    bands = np.array([(0, 0, width, top), (0, bottom, width, height), (0, 0, left, height), (right, 0, width, height)])
    bands = bands[sides(bands).min(1) >= _SMALLEST_PATCH].astype(int)
    if not len(bands):
        return None
    left, top, right, bottom = pick(rng, list(bands), list(sides(bands).min(1) ** 2))
    return photo[top:bottom, left:right]


def _spread(rng: Rng, patch: Array, size: tuple[int, int]) -> Array:
    """Turned, scaled and recoloured; mirrored where it runs out."""
    scale = log_uniform(rng, 0.7, 2) * max(1, max(size) / (2 * max(patch.shape)))
    middle = rng.uniform(0.25, 0.75, 2) * patch.shape[1::-1]
    matrix = cv2.getRotationMatrix2D(middle.tolist(), rng.uniform(0, 360) * (rng.random() < 0.6), scale)
    matrix[:, 2] += np.array(size) / 2 - middle
    image = cv2.warpAffine(patch, matrix, size, borderMode=cv2.BORDER_REFLECT)
    contrast = rng.uniform(0.85, 1.35)
    colours = (np.eye(3) + rng.normal(0, 0.035, (3, 3))) * contrast
    return cv2.transform(image, np.column_stack([colours, np.full(3, (1 - contrast) * rng.uniform(90, 170))]))
