"""Reading strings: find each one's axis in its box, straighten it, and mark its discs.

Each string's work is a generator that yields an image and is sent the reader's maps of it. So the passes of all the
strings on a photo run in batches, however many each one needs.
"""

import functools
import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import cv2
import numpy as np

from ..engine.predictor import run_by_shape
from ..engine.runtimes.base import Runtime
from ..models.card import ReaderSettings
from ..models.reader_layout import SUBCELLS, Field, Heatmap
from ..utils.boxes import Array
from ..utils.photos import round_up, size_of
from .axis import AxisFit, crop_about, distances_to, fit_axis, lies_along
from .counting import ReadChain, read_chains
from .maps import ReaderMaps, cell_centres
from .strip import Strip, length_in_discs

Result = TypeVar("Result")
Passes = Generator[Array, ReaderMaps, Result]

_STRIP_HEIGHT, _SHAPE_STEP = 96, 32
# In discs.
_MARGIN, _GROWTH, _AT_THE_EDGE, _SIDE_ROOM = 1.75, 5, 0.6, 0.9
_CLOSE_UP_MARGIN, _BEYOND_THE_DISCS = 1.2, 0.3
_SETTLED_SHIFT, _SETTLED_SCALE = 0.35, 0.15
_MOST_CORRECTIONS = 3
_WORTH_TURNING = 0.03


@dataclass(frozen=True)
class StripReading:
    strip: Strip
    maps: ReaderMaps
    disc_pixels: float
    chains: list[ReadChain]
    fields: Array
    """Each field's mean over the string."""
    presence: float
    """How much of its axis the reader takes for a string."""


@dataclass(frozen=True)
class StringReading:
    box_index: int
    """Which of the boxes it was found in."""
    fit: AxisFit
    discs: StripReading
    close_up: StripReading | None = None
    """At the larger disc size, where the string is of porcelain or seems to have a gap."""

    def shows_surface(self, settings: ReaderSettings) -> bool:
        is_near = self.fit.axis[:, 2].max() >= settings.smallest_surface_disc
        return bool(is_near and self.discs.fields[Field.PORCELAIN] >= settings.least_porcelain)


def read_strings(
    reader: Runtime, image: Array, boxes: Array, with_close_ups: bool, known: Sequence[AxisFit] = ()
) -> list[StringReading]:
    """One for each distinct string in `boxes` that is not `known`. Of two boxes on one string, the earlier counts."""
    settings = reader.card.reading or ReaderSettings()
    located = _run(reader, [_locate(image, box) for box in boxes])
    fits = _distinct(dict(enumerate(located)), known)
    read = _run(reader, [_read(image, index, fit, settings) for index, fit in fits.items()])
    kept = _distinct({each.box_index: each.fit for each in read if each}, known)
    readings = [each for each in read if each and each.box_index in kept]
    return _run(reader, [_read_close_up(image, each, settings) for each in readings]) if with_close_ups else readings


def _run(reader: Runtime, jobs: Sequence[Passes[Result]]) -> list[Result]:
    results: dict[int, Result] = {}
    answers: dict[int, ReaderMaps | None] = dict.fromkeys(range(len(jobs)))
    while answers:
        asked = {}
        for index, maps in answers.items():
            try:
                asked[index] = next(jobs[index]) if maps is None else jobs[index].send(maps)
            except StopIteration as done:
                results[index] = done.value
        outputs = run_by_shape(reader, list(asked.values()), reader.batch_size)
        answers = dict(zip(asked, map(ReaderMaps.decode, outputs), strict=True))
    return [results[index] for index in range(len(jobs))]


def _distinct(fits: dict[int, AxisFit | None], known: Sequence[AxisFit]) -> dict[int, AxisFit]:
    kept: dict[int, AxisFit] = {}
    for index, fit in fits.items():
        if fit and not any(lies_along(fit.axis, other) for other in (*known, *kept.values())):
            kept[index] = fit
    return kept


def _locate(image: Array, box: Array) -> Passes[AxisFit | None]:
    crop = crop_about(box)

    def is_in_box(points: Array) -> Array:
        on_photo = crop.to_photo(points)
        return np.asarray(0.05 + ((on_photo > box[:2]) & (on_photo < box[2:])).all(1))

    return fit_axis((yield crop.cut(image)), crop, is_in_box)


