"""Sensor noise, for rendered scenes, training images and low-light tests alike."""

import functools

import cv2
import numpy as np

from ..utils.boxes import Array

_SHEET_SIDE = 512
_SHEET_SPREAD = 32


@functools.cache
def _sheet() -> Array:
    """Drawing fresh noise would cost more than all the rest of an image."""
    noise = np.random.default_rng(0).normal(128, _SHEET_SPREAD, (_SHEET_SIDE, _SHEET_SIDE, 3))
    return np.tile(noise.round().clip(0, 255).astype(np.uint8), (2, 2, 1))


def add_noise(image: Array, rng: np.random.Generator, spread: float, gain: float = 1.0) -> Array:
    """`image` times `gain`, plus Gaussian noise whose deviation is `spread` grey levels."""
    noisy, share = np.empty_like(image), spread / _SHEET_SPREAD
    for top in range(0, image.shape[0], _SHEET_SIDE):
        for left in range(0, image.shape[1], _SHEET_SIDE):
            block = np.s_[top : top + _SHEET_SIDE, left : left + _SHEET_SIDE]
            (height, width), (y, x) = image[block].shape[:2], rng.integers(_SHEET_SIDE, size=2)
            noisy[block] = cv2.addWeighted(
                image[block], gain, _sheet()[y : y + height, x : x + width], share, -128 * share
            )
    return noisy
