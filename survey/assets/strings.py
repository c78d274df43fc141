"""The strings that each tower has, each with all its sightings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...data.classes import Classes
from ...utils.boxes import Array
from ...utils.grouping import best_by, means_by
from ..records import Record
from .duplicates import are_certain, fold_twins, settle_close_calls
from .matcher import NEW
from .orientation import tower_end_signs
from .registration import MOST_STRINGS, register
from .sightings import GPS_METRES, RANGE_SHARE, Sightings
from .structures import NOWHERE, Structures
from .views import views_of

FIRST_END, LAST_END, WHOLE = 1, 2, 3
_HANGING_VOTES = 1.5
"""How many good views of its caps the way that a string hangs is worth."""


@dataclass(frozen=True)
class Strings:
    """One row a string that was placed; the last five columns have one a sighting."""

    structure: Array
    point: Array
    """Its middle, in metres east and north of its structure, and up."""
    span: Array
    """From end to end: from the tower's, if `is_oriented`."""
    is_oriented: Array
    variance: Array
    """Of its point among the others of its tower."""
    error: Array
    """Of its point on the map, in metres: it is within this about 19 times in 20."""
    discs: Array
    is_certain: Array
    """Whether there is little doubt that it is a string."""
    sightings: Array
    best_view: Array
    traits: Array
    trust: Array
    of_sighting: Array
    margin: Array
    is_reversed: Array
    """Whether the sighting's axis runs against its string's span."""
    eye: Array
    """Its camera, moved by its photo's offset, in the same metres as `point`."""
    scale: Array
    """What its rays are to be stretched by."""

    def __len__(self) -> int:
        return len(self.structure)


def gather_strings(
    seen: Sightings, records: Sequence[Record], classes: Classes, structures: Structures, origins: Array
) -> Strings:
    """`origins` are the structures' points."""
    rows = np.flatnonzero(structures.of_string != NOWHERE)
    names, site = np.unique(structures.of_string[rows], return_inverse=True)
    views = views_of(seen, records, classes, rows, site, origins[names], structures.scale[rows])
    direction = seen.span[rows] / (np.linalg.norm(seen.span[rows], axis=1, keepdims=True) + 1e-9)
    fit = register(views)
    weight, scale = fit.weight, fit.scale
    slots = np.where(fit.slot == NEW, MOST_STRINGS * len(names) + rows, site * MOST_STRINGS + fit.slot)
    label, is_folded = fold_twins(np.unique(slots, return_inverse=True)[1], views, fit.point, weight)
    rival = np.where(np.isin(structures.rival[rows], names), np.searchsorted(names, structures.rival[rows]), NOWHERE)
    label, site, point, is_moved = settle_close_calls(label, views, fit, rival, origins[names])
    margins = np.where(is_folded | is_moved, 0, fit.margin)
    count = int(label.max(initial=-1)) + 1
    best = best_by(label, views.quality * np.sqrt(seen.disc_pixels[rows]) * ~is_moved, count)

    middle = means_by(label, point, count, weight)
    is_certain = are_certain(label, site[best], middle, seen.confidence[rows], seen.is_clear[rows])
    agreement = (direction * direction[best][label]).sum(1)
    stretch = np.where(agreement < 0, -1, 1) * scale[site] * np.linalg.norm(views.ray, axis=1) / seen.range[rows]
    span = means_by(label, seen.span[rows] * stretch[:, None], count, weight * np.where(views.is_whole, 1, 0.01))
    by_caps = np.bincount(label, agreement * seen.is_oriented[rows] * views.quality, count)
    votes = by_caps + _HANGING_VOTES * tower_end_signs(site[best], middle, span, is_certain)
    span *= np.where(votes < 0, -1, 1)[:, None]
    # Seen nearly end-on, a string's direction in space is less sure than what its caps show.
    agreement = (direction * span[label]).sum(1) / (np.linalg.norm(span, axis=1)[label] + 1e-9)
    is_against = agreement < np.where(seen.is_oriented[rows], -0.6, 0)

    totals, ranges = np.bincount(label, weight, count), np.linalg.norm(views.ray, axis=1)
    # A wrong disc size cancels out between opposite views, and a drone's drift hardly at all within one visit.
    bias = np.linalg.norm(means_by(site, views.ray[:, :2] * views.size_error[:, None], len(names)), axis=1)
    loose = means_by(label, RANGE_SHARE * ranges, count) ** 2 / np.bincount(label, minlength=count)
    trust = np.stack([np.bincount(label, each, count) for each in views.trust.T], 1)
    traits = [
        means_by(label, values, count, weights) for values, weights in zip(views.traits.T, views.trust.T, strict=True)
    ]
    of_sighting, margin, is_reversed = np.full(len(seen), NOWHERE), np.zeros(len(seen)), np.zeros(len(seen), bool)
    of_sighting[rows], margin[rows], is_reversed[rows] = label, margins, is_against
    eye, scales = np.full((len(seen), 3), np.nan), np.ones(len(seen))
    eye[rows], scales[rows] = point - seen.ray[rows] * abs(stretch)[:, None], abs(stretch)
    return Strings(
        names[site[best]],
        middle,
        span,
        abs(votes) > 0.2,
        1 / totals,
        2.5 * np.sqrt(GPS_METRES**2 + bias[site[best]] ** 2 + loose),
        _commonest(label, seen.discs[rows], views.quality, count),
        is_certain,
        np.bincount(label, minlength=count),
        rows[best],
        np.stack(traits, 1),
        trust.clip(0, 1),
        of_sighting,
        margin,
        is_reversed,
        eye,
        scales,
    )


def _commonest(label: Array, values: Array, weights: Array, count: int) -> Array:
    known = np.flatnonzero(values > 0)
    _, pair = np.unique(label[known] * (values[known].max(initial=0) + 1) + values[known], return_inverse=True)
    best = best_by(label[known], np.bincount(pair, weights[known])[pair], count)
    return np.asarray(np.append(values[known], np.nan)[best])
