"""What the matcher is told of each placed sighting: where it is, how sure that is, and what it looks like."""

import math
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from ...data.classes import Classes, DamageKind
from ...inspection.columns import UNIT
from ...utils.boxes import Array, centres
from ...utils.earth import metres_from
from ...utils.grouping import best_by, means_by
from ..records import Record
from .matcher import TRAITS
from .registration import Views
from .sightings import HEIGHT_METRES, SIZE_SHARE, SURE_CONFIDENCE, Sightings

_VISIT_SECONDS = 1200
OTHER_VISIT_METRES, _NO_HEIGHT_METRES = 3.0, 10.0
"""The error in height after another take-off, and with no height at all."""


def views_of(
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
        "log discs": (np.log(seen.discs[rows].clip(1)), seen.ends_in_frame[rows].all(1)),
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
        (seen.row_of[number, each.string_id], each.data.get(UNIT, math.nan), each.confidence, *each.box)
        for number, record in enumerate(records)
        for each in record.detections
        if is_gap[each.class_id] and (number, each.string_id) in seen.row_of
    ]
    table = np.array(gaps, float).reshape(-1, 7)
    rows = table[:, 0].astype(int)
    table = np.column_stack([seen.shares_along(rows, centres(table[:, 3:])), table[:, 1:3]])
    return np.asarray(np.vstack([table, np.full(3, np.nan)])[best_by(rows, table[:, 2], len(seen))])
