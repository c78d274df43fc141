"""Positions on the Earth, as (latitude, longitude) in degrees."""

import numpy as np
from numpy.typing import ArrayLike

from .boxes import Array

SITE_METRES = 100
_EARTH_METRES = 6_371_000
# Closer positions count as one, so that a hovering drone's photos don't make pairs by the million.
_GRID_METRES = 10


def is_position(latitude: float, longitude: float) -> bool:
    """A receiver with no fix writes zeros."""
    return bool(latitude or longitude) and abs(latitude) <= 90 and abs(longitude) <= 180


def to_points(positions: ArrayLike) -> Array:
    """N×3 in metres. Over a few kilometres, a straight line between two is as long as the way along the ground."""
    latitude, longitude = np.radians(np.reshape(positions, (-1, 2))).T
    directions = np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)
    return _EARTH_METRES * np.column_stack(directions)


def middle_of(points: Array) -> tuple[float, float]:
    x, y, z = points.mean(0)
    return float(np.degrees(np.arctan2(z, np.hypot(x, y)))), float(np.degrees(np.arctan2(y, x)))


def same_site_pairs(points: Array) -> Array:
    """Index pairs, 2×N, that join up the points within SITE_METRES of each other."""
    from scipy.spatial import KDTree  # late, since it is slow to import and one photo needs none of it

    _, first, spot_of = np.unique((points / _GRID_METRES).round(), axis=0, return_index=True, return_inverse=True)
    near = KDTree(points[first]).query_pairs(SITE_METRES, output_type="ndarray").T
    return np.concatenate([[np.arange(len(points)), first[spot_of.flatten()]], first[near]], axis=1)