def _straightened(fit: AxisFit, disc_pixels: float, margin: float) -> Strip:
    height = max(_STRIP_HEIGHT, round_up((fit.breadth + _SIDE_ROOM) * disc_pixels, _SHAPE_STEP))
    width = math.ceil((length_in_discs(fit.axis) + 2 * margin) * disc_pixels)
    # Few shapes, since a runtime prepares itself for each.
    return Strip.along(fit.axis, disc_pixels, height, margin, 2 * _SHAPE_STEP * 2 ** int(np.log2(max(width / 256, 1))))


def _read(image: Array, box_index: int, fit: AxisFit, settings: ReaderSettings) -> Passes[StringReading | None]:
    disc, margin = settings.disc_pixels, _MARGIN
    for _ in range(_MOST_CORRECTIONS):
        strip = _straightened(fit, disc, margin)
        pixels = strip.cut(image)
        maps = yield pixels
        before, found = fit, fit_axis(maps, strip, functools.partial(_near_the_middle, strip.height / 2, disc))
        if found is None:
            return None
        fit, is_cut = found, _runs_off(found, strip)
        if not is_cut and _is_settled(fit, before):
            break
        margin = _GROWTH if is_cut else _MARGIN
    discs = yield from _concluded(image, fit, strip, disc, pixels, maps, [Heatmap.MISSING])
    return StringReading(box_index, fit, discs) if discs else None


def _concluded(
    image: Array, fit: AxisFit, strip: Strip, disc_pixels: float, pixels: Array, maps: ReaderMaps, damage: list[Heatmap]
) -> Passes[StripReading | None]:
    cells = cell_centres(*maps.fields.shape[1:])
    distances = distances_to(fit.axis, strip.to_photo(cells.reshape(-1, 2))).reshape(cells.shape[:2])
    is_near = distances < fit.breadth / 2 + _BEYOND_THE_DISCS
    if maps.heat[damage].max() > _WORTH_TURNING:
        maps = maps.averaged_with_turned((yield cv2.rotate(pixels, cv2.ROTATE_180)))
    on_string = maps.fields[Field.STRING] * is_near
    inner = np.flatnonzero(is_near.any(0))[2:-2]
    if not len(inner) or not on_string.any():
        return None
    chains = read_chains(maps, disc_pixels, np.kron(is_near, np.ones(SUBCELLS)))
    chains = [_unless_cut(each, strip, image, _AT_THE_EDGE * fit.axis[:, 2].min()) for each in chains]
    fields = np.average(maps.fields, (1, 2), on_string**2)
    return StripReading(strip, maps, disc_pixels, chains, fields, float(on_string.max(0)[inner].mean()))


def _unless_cut(chain: ReadChain, strip: Strip, image: Array, margin: float) -> ReadChain:
    """The last unit before the photo's edge may pass for an end."""
    ends = strip.to_photo(chain.points[[0, -1]])
    is_inside = (ends > margin).all() and (ends < np.array(size_of(image)) - margin).all()
    return chain if is_inside else ReadChain(chain.points, False, False)


def _runs_off(fit: AxisFit, strip: Strip) -> bool:
    """Whether the string reaches an end of the strip, as where its box held only a part of it."""
    gaps = np.linalg.norm(fit.axis[[0, -1], None, :2] - strip.centres[[0, -1]], axis=2).min(1)
    return bool((gaps < _AT_THE_EDGE * fit.axis[[0, -1], 2]).any())


def _near_the_middle(middle: float, disc_pixels: float, points: Array) -> Array:
    return np.asarray(np.exp(-(((points[:, 1] - middle) / (2 * disc_pixels)) ** 2)))


def _is_settled(fit: AxisFit, before: AxisFit) -> bool:
    shift, scale = distances_to(fit.axis, before.axis[1:-1, :2]).max(), fit.axis[:, 2].mean() / before.axis[:, 2].mean()
    return bool(shift < _SETTLED_SHIFT and abs(np.log(scale)) < _SETTLED_SCALE)


def _read_close_up(image: Array, reading: StringReading, settings: ReaderSettings) -> Passes[StringReading]:
    wanted = [Heatmap.BROKEN, Heatmap.FLASHOVER] * reading.shows_surface(settings)
    wanted += [Heatmap.MISSING] * bool(reading.discs.maps.heat[Heatmap.MISSING].max() > settings.suspected_gap)
    if not wanted or reading.discs.presence < settings.presence[0]:
        return reading
    disc = settings.surface_disc_pixels
    strip = _straightened(reading.fit, disc, _CLOSE_UP_MARGIN)
    pixels = strip.cut(image)
    return replace(
        reading, close_up=(yield from _concluded(image, reading.fit, strip, disc, pixels, (yield pixels), wanted))
    )
