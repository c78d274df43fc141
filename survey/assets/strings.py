"""The strings that each tower has, each with all its sightings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from ...data.classes import Classes, DamageKind
from ...inspection.columns import DISC
from ...utils.boxes import Array, centres
from ...utils.earth import metres_from
from ...utils.grouping import best_by, means_by, rows_by
from ..records import Record
from .matcher import NEW, TRAITS
from .orientation import tower_end_signs
from .registration import MOST_STRINGS, Views, register
from .sightings import GPS_METRES, HEIGHT_METRES, RANGE_SHARE, SIZE_SHARE, Sightings
from .structures import NOWHERE, Structures

FIRST_END, LAST_END, WHOLE = 1, 2, 3
_VISIT_SECONDS = 1200
OTHER_VISIT_METRES, _NO_HEIGHT_METRES = 3.0, 10.0
"""The error in height after another take-off, and with no height at all."""
SURE_CONFIDENCE = 0.5
_HANGING_VOTES = 1.5
"""How many good views of its caps the way that a string hangs is worth."""
_LEVEL_METRES, _TWIN_ERRORS = 0.8, 2.8


@dataclass(frozen=True)
class Strings:
    """One row a string that was placed; the last three columns have one a sighting."""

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

    def __len__(self) -> int:
        return len(self.structure)


def gather_strings(
    seen: Sightings, records: Sequence[Record], classes: Classes, structures: Structures, origins: Array
) -> Strings:
    """`origins` are the structures' points."""
    rows = np.flatnonzero(structures.of_string != NOWHERE)
    names, site = np.unique(structures.of_string[rows], return_inverse=True)
    views = _views(seen, records, classes, rows, site, origins[names], structures.scale[rows])
    direction = seen.span[rows] / (np.linalg.norm(seen.span[rows], axis=1, keepdims=True) + 1e-9)
    fit = register(views)
    point, weight, scale = fit.point, fit.weight, fit.scale
    slots = np.where(fit.slot == NEW, MOST_STRINGS * len(names) + rows, site * MOST_STRINGS + fit.slot)
    label, is_folded = _fold_twins(np.unique(slots, return_inverse=True)[1], views, point, weight)
    margins = np.where(is_folded, 0, fit.margin)
    count = int(label.max(initial=-1)) + 1
    best = best_by(label, views.quality * np.sqrt(seen.disc_pixels[rows]), count)

    middle = means_by(label, point, count, weight)
    is_certain = _are_certain(label, site[best], seen.confidence[rows], seen.is_clear[rows])
    agreement = (direction * direction[best][label]).sum(1)
    stretch = np.where(agreement < 0, -1, 1) * scale[site] * np.linalg.norm(views.ray, axis=1) / seen.range[rows]
    span = means_by(label, seen.span[rows] * stretch[:, None], count, weight * np.where(views.is_whole, 1, 0.01))
    votes = np.bincount(label, agreement * seen.is_oriented[rows] * views.quality, count)
    votes = votes + _HANGING_VOTES * tower_end_signs(site[best], middle, span, is_certain)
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
    )


def _are_certain(label: Array, site: Array, confidence: Array, is_clear: Array) -> Array:
    """One that was read, but on far fewer photos than its tower's others, is likely one of them badly placed."""
    sightings = np.bincount(label, minlength=len(site))
    usual = means_by(site, sightings, int(site.max(initial=0)) + 1, sightings**2.0)[site]
    is_rare = (4 * sightings < usual) & (np.bincount(label, is_clear, len(site)) > 0)
    return np.asarray(
        ((confidence[best_by(label, confidence, len(site))] >= SURE_CONFIDENCE) | (sightings > 3)) & ~is_rare
    )


def _commonest(label: Array, values: Array, weights: Array, count: int) -> Array:
    known = np.flatnonzero(values > 0)
    _, pair = np.unique(label[known] * (values[known].max(initial=0) + 1) + values[known], return_inverse=True)
    best = best_by(label[known], np.bincount(pair, weights[known])[pair], count)
    return np.asarray(np.append(values[known], np.nan)[best])


def _views(
    seen: Sightings, records: Sequence[Record], classes: Classes, rows: Array, site: Array, origins: Array, scale: Array
) -> Views:
    record, sites = seen.record[rows], len(origins)
    # Only a size that no disc has is taken from the tower's position, which can't tell it from a near cross-arm.
    typical = np.exp(means_by(site, np.log(scale), sites))
    is_odd = abs(np.log(typical)) > 3 * SIZE_SHARE
    ray = seen.ray[rows] * np.where(is_odd, typical, 1)[site, None]
    size_error = np.hypot(SIZE_SHARE * (1 + is_odd[site]), np.log(seen.cameras.zoom[record]) / 2)
    height, height_error = _heights(seen, records, record, site, ray[:, 2])
    eye = np.column_stack([metres_from(origins[site], seen.cameras.point[record]), height])
    photo = np.unique(record * max(sites, 1) + site, return_inverse=True)[1]
    is_whole = np.asarray(seen.ends_in_frame[rows].all(1))
    quality = (
        seen.confidence[rows] * (0.2 + np.nan_to_num(seen.legibility[rows])) * (1 + is_whole + seen.ends_show[rows]) / 3
    )
    return Views(
        site, photo, eye, ray, height_error, size_error, quality, is_whole, *_traits(seen, records, classes, rows)
    )


