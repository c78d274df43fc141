"""Sums and choices over the rows of an array that share a label. Labels are whole numbers from 0."""

import numpy as np

from .boxes import Array


def sums_by(labels: Array, values: Array, count: int) -> Array:
    columns = values.reshape(len(values), int(np.prod(values.shape[1:]))).T
    return np.stack([np.bincount(labels, each, count) for each in columns], 1).reshape(count, *values.shape[1:])


def means_by(labels: Array, values: Array, count: int, weights: Array | None = None) -> Array:
    """Zero for a label that has no weight."""
    weights = np.ones(len(labels)) if weights is None else weights
    shares = weights / np.maximum(np.bincount(labels, weights, count), 1e-12)[labels]
    return sums_by(labels, (values.T * shares).T, count)


def best_by(labels: Array, scores: Array, count: int) -> Array:
    """Each label's row of the highest score, or -1."""
    order, best = np.lexsort((-scores, labels)), np.full(count, -1)
    firsts = order[np.diff(labels[order], prepend=-1) != 0]
    best[labels[firsts]] = firsts
    return best


def ranks_by(labels: Array, scores: Array) -> Array:
    """Each row's rank within its label, from 0 for the highest score."""
    order, ranks = np.lexsort((-scores, labels)), np.empty(len(labels), int)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks


def rows_by(labels: Array, count: int) -> list[Array]:
    """Each label's rows. Those of a negative label are left out."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.searchsorted(labels[order], np.arange(count + 1)))[1:-1]
