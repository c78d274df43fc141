"""Which end of a string is at the tower, from how it hangs. That holds also where its caps can't be made out."""

import numpy as np

from ...utils.boxes import Array
from ...utils.grouping import rows_by

_HANGING, _LEVEL = 0.8, 0.55
"""Sines of a string's slope."""
_IN_LINE, _SAME_LEVEL_METRES, _PAIR_LENGTHS = 0.85, 1.2, (1.1, 4.0)
_MOST_COMPARED = 200


def tower_end_signs(site: Array, point: Array, span: Array, is_certain: Array) -> Array:
    """1 where the span starts at the tower, -1 where it ends there, and 0 where that is unsure.

    A suspension string hangs from the tower. Tension strings come in pairs, back to back with the tower between them.
    """
    length = np.linalg.norm(span, axis=1) + 1e-9
    direction = span / length[:, None]
    signs = -np.sign(direction[:, 2]) * (abs(direction[:, 2]) > _HANGING)
    is_level = (abs(direction[:, 2]) < _LEVEL) & is_certain
    for own in rows_by(np.where(is_level, site, -1), int(site.max(initial=0)) + 1):
        if 1 < len(own) < _MOST_COMPARED:
            gaps = point[own, None] - point[own]
            metres = np.linalg.norm(gaps, axis=2) + 1e-9
            away = np.einsum("abi,ai->ab", gaps, direction[own]) / metres
            lengths = metres / length[own, None]
            is_pair = (abs(away) > _IN_LINE) & (abs(away.T) > _IN_LINE) & (abs(gaps[..., 2]) < _SAME_LEVEL_METRES)
            is_pair &= (lengths > _PAIR_LENGTHS[0]) & (lengths < _PAIR_LENGTHS[1])
            signs[own] = np.sign((np.sign(away) * is_pair).sum(1))
    return np.asarray(signs)
