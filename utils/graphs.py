"""Joining things that are linked in pairs."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .boxes import Array


def groups_of(count: int, *pairs: Array) -> Array:
    """A group number for each of `count` things. Each array of `pairs` is 2×N, and puts its pairs in one group."""
    ends = np.concatenate([np.zeros((2, 0), int), *pairs], axis=1)
    links = coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1])
