"""Reading strings: find each one's axis in its box, straighten it, and mark its discs.

Each string's work is a generator that yields an image and is sent the reader's maps of it. So the passes of all the
strings on a photo run in batches, however many each one needs.
"""

import functools
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ..engine.predictor import run_by_shape
from ..engine.runtimes.base import Runtime
from ..models.card import ReaderSettings
from ..models.reader_layout import SUBCELLS, Field, Heatmap
from ..utils.boxes import Array
from ..utils.photos import round_up
from .axis import AxisFit, crop_about, distances_to, fit_axis, lies_along
from .counting import ReadChain, read_chains
from .maps import ReaderMaps, cell_centres
from .strip import Strip

Result = TypeVar("Result")
Passes = Generator[Array, ReaderMaps, Result]

_STRIP_HEIGHT, _SHAPE_STEP = 96, 32
# In discs.
_MARGIN, _GROWTH, _AT_THE_EDGE, _SIDE_ROOM = 1.75, 5, 0.6, 0.9
_SETTLED_SHIFT, _SETTLED_SCALE = 0.35, 0.15
_MOST_CORRECTIONS = 3
_WORTH_TURNING = 0.03


@dataclass(frozen=True)
class StripReading:
    strip: Strip
    maps: ReaderMaps
    disc_pixels: float


@dataclass(frozen=True)
class StringReading:
    box_index: int
    """Which of the boxes it was found in."""
    fit: AxisFit
    discs: StripReading
    chains: list[ReadChain]
    fields: Array
    """Each field's mean over the string."""
    presence: float
    """How much of its axis the reader takes for a string."""
    clarity: float
    """How plainly its units show: the mean height of their peaks."""
    surface: StripReading | None = None
    """At a larger disc size, where it is of porcelain and near enough to show chips and burns."""


def read_strings(
    reader: Runtime, image: Array, boxes: Array, with_surface: bool, known: Sequence[AxisFit] = ()
) -> list[StringReading]:
    """One for each distinct string in `boxes` that is not `known`. Of two boxes on one string, the earlier counts."""
    settings = reader.card.reading or ReaderSettings()
    located = _run(reader, [_locate(image, box) for box in boxes])
    fits = _distinct(dict(enumerate(located)), known)
    read = _run(reader, [_read(image, index, fit, settings) for index, fit in fits.items()])
    kept = _distinct({each.box_index: each.fit for each in read if each}, known)
    readings = [each for each in read if each and each.box_index in kept]
    return _run(reader, [_read_surface(image, each, settings) for each in readings]) if with_surface else readings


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
    width = Strip.along(fit.axis, disc_pixels, height, margin).width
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
    if maps.heat[Heatmap.MISSING].max() > _WORTH_TURNING:
        maps = maps.averaged_with_turned((yield np.ascontiguousarray(pixels[::-1, ::-1])))

    cells = cell_centres(*maps.fields.shape[1:])
    is_near = (
        distances_to(fit.axis, strip.to_photo(cells.reshape(-1, 2))).reshape(cells.shape[:2]) < fit.breadth / 2 + 0.3
    )
    on_string = maps.fields[Field.STRING] * is_near
    inner = np.flatnonzero(is_near.any(0))[2:-2]
    if not len(inner) or not on_string.any():
        return None
    wide = np.kron(is_near, np.ones(SUBCELLS))
    chains = read_chains(maps, disc, wide)
    return StringReading(
        box_index,
        fit,
        StripReading(strip, maps, disc),
        chains,
        np.average(maps.fields, (1, 2), on_string**2),
        float(on_string.max(0)[inner].mean()),
        max((float(maps.heat_at(Heatmap.SOUND, each.points).mean()) for each in chains), default=0.0),
    )


def _runs_off(fit: AxisFit, strip: Strip) -> bool:
    """Whether the string reaches an end of the strip, as where its box held only a part of it."""
    gaps = np.linalg.norm(fit.axis[[0, -1], None, :2] - strip.centres[[0, -1]], axis=2).min(1)
    return bool((gaps < _AT_THE_EDGE * fit.axis[[0, -1], 2]).any())


def _near_the_middle(middle: float, disc_pixels: float, points: Array) -> Array:
    return np.asarray(np.exp(-(((points[:, 1] - middle) / (2 * disc_pixels)) ** 2)))


def _is_settled(fit: AxisFit, before: AxisFit) -> bool:
    shift, scale = distances_to(fit.axis, before.axis[1:-1, :2]).max(), fit.axis[:, 2].mean() / before.axis[:, 2].mean()
    return bool(shift < _SETTLED_SHIFT and abs(np.log(scale)) < _SETTLED_SCALE)


def _read_surface(image: Array, reading: StringReading, settings: ReaderSettings) -> Passes[StringReading]:
    is_near = reading.fit.axis[:, 2].max() >= settings.smallest_surface_disc
    if not is_near or reading.fields[Field.PORCELAIN] < settings.least_porcelain:
        return reading
    strip = _straightened(reading.fit, settings.surface_disc_pixels, _AT_THE_EDGE)
    pixels = strip.cut(image)
    maps = yield pixels
    if maps.heat[[Heatmap.BROKEN, Heatmap.FLASHOVER]].max() > _WORTH_TURNING:
        maps = maps.averaged_with_turned((yield np.ascontiguousarray(pixels[::-1, ::-1])))
    return replace(reading, surface=StripReading(strip, maps, settings.surface_disc_pixels))
