"""Sorting the units on a strip into chains, and numbering them."""

from dataclasses import dataclass

import numpy as np

from ..models.reader_layout import Heatmap
from ..utils.boxes import Array
from .maps import ReaderMaps, peaks

_LEAST_UNIT, _LEAST_END = 0.25, 0.3
_FEWEST_UNITS = 3
# In discs.
_CHAINS_APART, _CLOSEST_UNITS = 0.3, 0.12
_MOST_HIDDEN = 2
_LARGEST_SLIP = 0.3
"""How far a gap may be from a whole number of pitches."""


@dataclass(frozen=True)
class ReadChain:
    points: Array
    """Its units on the strip, from left to right."""
    numbers: Array | None
    """Theirs from 1, allowing for hidden ones; None unless both ends show and the spacing leaves no doubt."""
    ends_show: bool


def read_chains(maps: ReaderMaps, disc_pixels: float, is_on_string: Array) -> list[ReadChain]:
    """From the top of the strip down. `is_on_string` is a mask of the heat maps' cells."""
    units = (maps.heat[Heatmap.SOUND] + maps.heat[Heatmap.MISSING]) * is_on_string
    points, heights = peaks(units, _LEAST_UNIT, (_CLOSEST_UNITS * disc_pixels, _CHAINS_APART * disc_pixels))
    order = np.argsort(points[:, 1])
    groups = np.split(order, np.flatnonzero(np.diff(points[order, 1]) > _CHAINS_APART * disc_pixels / 2) + 1)
    return [_chain(maps, points[group], heights[group]) for group in groups if len(group) >= _FEWEST_UNITS]


def _chain(maps: ReaderMaps, points: Array, heights: Array) -> ReadChain:
    order = np.argsort(points[:, 0])
    points, heights = points[order], heights[order]
    pitch = np.median(np.diff(points[:, 0]))
    while len(points) > _FEWEST_UNITS and (gaps := np.diff(points[:, 0])).min() < 0.55 * pitch:
        twin = gaps.argmin() + heights[gaps.argmin() : gaps.argmin() + 2].argmin()
        points, heights = np.delete(points, twin, 0), np.delete(heights, twin)
    ends_show = bool((maps.heat_at(Heatmap.END, points[[0, -1]]) > _LEAST_END).all())
    steps = _steps(np.diff(points[:, 0])) if ends_show else None
    return ReadChain(points, None if steps is None else np.concatenate([[1], 1 + steps.cumsum()]), ends_show)


def _steps(gaps: Array) -> Array | None:
    """How many pitches each gap is. Perspective changes the pitch slowly along the chain."""
    if gaps.min() <= 0:
        return None
    indices = np.arange(len(gaps))
    guesses = np.maximum((gaps / np.median(gaps)).round(), 1)
    pitches = np.polyval(np.polyfit(indices, gaps / guesses, int(len(gaps) > 4)), indices)
    steps = np.maximum((gaps / pitches).round(), 1)
    is_clear = abs(gaps / pitches - steps).max() < _LARGEST_SLIP and steps.max() <= _MOST_HIDDEN + 1
    return steps.astype(int) if is_clear else None
