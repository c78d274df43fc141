"""Which disc damage is on, from a string's readings at both sizes. What they disagree on is left unknown."""

import numpy as np

from ..models.reader_layout import Field
from ..utils.boxes import Array
from . import columns
from .reader import StringReading, StripReading

_CLEAR_DIRECTION = 0.12
_NEAREST_UNIT = 0.6
"""In pitches."""


def pins_on_the_right(reading: StringReading) -> bool | None:
    """Whether the tower is at the start of its axis; None if the caps don't show it."""
    lead = np.mean([each.fields[Field.PINS_RIGHT] for each in _strips(reading)]) - 0.5
    return bool(lead > 0) if abs(lead) > _CLEAR_DIRECTION else None


def count_discs(reading: StringReading) -> float:
    """A composite string is one rod, whose sheds are no discs."""
    counts = {len(chain.points) for each in _strips(reading) for chain in each.chains if chain.is_counted}
    return counts.pop() if len(counts) == 1 and reading.discs.fields[Field.COMPOSITE] < 0.5 else np.nan


def number_units(reading: StringReading, points: Array) -> dict[str, Array]:
    """The chain and the unit that each point on the photo is at."""
    discs, is_rightward = count_discs(reading), pins_on_the_right(reading)
    chain_numbers, from_left = np.full((2, len(points)), np.nan)
    for source in _strips(reading):
        units = [source.strip.to_photo(chain.points) for chain in source.chains]
        nearest = [np.linalg.norm(points[:, None] - each, axis=2).min(1) for each in units]
        for index, number in enumerate(np.argmin(nearest, 0) if units else ()):
            if source is reading.discs:
                chain_numbers[index] = number + 1
            if source.chains[number].is_counted:
                from_left[index] = _unit_at(units[number], points[index])
    is_known = np.isfinite(discs) and is_rightward is not None
    disc = (from_left if is_rightward else discs + 1 - from_left) if is_known else np.full(len(points), np.nan)
    return {columns.CHAIN: chain_numbers, columns.DISC: disc, columns.DISCS: np.full(len(points), discs)}


def _unit_at(units: Array, point: Array) -> float:
    """From 1, or NaN beyond an end. Chips lie to one side of their unit, so only the way along the chain counts."""
    index = int(np.linalg.norm(units - point, axis=1).argmin())
    step = np.gradient(units, axis=0)[index]
    return index + 1 if abs((point - units[index]) @ step) < _NEAREST_UNIT * (step @ step) else np.nan


def _strips(reading: StringReading) -> list[StripReading]:
    return [reading.discs, *filter(None, [reading.close_up])]
