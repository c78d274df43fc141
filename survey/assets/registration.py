"""Builds each tower's set of strings from its photos: the fullest photo first, and then each again against the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...utils.boxes import Array
from ...utils.grouping import means_by, ranks_by, sums_by
from .matcher import NEW, TRAITS, Pattern, align
from .sightings import GPS_METRES, HEADING_RADIANS, RANGE_SHARE, SIZE_SHARE

MOST_STRINGS = 96
"""At one site. Sightings beyond that stay on their own."""
_TOWERS_AT_ONCE = 128
_STRING_METRES, _CUT_METRES, _ACROSS_SHARE = 0.35, 0.8, 0.015
_GPS_MARGIN = 1.25
"""GPS has more large errors than a normal distribution has."""
_FIRST_PASS_DOUBT = 1.6
"""Until the photos are averaged, the known strings have the first one's error too."""


@dataclass(frozen=True)
class Views:
    """One row a placed sighting. Sites and photos are numbered from 0, and a photo of two sites counts as two."""

    site: Array
    photo: Array
    eye: Array
    """In metres east and north of its site, and up."""
    ray: Array
    height_error: Array
    size_error: Array
    quality: Array
    is_whole: Array
    traits: Array
    trust: Array


@dataclass(frozen=True)
class Registration:
    slot: Array
    """Which of its site's strings each view shows, or NEW."""
    margin: Array
    point: Array
    """Where it is, with its photo's offset and its site's disc size put right."""
    weight: Array
    scale: Array
    """For each site, its discs' size over the usual."""


def register(views: Views) -> Registration:
    if not len(views.site):
        return Registration(views.site, np.zeros(0), views.eye, np.zeros(0), np.zeros(0))
    sites = int(views.site.max()) + 1
    first = _Pass(views, views.ray, _FIRST_PASS_DOUBT)
    first.run()
    scale = _disc_scale(views, first.offset, sites)
    ray = views.ray * scale[views.site, None]
    second = _Pass(views, ray, 1)
    second.start_from(first.slot, _centred(views, first.point + first.offset, scale, views.eye + ray))
    second.run()
    point = _centred(views, second.point + second.offset, np.ones(sites), second.point)
    return Registration(second.slot, second.margin, point, second.weight, scale)


def _disc_scale(views: Views, offset: Array, sites: int) -> Array:
    """Discs that are larger than was thought put the strings too near to every camera, from whichever side."""
    share = 1 / np.bincount(views.photo)[views.photo]
    ray, shift = (
        each[:, :2] - means_by(views.site, each[:, :2], sites, share)[views.site] for each in (views.ray, offset)
    )
    fit, spread = (sums_by(views.site, (ray * each).sum(1) * share, sites) for each in (shift, ray))
    doubt = means_by(views.site, views.size_error, sites) + 1e-6
    return np.asarray(1 + (fit / (spread + (GPS_METRES / doubt) ** 2)).clip(-2.5 * doubt, 2.5 * doubt))


def _centred(views: Views, points: Array, scale: Array, measured: Array) -> Array:
    """Each site's pattern, scaled, and put where its photos have it on average."""
    own, wanted = (means_by(views.site, each, len(scale))[views.site] for each in (points, measured))
    return np.asarray(wanted + (points - own) * scale[views.site, None])


