"""Which structure each placed string hangs on: a listed tower, or one that only its strings give away."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from ...utils.boxes import Array
from ...utils.earth import east_and_north, metres_from, moved
from ...utils.grouping import best_by, means_by, sums_by
from .sightings import DISC_METRES, RANGE_SHARE, Sightings

NOWHERE = -1
_SIZES, _SIZE_COSTS = np.array([0.15, 0.2, 0.255, 0.28, 0.32]), np.array([3, 3, 0, 0, 0.3])
"""What a disc may measure. The first two are a composite string's sheds, which have no count."""
_LEAST_RADIUS, _RADIUS_IN_STRINGS = 12.0, 4.0
"""How far a tower's strings reach from its middle: in metres, or in its strings' lengths if that is more."""
_APART, _NEARBY = 1.6, 3.5
"""In radii: the least that two structures are apart, and within which one could be taken for the other."""
_CANDIDATES, _CELL_METRES, _STRAY, _SURE_SHARE = 3, 6, 0.003, 0.97
_LEAST_SUPPORT = 2.0
"""The sum of confidences that proves an unlisted structure beside a listed one."""


@dataclass(frozen=True)
class Structures:
    """Indices count the listed towers, and then `unlisted`."""

    unlisted: Array
    """Points on the ground."""
    of_string: Array
    rival: Array
    """Another that it may well be on."""
    is_doubtful: Array
    """Whether it is too unsure of its tower to help to clear it."""
    scale: Array
    """Its discs' likeliest size over the usual."""
    of_record: Array
    """The one that each photo mainly shows."""


def find_structures(seen: Sightings, towers: Array, reach: float) -> Structures:
    """`towers` are points, with NaN for those that have no position."""
    rows, photos = np.flatnonzero(seen.has_pose), len(seen.cameras.point)
    of_string, rival = np.full((2, len(seen)), NOWHERE)
    is_doubtful, scale, of_record = np.zeros(len(seen), bool), np.ones(len(seen)), np.full(photos, NOWHERE)
    if not len(rows):
        return Structures(np.zeros((0, 3)), of_string, rival, is_doubtful, scale, of_record)
    record, listed = seen.record[rows], np.flatnonzero(np.isfinite(towers[:, 0]))
    lengths = means_by(record, np.linalg.norm(seen.span[rows], axis=1), photos, seen.confidence[rows] ** 4)
    radius = (_RADIUS_IN_STRINGS * lengths[record]).clip(_LEAST_RADIUS, 3 * _LEAST_RADIUS)
    anchors, is_moved = _anchors(seen, rows, radius, towers[listed], reach)
    names = np.concatenate([listed, len(towers) + np.arange(len(anchors) - len(listed)), [NOWHERE]])
    chosen, other, scale[rows] = _choose(seen, rows, radius, anchors)
    is_doubtful[rows] = (other != NOWHERE) | np.append(is_moved, False)[chosen]
    if len(listed):  # damage on an unlisted structure close by may be the listed tower's after all
        metres, nearest = (each[:, 0] for each in nearest_of(anchors[: len(listed)], anchors[chosen], 1))
        other = np.where((chosen >= len(listed)) & (metres < _NEARBY * radius), nearest, other)
    of_string[rows], rival[rows] = names[chosen], names[other]

    placed = rows[chosen != NOWHERE]
    _, pair = np.unique(seen.record[placed] * (names.max() + 1) + of_string[placed], return_inverse=True)
    prominence = np.bincount(pair, seen.confidence[placed] * seen.disc_pixels[placed] ** 2)[pair]
    main = best_by(seen.record[placed], prominence, photos)
    of_record[main >= 0] = of_string[placed[main[main >= 0]]]
    return Structures(anchors[len(listed) :], of_string, rival, is_doubtful, scale, of_record)


def nearest_of(targets: Array, points: Array, count: int) -> tuple[Array, Array]:
    """N×count distances and indices, nearest first; fewer columns if there are fewer targets."""
    count = min(count, len(targets))
    if len(targets) * len(points) < 100_000:  # SciPy takes longer to import than a small flight does to place
        distances = np.linalg.norm(points[:, None] - targets, axis=2)
        order = np.argsort(distances, 1, kind="stable")[:, :count]
        return np.take_along_axis(distances, order, 1), order
    from scipy.spatial import KDTree

    distances, order = KDTree(targets).query(points, list(range(1, count + 1)))
    return distances, order


