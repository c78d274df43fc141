"""Random draws that the renderer's parts share."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np

from ...utils.boxes import Array

Rng = np.random.Generator
Item = TypeVar("Item")


def pick(rng: Rng, items: Sequence[Item], weights: Sequence[float] | None = None) -> Item:
    bounds = np.cumsum(np.ones(len(items)) if weights is None else weights)
    return items[int(np.searchsorted(bounds, rng.random() * bounds[-1]))]


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def tinted(rng: Rng, colour: Sequence[float] | Array, spread: float = 0.06) -> Array:
    return (np.asarray(colour) * rng.uniform(1 - spread, 1 + spread, 3)).astype(np.float32)


def smooth_noise(rng: Rng, size: tuple[int, int], cell: float) -> Array:
    """An H×W field of about unit spread, whose blobs are `cell` pixels wide."""
    shape = int(size[1] / cell) + 2, int(size[0] / cell) + 2
    return cv2.resize(rng.standard_normal(shape, np.float32), size, interpolation=cv2.INTER_CUBIC)


def direction(angle: float | Array) -> Array:
    return np.array([np.cos(angle), np.sin(angle)])


def across(forward: Array) -> Array:
    return np.array([-forward[1], forward[0]])
