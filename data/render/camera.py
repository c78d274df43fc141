"""What weather, a lens and a small sensor do to a picture."""

import cv2
import numpy as np

from ...utils.boxes import Array
from ..sensor import add_noise
from .chance import Rng, direction, log_uniform, tinted


def photograph(picture: Array, rng: Rng, disc: float, severity: float = 1.0) -> Array:
    """`disc` is the smallest disc's size in pixels: blur stops short of wiping it out."""

    def happens(chance: float) -> bool:
        return rng.random() < chance * severity

    if happens(0.05):
        picture = _rain(picture, rng)
    if happens(0.15):
        picture = cv2.filter2D(picture, -1, _streak(rng, min(rng.uniform(0.05, 0.16) * disc, 11)))
    picture = cv2.GaussianBlur(picture, (0, 0), log_uniform(rng, 0.3, 0.45 + min(disc, 80) / 75))
    if happens(0.3):
        amount = rng.uniform(0.4, 1.8)
        picture = cv2.addWeighted(
            picture, 1 + amount, cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.8, 2)), -amount, 0
        )

    haze = rng.uniform(0, 0.45) if happens(0.35) else 0.0
    exposure = rng.uniform(1.1, 1.45) if happens(0.15) else rng.uniform(0.45, 0.8) if happens(0.06) else 1.0
    levels = np.linspace(0, 1, 256)[:, None] ** log_uniform(rng, 0.8, 1.35) * (1 - haze) + haze * tinted(rng, [0.8] * 3)
    curve = (255 * exposure * levels * tinted(rng, [1] * 3, 0.05)).clip(0, 255).astype(np.uint8)
    picture = add_noise(cv2.LUT(picture, curve[:, None]), rng, log_uniform(rng, 0.7, 5))
    if happens(0.5):
        content = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 95))])[1]
        picture = np.asarray(cv2.imdecode(content, cv2.IMREAD_COLOR))
    return picture


def _streak(rng: Rng, length: float, angle: float | None = None) -> Array:
    reach = int(length / 2) + 1
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    run = direction(rng.uniform(0, np.pi) if angle is None else angle) * length / 2
    xs, ys = np.round(reach + np.linspace(-run, run, 32)).astype(int).T
    np.add.at(kernel, (ys, xs), 1 / 32)
    return kernel


def _rain(picture: Array, rng: Rng) -> Array:
    drops = (rng.random(picture.shape[:2], np.float32) < rng.uniform(0.001, 0.008)) * np.float32(rng.uniform(400, 1200))
    streaks = cv2.convertScaleAbs(
        cv2.filter2D(drops, -1, _streak(rng, rng.uniform(9, 20), rng.normal(np.pi / 2, 0.25)))
    )
    return cv2.add(picture, cv2.cvtColor(streaks, cv2.COLOR_GRAY2RGB))
