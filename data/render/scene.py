"""A whole scene, as a camera would record it."""

import cv2
import numpy as np

from ...utils.boxes import Array, Detections, sides
from .backdrop import draw_ground, draw_lattice
from .strings import draw_string

_LEAST_VISIBLE_DEFECT = 0.5


def render_scene(seed: int, number: int, size: tuple[int, int]) -> tuple[Array, Detections]:
    """Scene `number` of the series `seed`: the same wherever and in whatever order it is rendered."""
    rng = np.random.default_rng([seed, number])
    picture = draw_ground(rng, size)
    for _ in range(rng.integers(3)):
        draw_lattice(picture, rng)

    heading = rng.choice([0, np.pi]) + rng.normal(0, 0.5)
    across = np.array([-np.sin(heading), np.cos(heading)])
    rows = []
    # Two strings keep to their own lanes, so that neither hides the other.
    for lane in (-0.17, 0.17) if rng.random() < 0.4 else (rng.uniform(-0.15, 0.15),):
        centre = np.array(size) / 2 + size[0] * (lane * across + rng.uniform(-0.12, 0.12) * across[::-1] * (1, -1))
        rows += draw_string(picture, rng, centre, heading + rng.uniform(-0.08, 0.08))

    table = np.array(rows)
    visible = table[:, 1:].clip(0, size * 2)
    share = sides(visible).prod(1) / sides(table[:, 1:]).prod(1)
    labels = Detections.of(visible, table[:, 0])[share > np.where(table[:, 0] == 0, 0, _LEAST_VISIBLE_DEFECT)]
    return _photograph(picture, rng), labels


def _photograph(picture: Array, rng: np.random.Generator) -> Array:
    haze = rng.uniform(0, 0.25)
    blurred = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.3, 0.6 + picture.shape[1] / 1500))
    noise = rng.standard_normal((*picture.shape[:2], 1), np.float32) * rng.uniform(0, 5)
    return np.asarray((blurred * np.float32(1 - haze) + (noise + 210 * haze)).clip(0, 255), np.uint8)