def _heights(
    seen: Sightings, records: Sequence[Record], record: Array, site: Array, rise: Array
) -> tuple[Array, Array]:
    """The cameras' heights and their errors. Each take-off has a zero of its own, so later visits are levelled."""
    heights = np.where(np.isnan(seen.cameras.height), seen.cameras.altitude, seen.cameras.height)[record]
    is_known, heights = np.isfinite(heights), np.nan_to_num(heights)
    times = (each.capture.time for each in records)
    seconds = np.array(
        [(datetime.fromisoformat(time[:19]) - datetime.min).total_seconds() if time else 0 for time in times]
    )
    zero = np.nan_to_num(seen.cameras.altitude - seen.cameras.height)[record]
    order, visit = np.lexsort((seconds[record], is_known, site)), np.zeros(len(site), int)
    changes = (
        abs(np.diff(each[order])) > most
        for each, most in ((site, 0), (is_known * 1, 0), (seconds[record], _VISIT_SECONDS), (zero, 3))
    )
    visit[order[1:]] = np.cumsum(sum(changes) > 0)
    levels = means_by(visit, heights + rise, int(visit.max(initial=0)) + 1)
    main = visit[best_by(site, np.bincount(visit)[visit], int(site.max(initial=0)) + 1)[site]]
    errors = np.where(visit == main, HEIGHT_METRES, OTHER_VISIT_METRES)
    return heights + levels[main] - levels[visit], np.where(is_known, errors, _NO_HEIGHT_METRES)


def _traits(seen: Sightings, records: Sequence[Record], classes: Classes, rows: Array) -> tuple[Array, Array]:
    """The values of TRAITS, and how far each is to be trusted."""
    gap, gap_disc, gap_confidence = _surest_gaps(seen, records, classes)[rows].T
    east, north, up = seen.span[rows].T / (np.linalg.norm(seen.span[rows], axis=1) + 1e-9)
    is_clear, is_oriented = seen.is_clear[rows], seen.is_oriented[rows]
    values = {
        "log discs": (np.log(seen.discs[rows].clip(1)), 1),
        "chains": (seen.chains[rows], is_clear),
        "red": (seen.colour[rows, 0], is_clear),
        "blue": (seen.colour[rows, 1], is_clear),
        "steepness": (abs(up), 1),
        "eastward": (east, is_oriented),
        "northward": (north, is_oriented),
        "is damaged": (np.nan_to_num(gap_confidence) > SURE_CONFIDENCE, is_clear),
        "gap from the middle": (abs(gap - 0.5), gap_confidence * seen.ends_in_frame[rows].all(1)),
        "gap's disc": (gap_disc, gap_confidence),
    }
    traits = np.column_stack([values[name][0] for name in TRAITS])
    trust = np.column_stack([np.nan_to_num(values[name][1] * np.isfinite(values[name][0])) for name in TRAITS])
    return np.nan_to_num(traits), trust


def _surest_gaps(seen: Sightings, records: Sequence[Record], classes: Classes) -> Array:
    """For each sighting's most confident missing disc: its share along the string, its number and its confidence."""
    is_gap = [each.kind == DamageKind.MISSING for each in classes]
    gaps = [
        (seen.row_of[number, each.string_id], each.data.get(DISC, math.nan), each.confidence, *each.box)
        for number, record in enumerate(records)
        for each in record.detections
        if is_gap[each.class_id] and (number, each.string_id) in seen.row_of
    ]
    table = np.array(gaps, float).reshape(-1, 7)
    rows = table[:, 0].astype(int)
    table = np.column_stack([seen.shares_along(rows, centres(table[:, 3:])), table[:, 1:3]])
    return np.asarray(np.vstack([table, np.full(3, np.nan)])[best_by(rows, table[:, 2], len(seen))])


def _fold_twins(label: Array, views: Views, point: Array, weight: Array) -> tuple[Array, Array]:
    """Two strings that are close, alike and never on one photo may be one, so they must not count as two.

    Returns new labels, and which views were moved. Those are never sure of their string.
    """
    count = int(label.max(initial=-1)) + 1
    points, totals = means_by(label, point, count, weight).tolist(), np.bincount(label, weight).tolist()
    columns = [list(TRAITS).index(name) for name in ("eastward", "northward")]
    headings = means_by(label, views.traits[:, columns], count, views.trust[:, columns[0]]).tolist()
    levels = (means_by(label, views.height_error, count) - HEIGHT_METRES + _LEVEL_METRES).tolist()
    photos: list[set[int]] = [set() for _ in range(count)]
    for string, photo in zip(label.tolist(), views.photo.tolist(), strict=True):
        photos[string].add(photo)

    def misfit(own: int, other: int) -> float:
        (x, y, z), (u, v, w), loose = points[own], points[other], 1 / totals[own] + 1 / totals[other]
        is_opposed = headings[own][0] * headings[other][0] + headings[own][1] * headings[other][1] < -0.3
        flat = ((x - u) ** 2 + (y - v) ** 2) / (GPS_METRES**2 + loose)
        return flat + (z - w) ** 2 / (max(levels[own], levels[other]) ** 2 + loose / 3) + 6 * is_opposed

    host, sites = np.arange(count), views.site[best_by(label, weight, count)]
    for strings in rows_by(sites, int(sites.max(initial=0)) + 1):
        kept: list[int] = []
        for own in sorted(strings.tolist(), key=lambda string: -totals[string]):
            fits = [
                (misfit(own, other), other) for other in kept[:MOST_STRINGS] if photos[own].isdisjoint(photos[other])
            ]
            if fits and min(fits)[0] < _TWIN_ERRORS**2:
                host[own] = min(fits)[1]
                photos[host[own]] |= photos[own]
            else:
                kept.append(own)
    return np.unique(host[label], return_inverse=True)[1], host[label] != label
