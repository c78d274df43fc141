"""Sorting the units on a strip into chains, and counting them."""

from dataclasses import dataclass

import numpy as np

from ..models.reader_layout import Heatmap
from ..utils.boxes import Array
from .maps import SUBCELL_SIZE, ReaderMaps, peaks

_LEAST_UNIT, _LEAST_END = 0.2, 0.25
_MAYBE_BARE_END, _BARE_END = 0.25, 0.4
_FEWEST_UNITS = 3
_SMALLEST_PITCH = 10.5
"""In the strip's pixels. Closer discs are miscounted more often than not."""
# In discs.
_CHAINS_APART, _CLOSEST_UNITS = 0.3, 0.12
# Perspective makes the pitch grow from one end to the other, by up to this share of it to either side.
_STRETCHES = np.linspace(-0.2, 0.2, 17)
_LIKELIHOODS = np.exp(-((_STRETCHES / 0.3) ** 2))
_LEAST_CONTRAST, _CLEAR_LEAD = 0.08, 1.5


@dataclass(frozen=True)
class ReadChain:
    points: Array
    """Its units on the strip, from left to right."""
    ends_show: bool
    is_counted: bool
    """Whether `points` has every unit, the hidden ones too. That takes both ends, and a spacing beyond doubt."""


def read_chains(maps: ReaderMaps, disc_pixels: float, is_on_string: Array) -> list[ReadChain]:
    """From the top of the strip down. `is_on_string` is a mask of the heat maps' cells."""
    units = (maps.heat[Heatmap.SOUND] + maps.heat[Heatmap.MISSING]) * is_on_string
    points, _ = peaks(units, _LEAST_UNIT, (_CLOSEST_UNITS * disc_pixels, _CHAINS_APART * disc_pixels))
    points = points[np.argsort(points[:, 1])]
    rows = np.split(points, np.flatnonzero(np.diff(points[:, 1]) > _CHAINS_APART * disc_pixels / 2) + 1)
    return [_chain(maps, units, row[np.argsort(row[:, 0])]) for row in rows if len(row) >= _FEWEST_UNITS]


def _chain(maps: ReaderMaps, units: Array, points: Array) -> ReadChain:
    # A fitting beyond the end may pass for one more unit, so the end is the likeliest of the outer three.
    ends, gaps = (maps.heat_at(heatmap, points) for heatmap in (Heatmap.END, Heatmap.MISSING))
    ends[[0, -1]] += gaps[[0, -1]] > _BARE_END
    first, last = int(ends[:3].argmax()), len(ends) - 1 - int(ends[:-4:-1].argmax())
    if min(ends[first], ends[last]) < _LEAST_END or last - first < _FEWEST_UNITS - 1:
        return ReadChain(points, False, False)
    inner = points[first : last + 1]
    xs = (np.arange(units.shape[1]) + 0.5) * SUBCELL_SIZE[0]
    rows = (np.interp(xs, *inner.T) // SUBCELL_SIZE[1]).astype(int).clip(0, len(units) - 1)
    grid = _regular_grid(xs, units[rows, np.arange(len(xs))], inner[:, 0])
    may_go_on = (np.delete(gaps, np.s_[first : last + 1]) > _MAYBE_BARE_END).any()
    if grid is None or may_go_on or np.diff(grid).mean() < _SMALLEST_PITCH:
        return ReadChain(points, True, False)
    return ReadChain(np.column_stack([grid, np.interp(grid, *inner.T)]), True, True)


def _regular_grid(xs: Array, profile: Array, seen: Array) -> Array | None:
    """The evenly spaced units from the first seen to the last that lie on the profile's crests, between its troughs."""
    likely = round((seen[-1] - seen[0]) / max(np.median(np.diff(seen)), 1)) + 1
    tries = []
    for count in range(max(min(likely, len(seen)) - 3, _FEWEST_UNITS), max(likely, len(seen)) + 5):
        steps = np.linspace(0, 1, 2 * count - 1)
        grids = seen[0] + (seen[-1] - seen[0]) * (steps + np.outer(_STRETCHES, steps * (1 - steps)))
        values = np.interp(grids, xs, profile)
        contrasts = (values[:, 2:-1:2].mean(1) - values[:, 1::2].mean(1)) * _LIKELIHOODS
        tries.append((contrasts.max(), grids[contrasts.argmax(), ::2]))
    (best, grid), (second, _) = sorted(tries, key=lambda each: -each[0])[:2]
    return grid if best > max(_LEAST_CONTRAST, _CLEAR_LEAD * second) else None