class _Pass:
    """A known string is the sum of its views, so a photo can be taken out and matched again."""

    def __init__(self, views: Views, ray: Array, doubt: float) -> None:
        self.views, self.point, count = views, views.eye + ray, len(ray)
        ranges = np.linalg.norm(ray, axis=1)
        self.towards = ray / ranges[:, None]
        self.variance = np.where(views.is_whole, _STRING_METRES, _CUT_METRES) ** 2 + (_ACROSS_SHARE * ranges) ** 2
        self.depth_variance = self.variance + (RANGE_SHARE * ranges) ** 2
        self.weight = 2 / (self.variance + self.depth_variance)
        self.precision = _offset_precision(views, ray) / np.float32(doubt)
        self.slot, self.margin, self.offset = np.full(count, NEW), np.zeros(count), np.zeros((count, 3))

    def start_from(self, slot: Array, points: Array) -> None:
        self.slot, self.offset = slot.copy(), points - self.point

    def run(self) -> None:
        for own, steps in self._batches():
            sums = np.zeros((own[:, 1].max() + 1, MOST_STRINGS, 5 + 2 * len(TRAITS)))
            self._add(sums, own[:, 0], own[:, 1], 1)
            for towers, rows in steps:
                self._match(sums, towers, rows)

    def _batches(self) -> Iterator[tuple[Array, list[tuple[Array, Array]]]]:
        """For a batch of towers: its (row, tower) pairs, and at each step the towers and their photos' padded rows."""
        views = self.views
        site_of = np.zeros(views.photo.max() + 1, int)
        site_of[views.photo] = views.site
        step = ranks_by(site_of, np.bincount(views.photo, views.quality))[views.photo]
        batch, tower = np.divmod(np.argsort(np.argsort(np.bincount(site_of)))[views.site], _TOWERS_AT_ONCE)
        column, order = ranks_by(views.photo, views.quality), np.lexsort((step, batch))
        for own in np.split(order, np.flatnonzero(np.diff(batch[order])) + 1):
            steps = []
            for rows in np.split(own, np.flatnonzero(np.diff(step[own])) + 1):
                towers, lines = np.unique(tower[rows], return_inverse=True)
                padded = np.full((len(towers), column[rows].max() + 1), -1)
                padded[lines, column[rows]] = rows
                steps.append((towers, padded))
            yield np.column_stack([own, tower[own]]), steps

    def _match(self, sums: Array, towers: Array, rows: Array) -> None:
        views, is_real = self.views, rows >= 0
        own, own_towers = rows[is_real], np.broadcast_to(towers[:, None], rows.shape)[is_real]
        self._add(sums, own, own_towers, -1)
        is_taken = sums[towers, :, 0] > 0.5
        known = _as_pattern(sums[towers, : np.flatnonzero(is_taken.any(0)).max(initial=0) + 1])
        seen = Pattern(is_real, self.point[rows], self.variance[rows], views.traits[rows], views.trust[rows], is_real)
        precision = self.precision[views.photo[rows[:, 0]]]
        labels, margins, offsets = align(seen, known, self.towards[rows], self.depth_variance[rows], precision)
        is_new = is_real & (labels == NEW)
        turn = is_new.cumsum(1) - 1
        free = np.take_along_axis(np.argsort(is_taken, 1, kind="stable"), turn.clip(0, MOST_STRINGS - 1), 1)
        labels = np.where(is_new & (turn < (~is_taken).sum(1, keepdims=True)), free, labels)
        self.slot[own], self.margin[own] = labels[is_real], margins[is_real]
        self.offset[own] = np.repeat(offsets, is_real.sum(1), 0)
        self._add(sums, own, own_towers, 1)

    def _add(self, sums: Array, rows: Array, towers: Array, sign: int) -> None:
        rows, towers = rows[self.slot[rows] != NEW], towers[self.slot[rows] != NEW]
        weight, trust = self.weight[rows, None], self.views.trust[rows]
        moments = weight * (self.point[rows] + self.offset[rows]), trust, trust * self.views.traits[rows]
        values = sign * np.hstack([np.ones_like(weight), weight, *moments])
        cells = (towers * MOST_STRINGS + self.slot[rows])[:, None] * sums.shape[2] + np.arange(sums.shape[2])
        np.add.at(sums.reshape(-1), cells.ravel(), values.ravel())


def _as_pattern(sums: Array) -> Pattern:
    is_real, (trust, traits) = sums[..., 0] > 0.5, np.split(sums[..., 5:], 2, 2)
    weight = np.where(is_real, sums[..., 1], 1)
    means = traits / np.maximum(trust, 1e-3)
    return Pattern(
        is_real, sums[..., 2:5] / weight[..., None], 1 / weight, means, trust.clip(0, 1), sums[..., 0].clip(1)
    )


def _offset_precision(views: Views, ray: Array) -> Array:
    """For each photo. An error in the discs' size moves its strings along the view, and one in heading across it."""
    count = int(views.photo.max()) + 1
    mean, height, size = (means_by(views.photo, each, count) for each in (ray, views.height_error, views.size_error))
    along, across = mean * np.hypot(size, SIZE_SHARE / 4)[:, None], np.cross(mean, [0, 0, HEADING_RADIANS])
    errors = np.column_stack([np.full((count, 2), _GPS_MARGIN * GPS_METRES), height])
    covariance = errors[..., None] ** 2 * np.eye(3) + sum(each[..., None] * each[:, None] for each in (along, across))
    return np.linalg.inv(covariance).astype(np.float32)
