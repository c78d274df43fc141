"""What weather, a lens and a small sensor do to an image."""

import cv2
import numpy as np

from ...utils.boxes import Array
from ..sensor import add_noise
from .chance import Rng, direction, log_uniform, tinted


def photograph(image: Array, rng: Rng, disc: float, severity: float = 1.0) -> Array:
    """`disc` is the smallest disc's size in pixels: blur stops short of wiping it out."""

    def happens(chance: float) -> bool:
        return rng.random() < chance * severity

    if happens(0.05):
        image = _rain(image, rng)
    if happens(0.15):
        image = cv2.filter2D(image, -1, motion_kernel(rng, min(rng.uniform(0.05, 0.16) * disc, 11)))
    image = cv2.GaussianBlur(image, (0, 0), log_uniform(rng, 0.3, 0.45 + min(disc, 80) / 75))
    if happens(0.3):
        amount = rng.uniform(0.4, 1.8)
        image = cv2.addWeighted(image, 1 + amount, cv2.GaussianBlur(image, (0, 0), rng.uniform(0.8, 2)), -amount, 0)

    haze = rng.uniform(0, 0.45) if happens(0.35) else 0.0
    exposure = log_uniform(rng, 1.1, 1.9) if happens(0.18) else rng.uniform(0.45, 0.8) if happens(0.06) else 1.0
    levels = np.linspace(0, 1, 256)[:, None] ** log_uniform(rng, 0.8, 1.35) * (1 - haze) + haze * tinted(rng, [0.8] * 3)
    curve = (255 * exposure * levels * tinted(rng, [1] * 3, 0.05)).clip(0, 255).astype(np.uint8)
    image = add_noise(cv2.LUT(image, curve[:, None]), rng, log_uniform(rng, 0.7, 5))
    if happens(0.5):
        content = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 95))])[1]
        image = np.asarray(cv2.imdecode(content, cv2.IMREAD_COLOR))
    return image


def motion_kernel(rng: Rng, length: float, angle: float | None = None) -> Array:
    reach = int(length / 2) + 1
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    run = direction(rng.uniform(0, np.pi) if angle is None else angle) * length / 2
    xs, ys = np.round(reach + np.linspace(-run, run, 32)).astype(int).T
    np.add.at(kernel, (ys, xs), 1 / 32)
    return kernel


def _rain(image: Array, rng: Rng) -> Array:
    drops = (rng.random(image.shape[:2], np.float32) < rng.uniform(0.001, 0.008)) * np.float32(rng.uniform(400, 1200))
    streaks = cv2.convertScaleAbs(
        cv2.filter2D(drops, -1, motion_kernel(rng, rng.uniform(9, 20), rng.normal(np.pi / 2, 0.25)))
    )
    return cv2.add(image, cv2.cvtColor(streaks, cv2.COLOR_GRAY2RGB))
