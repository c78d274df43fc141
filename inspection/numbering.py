"""Which disc damage is on. What is in doubt is left unknown."""

import numpy as np

from ..models.reader_layout import Field
from ..utils.boxes import Array
from . import columns
from .reader import StringReading, StripReading

_CLEAR_DIRECTION, _CLOSE_UP_WEIGHT = 0.17, 0.7
_NEAREST_UNIT = 0.6
"""In pitches."""


def pins_on_the_right(reading: StringReading) -> bool | None:
    """Whether the tower is at the start of its axis; None if the caps don't show it."""
    far, near = (each.fields[Field.PINS_RIGHT] for each in (reading.discs, _closest(reading)))
    lead = far + _CLOSE_UP_WEIGHT * (near - far) - 0.5
    return bool(lead > 0) if abs(lead) > _CLEAR_DIRECTION else None


def count_discs(reading: StringReading) -> float:
    """A composite string is one rod, whose sheds are no discs."""
    counts = {len(chain.points) for chain in _closest(reading).chains if chain.is_counted}
    return counts.pop() if len(counts) == 1 and reading.discs.fields[Field.COMPOSITE] < 0.5 else np.nan


def number_units(reading: StringReading, points: Array) -> dict[str, Array]:
    """The chain and the unit that each point on the photo is at."""
    discs, is_rightward = count_discs(reading), pins_on_the_right(reading)
    chain_numbers, from_left = np.full((2, len(points)), np.nan)
    for source in (reading.discs, _closest(reading)):
        units = [source.strip.to_photo(chain.points) for chain in source.chains]
        nearest = [np.linalg.norm(points[:, None] - each, axis=2).min(1) for each in units]
        for index, number in enumerate(np.argmin(nearest, 0) if units else ()):
            if source is reading.discs:
                chain_numbers[index] = number + 1
            if source is _closest(reading) and source.chains[number].is_counted:
                from_left[index] = _unit_at(units[number], points[index])
    unknown = np.full(len(points), np.nan)
    unit = unknown if np.isnan(discs) else discs + 1 - from_left if is_rightward is False else from_left
    return {
        columns.CHAIN: chain_numbers,
        columns.UNIT: unit,
        columns.DISC: unknown if is_rightward is None else unit,
        columns.DISCS: np.full(len(points), discs),
    }


def _unit_at(units: Array, point: Array) -> float:
    """From 1, or NaN beyond an end. Chips lie to one side of their unit, so only the way along the chain counts."""
    index = int(np.linalg.norm(units - point, axis=1).argmin())
    step = np.gradient(units, axis=0)[index]
    return index + 1 if abs((point - units[index]) @ step) < _NEAREST_UNIT * (step @ step) else np.nan


def _closest(reading: StringReading) -> StripReading:
    """Discs that overlap blur into one another at the smaller size."""
    return reading.close_up or reading.discs
