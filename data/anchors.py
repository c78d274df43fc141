"""Anchors from label sizes, by K-means++ (Arthur and Vassilvitskii, 2007) under either paper's distance."""

from dataclasses import dataclass

import numpy as np

from ..utils.boxes import Array, box_iou
from ..utils.errors import InputError

# Nine centres are settled long before this many boxes, and a million would take minutes.
_MOST_BOXES = 20_000
_RESTARTS = 5
_MAX_ROUNDS = 100
_CHUNK = 20_000


@dataclass(frozen=True)
class AnchorFit:
    mean_iou: float
    """The mean, over labels, of the IoU with the nearest anchor."""
    best_possible_recall: float
    """The share of labels within the ratio threshold of some anchor."""


def size_iou(sizes: Array, anchors: Array) -> Array:
    """IoU of every pair of (w, h), as boxes with one corner in common."""
    return box_iou(np.pad(sizes, ((0, 0), (2, 0))), np.pad(anchors.reshape(-1, 2), ((0, 0), (2, 0))))


def measure_fit(sizes: Array, anchors: Array, threshold: float = 4.0) -> AnchorFit:
    overlap = reached = 0.0
    for start in range(0, len(sizes), _CHUNK):
        chunk = sizes[start : start + _CHUNK]
        overlap += size_iou(chunk, anchors).max(1).sum()
        misfit = np.abs(np.log(chunk.T[:, None, :]) - np.log(anchors.reshape(-1, 2).T[:, :, None]))
        reached += (misfit.max(0).min(0) < np.log(threshold)).sum()
    return AnchorFit(float(overlap / len(sizes)), float(reached / len(sizes)))


def fit_anchors(sizes: Array, metric: str, shape: tuple[int, int] = (3, 3), seed: int = 0) -> Array:
    """levels × anchors × (w, h): distinct whole numbers, in order of area."""
    if not len(sizes):
        raise InputError("the training photos have no labels to fit anchors to")
    rng = np.random.default_rng(seed)
    count = shape[0] * shape[1]
    sizes = (rng.choice(sizes, _MOST_BOXES, replace=False) if len(sizes) > _MOST_BOXES else sizes).clip(1)
    if len(np.unique(sizes.round(), axis=0)) < count:
        # Too few sizes to cluster: spread them as training's zoom will.
        sizes = rng.choice(sizes, 100 * count) * 2 ** rng.uniform(-0.7, 0.7, (100 * count, 1))
    centres = _euclidean_centres(sizes, count, seed) if metric == "euclidean" else _iou_centres(sizes, count, rng)
    distinct: set[tuple[int, int]] = set()
    for width, height in centres.round().clip(1).astype(int).tolist():
        while (width, height) in distinct:
            width, height = (width + 1, height) if width <= height else (width, height + 1)
        distinct.add((width, height))
    return np.array(sorted(distinct, key=lambda size: (size[0] * size[1], size)), np.float32).reshape(*shape, 2)


def _euclidean_centres(sizes: Array, count: int, seed: int) -> Array:
    from sklearn.cluster import KMeans  # a second to import, which the other distance needn't pay

    return np.asarray(KMeans(count, init="k-means++", n_init=_RESTARTS, random_state=seed).fit(sizes).cluster_centers_)


def _iou_centres(sizes: Array, count: int, rng: np.random.Generator) -> Array:
    tries = [_settle(sizes, _seed_centres(sizes, count, rng)) for _ in range(_RESTARTS)]
    return max(tries, key=lambda centres: size_iou(sizes, centres).max(1).mean())


def _seed_centres(sizes: Array, count: int, rng: np.random.Generator) -> Array:
    centres = sizes[[rng.integers(len(sizes))]]
    while len(centres) < count:
        odds = (1 - size_iou(sizes, centres).max(1).astype(np.float64)) ** 2 + 1e-12
        centres = np.vstack([centres, sizes[rng.choice(len(sizes), p=odds / odds.sum())]])
    return centres


def _settle(sizes: Array, centres: Array) -> Array:
    logs = np.log(sizes)
    for _ in range(_MAX_ROUNDS):
        nearest = size_iou(sizes, centres).argmax(1)
        members = np.bincount(nearest, minlength=len(centres))[:, None]
        # IoU goes by ratios, so a cluster's centre is its geometric mean.
        sums = np.stack([np.bincount(nearest, side, len(centres)) for side in logs.T], 1)
        moved = np.where(members > 0, np.exp(sums / members.clip(1)), centres).astype(sizes.dtype)
        if np.allclose(moved, centres, rtol=2e-3):
            break
        centres = moved
    return centres
