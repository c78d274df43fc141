"""Which of a tower's strings are which on another flight."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...utils.boxes import Array
from .matcher import NEW, TRAITS, Pattern, align
from .sightings import GPS_METRES
from .strings import Strings
from .views import OTHER_VISIT_METRES

_LEAST_VARIANCE = 0.3**2


class Counterpart(NamedTuple):
    string: int
    margin: float
    is_reversed: bool


def same_strings(
    old: Strings, old_rows: Sequence[int], new: Strings, new_rows: Sequence[int], shift: Array
) -> dict[int, Counterpart]:
    """By old string. `shift` is where the old site is from the new one."""
    before, now = np.array(old_rows), np.array(new_rows)
    before = before[np.argsort(old.variance[before], kind="stable")]
    # Each take-off has its own zero of height, so the two are levelled by their strings.
    old_height, new_height = (
        np.average(s.point[rows, 2], weights=1 / s.variance[rows]) for s, rows in ((old, before), (new, now))
    )
    seen, known = _pattern(old, before, np.array([*shift, new_height - old_height])), _pattern(new, now, np.zeros(3))
    precision = np.diag(np.array([1.4 * GPS_METRES, 1.4 * GPS_METRES, OTHER_VISIT_METRES], np.float32) ** -2)
    labels, margins, _ = align(seen, known, np.zeros_like(seen.point), seen.variance, precision[None])
    return {
        row: Counterpart(int(now[label]), margin, bool(old.span[row] @ new.span[now[label]] < 0))
        for row, label, margin in zip(before.tolist(), labels[0], margins[0].tolist(), strict=True)
        if label != NEW
    }


def _pattern(strings: Strings, rows: Array, shift: Array) -> Pattern:
    # Damage that has gone says nothing against its string.
    trust = strings.trust[rows] * [name != "is damaged" for name in TRAITS]
    columns = strings.point[rows] + shift, strings.variance[rows] + _LEAST_VARIANCE, strings.traits[rows], trust
    return Pattern(np.ones((1, len(rows)), bool), *(each[None] for each in (*columns, strings.sightings[rows])))
