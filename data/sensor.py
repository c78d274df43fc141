"""Sensor noise, for rendered scenes, training pictures and low-light tests alike."""

import functools

import cv2
import numpy as np

from ..utils.boxes import Array

_SHEET_SIDE = 512
_SHEET_SPREAD = 32


@functools.cache
def _sheet() -> Array:
    """Drawing fresh noise would cost more than all the rest of a picture."""
    noise = np.random.default_rng(0).normal(128, _SHEET_SPREAD, (_SHEET_SIDE, _SHEET_SIDE, 3))
    return np.tile(noise.round().clip(0, 255).astype(np.uint8), (2, 2, 1))


def add_noise(picture: Array, rng: np.random.Generator, spread: float, gain: float = 1.0) -> Array:
    """`picture` times `gain`, plus Gaussian noise whose deviation is `spread` grey levels."""
    noisy, share = np.empty_like(picture), spread / _SHEET_SPREAD
    for top in range(0, picture.shape[0], _SHEET_SIDE):
        for left in range(0, picture.shape[1], _SHEET_SIDE):
            block = np.s_[top : top + _SHEET_SIDE, left : left + _SHEET_SIDE]
            (height, width), (y, x) = picture[block].shape[:2], rng.integers(_SHEET_SIDE, size=2)
            noisy[block] = cv2.addWeighted(
                picture[block], gain, _sheet()[y : y + height, x : x + width], share, -128 * share
            )
    return noisy
