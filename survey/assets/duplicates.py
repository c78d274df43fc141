"""One string can come out of the matcher as two. Counting it twice could clear a tower, so doubts count against it."""

import numpy as np

from ...utils.boxes import Array
from ...utils.earth import metres_from
from ...utils.grouping import best_by, means_by, rows_by
from .matcher import TRAITS
from .registration import MOST_STRINGS, Registration, Views
from .sightings import GPS_METRES, HEIGHT_METRES, RANGE_SHARE, SURE_CONFIDENCE
from .structures import NOWHERE

_LEVEL_METRES, _TWIN_ERRORS = 0.8, 2.8
_RARE = 3
"""A string is rare if its tower's others are on this many times as many photos."""
_ONE_SET_METRES, _BEYOND_THE_OTHERS_METRES = 1.6, 3.0


def fold_twins(label: Array, views: Views, point: Array, weight: Array) -> tuple[Array, Array]:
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


def are_rare(sightings: Array, site: Array) -> Array:
    usual = means_by(site, sightings, int(site.max(initial=0)) + 1, sightings**2.0)[site]
    return np.asarray(_RARE * sightings < usual)


def settle_close_calls(
    label: Array, views: Views, fit: Registration, rival: Array, origins: Array
) -> tuple[Array, Array, Array, Array]:
    """Between two towers, a view that matched none of one's strings may well fit a string of the other.

    Returns each view's label, site and point, and whether it was moved.
    """
    count = int(label.max(initial=-1)) + 1
    label, site, point = label.copy(), views.site.copy(), fit.point.copy()
    points, sites = means_by(label, point, count, fit.weight), site[best_by(label, fit.weight, count)]
    is_rare = are_rare(np.bincount(label, minlength=count), sites)
    if len(open_ones := np.flatnonzero(is_rare[label] & (rival != NOWHERE))):
        solid, on_photo = rows_by(np.where(is_rare, NOWHERE, sites), len(origins)), rows_by(views.photo, len(label))
        shifts = metres_from(origins[rival[open_ones]], origins[site[open_ones]])
        for row, shift in zip(open_ones, shifts, strict=True):
            taken, misfits = label[on_photo[views.photo[row]]], []
            for tower, eye in ((site[row], views.eye[row]), (rival[row], views.eye[row] + (*shift, 0))):
                gaps = points[solid[tower]] - eye - fit.scale[tower] * views.ray[row]
                depth = RANGE_SHARE * np.linalg.norm(views.ray[row])
                errors = np.hypot((GPS_METRES, GPS_METRES, views.height_error[row]), (1.5 * depth, 1.5 * depth, depth))
                misfits.append(
                    np.where((solid[tower][:, None] == taken).any(1), np.inf, np.linalg.norm(gaps / errors, axis=1))
                )
            if misfits[1].min(initial=np.inf) < misfits[0].min(initial=_TWIN_ERRORS):
                label[row], site[row] = solid[rival[row]][misfits[1].argmin()], rival[row]
                point[row] = points[label[row]]
    return np.unique(label, return_inverse=True)[1], site, point, site != views.site


def are_certain(label: Array, site: Array, point: Array, confidence: Array, is_clear: Array) -> Array:
    """Whether each is surely a string, and none of the others. One that was never read is taken to be."""
    sightings, was_read = np.bincount(label, minlength=len(site)), np.bincount(label, is_clear, len(site)) > 0
    is_rare = are_rare(sightings, site)
    is_certain = (confidence[best_by(label, confidence, len(site))] >= SURE_CONFIDENCE) | (sightings > 3)
    is_certain &= ~(is_rare & was_read)
    for own in rows_by(np.where(is_certain, site, NOWHERE), int(site.max(initial=0)) + 1):
        if 1 < len(own) <= MOST_STRINGS:
            own = own[np.lexsort((-sightings[own], ~was_read[own]))]
            metres = np.linalg.norm(point[own, None] - point[own], axis=2)
            is_double = np.tril(metres < _ONE_SET_METRES, -1).any(1) & was_read[own]
            solid = ~is_rare[own]
            is_astray = (
                metres[:, solid].max(1, initial=0)
                > metres[solid][:, solid].max(initial=0) * 1.5 + _BEYOND_THE_OTHERS_METRES
            )
            is_certain[own[is_double | (is_astray & ~solid)]] = False
    return np.asarray(is_certain)
