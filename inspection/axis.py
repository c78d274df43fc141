"""A string's axis and disc size, from what the reader says of each cell of a crop or a strip."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..models.reader_layout import STRIDE, USUAL_DISC, Field
from ..utils.boxes import Array, centres, sides
from .columns import AXIS_POINTS
from .maps import ReaderMaps, cell_centres
from .strip import Strip

# (width, height), all of about one area. A box that stands upright is turned.
_CROP_SHAPES = np.array([(160, 160), (224, 128), (288, 96), (448, 64)])
_CROP_MARGIN = 0.08
_LEAST_STRING = 0.25
_SEEDS = 24
# How far a cell of the same string may differ: in discs from the line, in twice its angle, and in log size.
_BAND, _LEAST_AGREEMENT, _SIZE_SPREAD = 1.9, np.cos(np.radians(50)), 0.5
_LONGEST_GAP = 5
_SAGS_FROM = 6
_SAME_LINE, _SAME_SHARE = 0.9, 0.6


@dataclass(frozen=True)
class AxisFit:
    axis: Array
    """AXIS_POINTS × (x, y, disc diameter), from one end of the string to the other."""
    breadth: float
    """Across all its chains, in discs."""


def crop_about(box: Array) -> Strip:
    """The whole box at one of a few fixed shapes, for a first reading at whatever angle and size its string has."""
    size = sides(box) + 2 * _CROP_MARGIN * sides(box).max()
    forward = np.eye(2)[int(size.argmax())]
    scales = (np.sort(size)[::-1] / _CROP_SHAPES).max(1)
    scale, (width, height) = scales.min(), _CROP_SHAPES[scales.argmin()]
    columns = centres(box) + np.outer(np.arange(width) + 0.5 - width / 2, forward * scale)
    return Strip(columns, np.tile(forward[::-1] * (-scale, scale), (width, 1)), int(height))


def fit_axis(maps: ReaderMaps, strip: Strip, prior: Callable[[Array], Array]) -> AxisFit | None:
    """Of the string with the most support, in the photo's pixels. `prior` weighs the strip's points as its seed."""
    is_string = maps.fields[Field.STRING] > _LEAST_STRING
    points, fields = cell_centres(*is_string.shape)[is_string], maps.fields[:, is_string]
    if len(points) < 2:
        return None
    weights, doubled = fields[Field.STRING] ** 2, fields[Field.COS] + 1j * fields[Field.SIN]
    log_sizes = np.log(USUAL_DISC) + fields[Field.LOG_SIZE]
    doubled, favoured = doubled / (abs(doubled) + 1e-6), weights * prior(points)

    def near(middles: Array, turns: Array, sizes: Array) -> Array:
        offsets = (points @ (1, 1j) - (middles @ (1, 1j))[:, None]) / np.sqrt(turns)[:, None]
        agrees = (doubled * turns.conj()[:, None]).real > _LEAST_AGREEMENT
        return (
            agrees
            & (abs(offsets.imag) < _BAND * np.exp(sizes)[:, None])
            & (abs(log_sizes - sizes[:, None]) < _SIZE_SPREAD)
        )

    seeds = np.argsort(-favoured)[: max(len(points) // 2, 1)][:: len(points) // (2 * _SEEDS) + 1]
    votes = near(points[seeds], doubled[seeds], log_sizes[seeds])
    chosen = votes[(votes @ favoured).argmax()]
    if not chosen.any():
        return None
    own = weights * chosen / weights[chosen].sum()
    middle, turn, log_size = own @ points, own @ doubled, own @ log_sizes
    turn /= abs(turn)
    chosen = chosen | near(middle[None], np.array([turn]), np.array([log_size]))[0]

    forward = np.sqrt(turn)
    local = (points @ (1, 1j) - middle @ (1, 1j)) / forward
    chosen &= _unbroken(local.real, chosen * favoured, _LONGEST_GAP * np.exp(log_size))
    along, across, weights, log_sizes = local.real[chosen], local.imag[chosen], weights[chosen], log_sizes[chosen]
    if len(along) < 2 or np.ptp(along) < STRIDE / 2:
        return None
    discs = np.ptp(along) / np.exp(log_size)
    line = _polynomial(along, across, weights, 2 if discs > _SAGS_FROM else int(discs > 2))
    size = _polynomial(along, log_sizes, weights, int(discs > 3))
    knots = np.linspace(along.min() - STRIDE / 4, along.max() + STRIDE / 4, AXIS_POINTS)
    on_strip = middle @ (1, 1j) + (knots + 1j * line(knots)) * forward
    on_strip = np.column_stack([on_strip.real, on_strip.imag])
    diameters = np.exp(size(knots)) * np.hypot(*strip.normals_at(on_strip[:, 0]).T)
    breadth = 2 * np.quantile(abs(across - line(along)), 0.95) / np.exp(log_size)
    return AxisFit(np.column_stack([strip.to_photo(on_strip), diameters]), max(float(breadth), 1.0))


def _unbroken(along: Array, weights: Array, longest_gap: float) -> Array:
    """The weightiest stretch: two strings may lie in one line, as on either side of a tension tower."""
    order = np.sort(along[weights > 0])
    stretch = np.searchsorted(order[1:][np.diff(order) > longest_gap], along, side="right")
    return np.asarray(stretch == np.bincount(stretch, weights).argmax())


def _polynomial(xs: Array, ys: Array, weights: Array, degree: int) -> Callable[[Array], Array]:
    scale, roots = abs(xs).max(), np.sqrt(weights)
    terms = np.linalg.lstsq(np.vander(xs / scale, degree + 1) * roots[:, None], ys * roots, rcond=None)[0]
    return lambda values: np.polyval(terms, values / scale)


def distances_to(axis: Array, points: Array) -> Array:
    """From each point to the nearest part of the axis, in its discs."""
    # As complex numbers, divided by each segment: along it from 0 to 1, and across it.
    knots = axis[:, 0] + 1j * axis[:, 1]
    runs = knots[1:] - knots[:-1] + 1e-9
    local = (points[:, 0] + 1j * points[:, 1] - knots[:-1, None]) / runs[:, None]
    beyond = local - np.minimum(np.maximum(local.real, 0), 1)
    return np.asarray((abs(beyond) * (abs(runs) / axis[:-1, 2])[:, None]).min(0))


def lies_along(axis: Array, other: AxisFit) -> bool:
    """Whether most of `axis` is a part of the other string."""
    is_near = distances_to(other.axis, axis[:, :2]) < max(_SAME_LINE, other.breadth / 2)
    return bool(is_near.mean() > _SAME_SHARE and abs(np.log(axis[:, 2].mean() / other.axis[:, 2].mean())) < 1)
