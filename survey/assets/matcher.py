"""The one matcher, for frames, photos and flights. A score is the log odds that two sightings are of one thing.

A camera's position is off by about as much as a tower's strings are apart, but by the same for all strings of a photo.
So `align` tries several offsets for the photo, and scores the strings' pattern under each.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...utils.boxes import Array

NEW, NEVER = -1, -1e4
SURE = 2.0
"""A match is sure when it beats every other explanation by this much."""
_SAME_SPOT, _ANY_OFFSET = 5.0, 1.5
"""What a string in just the right spot is worth, and what it costs that the offset was free to put it there."""
_MOST_RARITY = 3.0
"""The most that a known string loses for being seldom seen, so that of two copies the fuller takes all."""
_LARGEST_OFFSET = 3.5
"""In standard errors."""
_ANCHORS, _OFFSETS_TRIED, _SLACK = 3, 11, 3.0


class Trait(NamedTuple):
    """Something that tells strings apart: agreement earns `reward`, and a difference costs up to `penalty`."""

    spread: float
    reward: float
    penalty: float


TRAITS = {
    "log discs": Trait(0.12, 0.2, 2.0),
    "chains": Trait(0.9, 0.0, 0.7),
    "red": Trait(0.07, 0.0, 0.7),
    "blue": Trait(0.07, 0.0, 0.7),
    "steepness": Trait(0.4, 0.2, 2.0),
    "eastward": Trait(0.8, 0.2, 3.0),
    "northward": Trait(0.8, 0.2, 3.0),
    "is damaged": Trait(0.6, 0.0, 2.5),
    "gap from the middle": Trait(0.08, 1.5, 0.3),
    "gap's disc": Trait(0.6, 2.0, 0.5),
}


@dataclass(frozen=True)
class Pattern:
    """Strings at several towers at once, as arrays of towers × strings that are padded where `is_real` is False."""

    is_real: Array
    point: Array
    variance: Array
    traits: Array
    """One more axis, in the order of TRAITS."""
    trust: Array
    """In each trait, from 0 to 1."""
    sightings: Array


class Alignment(NamedTuple):
    labels: Array
    """For each string, the known one that it is, or NEW."""
    margins: Array
    offsets: Array


def pair_up(scores: Array) -> list[tuple[int, int]]:
    """The best pairs of a row and a column that score above 0. They are one to one: two things on a photo are two."""
    rows, columns = np.nonzero(scores > 0)
    if len(set(rows.tolist())) < len(rows) or len(set(columns.tolist())) < len(rows):
        from scipy.optimize import linear_sum_assignment  # late, since one photo needs none of it

        rows, columns = linear_sum_assignment(scores.clip(0), maximize=True)
    return [pair for pair in zip(rows.tolist(), columns.tolist(), strict=True) if scores[pair] > 0]


def align(seen: Pattern, known: Pattern, towards: Array, depth_variance: Array, precision: Array) -> Alignment:
    """Matches one photo at each tower to that tower's known strings. Its best strings come first.

    `towards` and `depth_variance` are along each line of sight. `precision` is the offset's inverse covariance.
    """
    towers, count, slots = *seen.is_real.shape, known.is_real.shape[1]
    gaps = _first(known.point)[:, :, None] - _first(seen.point)[..., None]
    likeness = np.where(seen.is_real[..., None] & known.is_real[:, None], _likeness(seen, known), np.float32(NEVER))
    terms = _quadratic_terms(gaps, likeness, seen, known, _first(towards)[..., None], depth_variance)

    def scores_at(offsets: Array) -> Array:
        squares = (offsets[..., None] * offsets[..., None, :]).reshape(towers, -1, 9)
        powers = np.concatenate([np.ones_like(offsets[..., :1]), offsets, -squares / 2], 2)
        return np.asarray(powers @ terms).reshape(towers, -1, count, slots)

    # Each guess puts one string exactly on a known one, and is then fitted to all that it brings close.
    guesses = np.moveaxis(gaps[:, :, :_ANCHORS], 0, -1).reshape(towers, -1, 3)
    promise = likeness[:, :_ANCHORS].reshape(towers, -1) - _cost_of(guesses, precision)
    guesses = np.take_along_axis(guesses, np.argsort(-promise, 1)[:, :_OFFSETS_TRIED, None], 1)
    scores = scores_at(np.concatenate([np.zeros_like(guesses[:, :1]), guesses], 1))
    is_close = scores >= np.maximum(_highest(scores), -_SLACK)[..., None]
    sums = is_close.reshape(towers, -1, count * slots).astype(np.float32) @ terms.swapaxes(1, 2)
    offsets = np.linalg.solve(sums[..., 4:].reshape(towers, -1, 3, 3) + precision[:, None], sums[..., 1:4, None])[
        ..., 0
    ]

    scores, costs = scores_at(offsets), _cost_of(offsets, precision)
    gains = _highest(scores).clip(0)
    totals = np.where(costs < _LARGEST_OFFSET**2 / 2, gains.sum(2) - costs - _ANY_OFFSET, NEVER)
    best = np.arange(towers), totals.argmax(1)
    is_aligned = totals[best] > 0
    labels = _one_to_one(np.where(is_aligned[:, None, None], scores[best], NEVER))
    # The best total in which a string is anything else: another known one, or a new one.
    scores[np.arange(towers)[:, None], :, np.arange(count), labels] = NEVER
    rivals = (totals[..., None] - gains + _highest(scores).clip(0)).max(1).clip(0)
    margins = np.where(labels == NEW, 0, totals[best][:, None] - rivals)
    return Alignment(labels, margins, offsets[best] * is_aligned[:, None])


def _first(values: Array) -> Array:
    """With its last axis first, since NumPy is slow along a short last axis."""
    return np.ascontiguousarray(np.moveaxis(values, -1, 0), np.float32)


def _highest(scores: Array) -> Array:
    return np.asarray(_first(scores).max(0))


def _cost_of(offsets: Array, precision: Array) -> Array:
    return np.asarray(np.einsum("tki,tki->tk", offsets @ precision, offsets) / 2)


def _likeness(seen: Pattern, known: Pattern) -> Array:
    total = np.zeros((*seen.is_real.shape, known.is_real.shape[1]), np.float32)
    columns = (_first(each) for each in (seen.traits, known.traits, seen.trust, known.trust))
    for trait, own, other, own_trust, other_trust in zip(TRAITS.values(), *columns, strict=True):
        misfit = (own[..., None] / trait.spread - other[:, None] / trait.spread) ** 2
        total += np.maximum(trait.reward - misfit, -trait.penalty) * own_trust[..., None] * other_trust[:, None]
    return total


def _quadratic_terms(
    gaps: Array, likeness: Array, seen: Pattern, known: Pattern, towards: Array, depth: Array
) -> Array:
    """Each pair's score is a quadratic in the offset, so one product of matrices scores all pairs under all offsets."""
    across, along = (
        1 / (each[..., None] + known.variance[:, None]).astype(np.float32) for each in (seen.variance, depth)
    )
    extra = along - across
    pull = across * gaps + extra * (gaps * towards).sum(0) * towards
    vagueness = -np.log(across * np.sqrt(along)).clip(None, 0) / 2
    rarity = _rarity(known.sightings)
    terms = [
        _SAME_SPOT - rarity[:, None] + likeness - vagueness - (pull * gaps).sum(0) / 2,
        *pull,
    ]
    terms += [extra * (towards[i] * towards[j]) + (across if i == j else 0) for i in range(3) for j in range(3)]
    return np.stack(terms, 1).reshape(len(likeness), len(terms), -1)


def _rarity(sightings: Array) -> Array:
    """It counts twice: a seldom seen string is unlikely to be on this photo, and an often seen one to be missing."""
    return np.asarray(2 * np.log((sightings.max(1, keepdims=True) + 2) / (sightings + 2)), np.float32).clip(
        0, _MOST_RARITY
    )


def _one_to_one(scores: Array) -> Array:
    labels = np.where(scores.max(2) > 0, scores.argmax(2), NEW)
    ordered = np.sort(labels, 1)
    for tower in np.flatnonzero(((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] != NEW)).any(1)):
        labels[tower] = NEW
        for string, slot in pair_up(scores[tower]):
            labels[tower, string] = slot
    return labels
