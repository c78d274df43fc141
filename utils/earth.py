"""Positions on the Earth, as (latitude, longitude) in degrees."""

import math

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


def metres_between(first: tuple[float, float], second: tuple[float, float]) -> float:
    """For two that are a few kilometres apart at most."""
    east = ((second[1] - first[1] + 180) % 360 - 180) * math.cos(math.radians(first[0]))
    return _EARTH_METRES * math.radians(math.hypot(second[0] - first[0], east))


def middle_of(points: Array) -> tuple[float, float]:
    latitude, longitude = to_positions(points.mean(0, keepdims=True))[0].tolist()
    return latitude, longitude


def same_site_pairs(points: Array) -> Array:
    """Index pairs, 2×N, that join up the points within SITE_METRES of each other."""
    from scipy.spatial import KDTree  # late, since it is slow to import and one photo needs none of it

    _, first, spot_of = np.unique((points / _GRID_METRES).round(), axis=0, return_index=True, return_inverse=True)
    near = KDTree(points[first]).query_pairs(SITE_METRES, output_type="ndarray").T
    return np.concatenate([[np.arange(len(points)), first[spot_of.flatten()]], first[near]], axis=1)


def east_and_north(points: Array) -> Array:
    """N×2×3: the directions along the ground at each point."""
    east = np.cross([0, 0, 1], points)
    east /= np.maximum(np.linalg.norm(east, axis=1, keepdims=True), 1e-9)
    return np.stack([east, np.cross(points / _EARTH_METRES, east)], 1)


def moved(points: Array, metres: Array) -> Array:
    """Each point, moved by its own metres east and north."""
    return np.asarray(points + np.einsum("ni,nij->nj", metres[:, :2], east_and_north(points)))


def metres_from(origins: Array, points: Array) -> Array:
    """N×2: how far east and north each point is of its origin."""
    return np.asarray(np.einsum("nij,nj->ni", east_and_north(origins), points - origins))


def to_positions(points: Array) -> Array:
    x, y, z = points.T
    return np.degrees(np.column_stack([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]))