def _anchors(seen: Sightings, rows: Array, radius: Array, towers: Array, reach: float) -> tuple[Array, Array]:
    """The towers and then the other structures; and for each, whether it is a tower that is not where the list says."""
    eyes, rays, ranges = seen.cameras.point[seen.record[rows]], seen.ray[rows], seen.range[rows]
    points, weights = moved(eyes, rays), seen.confidence[rows]
    metres, nearest = (each[:, 0] for each in nearest_of(towers, points, 1)) if len(towers) else (radius * np.inf, rows)
    is_own = metres < radius
    support = np.bincount(nearest[is_own], weights[is_own], len(towers))
    # What is far in the background is placed too loosely to make a site.
    front = ranges[best_by(seen.record[rows], weights / ranges, len(seen.cameras.point))[seen.record[rows]]]
    is_near = ranges < 2 * front + _NEARBY * radius
    anchors, is_moved = towers.copy(), np.zeros(len(towers), bool)
    found = _crowds(points, weights * is_near, radius, is_near & ~is_own)
    if not found:
        return anchors, is_moved
    middles, totals, seeds = (np.array(column) for column in zip(*found, strict=True))
    is_kept = np.ones(len(middles), bool)
    if len(towers):
        apart, tower = (each[:, 0] for each in nearest_of(towers, middles, 1))
        is_kept = (apart > _APART * radius[seeds]) & ((totals >= _LEAST_SUPPORT) | (apart > reach))
        is_ahead = (metres_from(eyes, towers[nearest]) * rays[:, :2]).sum(1) > 0
        faced = means_by(nearest[~is_own], is_ahead[~is_own], len(towers))
        for index in np.flatnonzero(is_kept & (apart <= reach) & (support[tower] < totals / 4) & (faced[tower] > 0.3)):
            if not is_moved[tower[index]]:
                anchors[tower[index]], is_moved[tower[index]], is_kept[index] = middles[index], True, False
    if len(middles) > 1:  # a stray string or two near a fuller structure are its own, badly measured, or false
        apart, other = nearest_of(middles, middles, _CANDIDATES + 1)
        is_kept &= (totals >= _LEAST_SUPPORT) | ~((apart < reach) & (other < np.arange(len(middles))[:, None])).any(1)
    return np.concatenate([anchors, middles[is_kept]]), np.concatenate([is_moved, np.zeros(is_kept.sum(), bool)])


def _crowds(points: Array, weights: Array, radius: Array, may_seed: Array) -> list[tuple[Array, float, int]]:
    """Where strings crowd together, by mean shift, the fullest first: its middle, its weight, and one of its rows."""
    if not may_seed.any():
        return []
    cells = (points / _CELL_METRES).round().astype(np.int64) @ np.array([1 << 42, 1 << 21, 1])
    _, firsts, cell = np.unique(cells, return_index=True, return_inverse=True)
    centres, masses = means_by(cell, points, len(firsts), weights + 1e-9), np.bincount(cell, weights + 1e-9)
    seeds = np.unique(cell[may_seed])
    middles, radii = centres[seeds], means_by(cell, radius, len(firsts))[seeds]
    for _ in range(3):
        metres, near = nearest_of(centres, middles, 24)
        pull = masses[near] * (metres <= np.maximum(radii[:, None], metres[:, :1]))
        middles = np.einsum("nk,nki->ni", pull / pull.sum(1, keepdims=True), centres[near])
    crowds: list[tuple[Array, float, int]] = []
    taken: dict[tuple[int, ...], list[Array]] = {}
    totals, blocks = pull.sum(1), (middles / (10 * _LEAST_RADIUS)).tolist()
    for index in np.argsort(-totals, kind="stable").tolist():
        x, y, z = blocks[index]
        others = taken.get((round(x), round(y), round(z)), ())
        if all(math.dist(middles[index], other) > _APART * radii[index] for other in others):
            crowds.append((middles[index], totals[index], firsts[seeds[index]]))
            for block in itertools.product(*((math.floor(each), math.floor(each) + 1) for each in (x, y, z))):
                taken.setdefault(block, []).append(middles[index])
    return crowds


def _choose(seen: Sightings, rows: Array, radius: Array, anchors: Array) -> tuple[Array, Array, Array]:
    """Each string's anchor, its rival, and the scale. A photo's discs share one size, so its strings vote on that."""
    if not len(anchors):
        return np.full(len(rows), NOWHERE), np.full(len(rows), NOWHERE), np.ones(len(rows))
    record, photos, every = seen.record[rows], len(seen.cameras.point), np.arange(len(rows))
    eyes, rays = seen.cameras.point[record], seen.ray[rows, :2]
    near = nearest_of(anchors, moved(eyes, rays), _CANDIDATES)[1]
    spots = np.einsum("nij,nkj->ink", east_and_north(eyes), anchors[near] - eyes[:, None]).astype(np.float32)
    zoom = np.sqrt(seen.cameras.zoom[record, None]) ** np.array([-1, -1, -1, 0, 1])
    scales = _SIZES / DISC_METRES * zoom
    squares = sum((spots[axis][:, None] - (scales * rays[:, axis, None])[..., None]) ** 2 for axis in (0, 1))
    widths = np.hypot(0.42 * radius, 1.5 * RANGE_SHARE * seen.range[rows])
    odds = np.exp(-squares / (2 * widths[:, None, None] ** 2))
    fits = odds.sum(2) + _STRAY
    is_counted = np.bincount(record, np.isfinite(seen.discs[rows]), photos) > 0
    costs = _SIZE_COSTS * np.where(is_counted, 20, 1)[:, None] ** (_SIZES < 0.25)
    # A photo's strings share its errors, so together they count as no more than a few.
    share = seen.confidence[rows] / np.maximum(np.bincount(record, seen.confidence[rows], photos) / 3, 1)[record]
    votes = sums_by(record, np.log(fits) * share[:, None], photos) - costs
    belief = np.exp(votes - votes.max(1, keepdims=True))[record]
    chances = np.einsum("ns,nsk->nk", belief / fits, odds) + 1e-30
    order, size = np.argsort(-chances, 1), belief.argmax(1)
    is_on = odds[every, size, order[:, 0]] > _STRAY
    is_close_call = chances[every, order[:, 0]] < _SURE_SHARE * chances.sum(1)
    second = near[every, order[:, min(1, near.shape[1] - 1)]]
    return (
        np.where(is_on, near[every, order[:, 0]], NOWHERE),
        np.where(is_on & is_close_call, second, NOWHERE),
        scales[every, size],
    )
