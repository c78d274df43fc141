"""What training windows are cut from: the user's photos, and a running series of rendered scenes."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

import numpy as np

from ...data.classes import STANDARD_CLASSES, Classes, Role, has_role, id_of
from ...data.loader import Loader
from ...data.render.backdrop import Backgrounds
from ...data.render.scene import render_scene
from ...data.render.strings import STRING
from ...data.samples import Sample
from ...utils.boxes import Array, Detections, box_iou, centres
from ...utils.console import progress
from ...utils.photos import fitted_size, read_photo, resize, size_of
from ...utils.threads import prefetch_map
from ..close_ups import reading_scales

_LRU_BYTES = 128 << 20
_SMALLEST_LEVEL = 256
_BACKGROUND_SIDE = 1152
_SCENE_SERIES = 1 << 32
"""Keeps training's scenes apart from every series that `render` writes."""
_SCENES_KEPT, _LANES = 1024, 8
Rendered = TypeVar("Rendered")


@dataclass(frozen=True)
class CropSource:
    levels: list[Array]
    """The image, then halved again and again: shrinking from the nearest level doesn't alias."""
    size: tuple[int, int]
    """What the labels are measured in."""
    labels: Detections
    discs: dict[int, Array] = field(default_factory=dict)
    """A string's discs, where they are known, by its label's number: they give its exact box in any window."""


class PhotoSources:
    def __init__(self, samples: Sequence[Sample], classes: Classes, imgsz: int) -> None:
        self.samples = samples
        self.is_string = has_role(classes, Role.STRING)
        # Where damage is labelled and its string is not, there is no telling which part of a photo is free of strings.
        has_string = [bool(self.is_string[sample.labels.class_id].any()) for sample in samples]
        is_clear = [
            has or (any(has_string) and not len(sample.labels)) for has, sample in zip(has_string, samples, strict=True)
        ]
        self._clear = np.flatnonzero(is_clear) if self.is_string.any() else np.arange(len(samples))
        self.backgrounds: Backgrounds | None = self._background if len(self._clear) else None
        self.scales = [self._label_scales(sample.labels, imgsz) for sample in samples]
        """For each label, the scale at which its string is read."""
        self._sizes = [
            fitted_size(sample.size, min(max(sample.size), round(max([imgsz, *(scales * max(sample.size))]))))
            for sample, scales in zip(samples, self.scales, strict=True)
        ]
        self.cache_bytes = 4 * int(np.prod(self._sizes, axis=1).sum())
        self.take = functools.lru_cache(len(samples) * _LRU_BYTES // self.cache_bytes + 1)(self._read)

    def cache(self, workers: int) -> None:
        self.take = functools.lru_cache(None)(self._read)
        for _ in progress(
            prefetch_map(self.take, range(len(self.samples)), workers), "Reading photos", len(self.samples)
        ):
            pass

    def _background(self, rng: np.random.Generator) -> tuple[Array, Detections]:
        source = self.take(int(self._clear[rng.integers(len(self._clear))]))
        image = next((level for level in source.levels if max(level.shape) <= _BACKGROUND_SIDE), source.levels[-1])
        return image, replace(source.labels, xyxy=source.labels.xyxy * (image.shape[1] / source.size[0]))

    def _read(self, index: int) -> CropSource:
        sample, size = self.samples[index], self._sizes[index]
        levels = [resize(read_photo(sample.path, at_least=max(size)), size)]
        while (long_side := max(size_of(levels[-1])) // 2) >= _SMALLEST_LEVEL:
            levels.append(resize(levels[-1], fitted_size(size, long_side)))
        return CropSource(levels, sample.size, sample.labels)

    def _label_scales(self, labels: Detections, imgsz: int) -> Array:
        strings = labels.xyxy[self.is_string[labels.class_id]]
        if not len(strings):
            return reading_scales(labels.xyxy, imgsz // 4)
        nearness = box_iou(labels.xyxy, strings) - 1e-9 * np.abs(centres(labels.xyxy)[:, None] - centres(strings)).sum(
            2
        )
        return np.asarray(reading_scales(strings, imgsz)[nearness.argmax(1)])


class CropLoader(Loader[tuple[Array, Array]]):
    """A loader whose cache is that of the photos which it cuts from."""

    photos: PhotoSources

    @property
    def cache_bytes(self) -> int:
        return self.photos.cache_bytes

    def cache(self, workers: int) -> None:
        self.photos.cache(workers)
        self.is_cached = True


class SceneSeries(Generic[Rendered]):
    """Each scene serves several views, since it takes as long to render as to learn from."""

    def __init__(
        self, render: Callable[[int, int], Rendered], seed: int, batch_size: int, scenes_per_image: float
    ) -> None:
        self.take = functools.lru_cache(_SCENES_KEPT)(functools.partial(render, _SCENE_SERIES + seed))
        self._lanes = min(_LANES, batch_size)
        self._pace = batch_size * scenes_per_image / self._lanes

    def draw(self, rng: np.random.Generator, step: int, index: int) -> Rendered:
        """One of the latest. Each index of a batch keeps to its lane of numbers, so that workers share out the work."""
        made = int(step * self._pace) + 2
        age = rng.integers(min(made, 3 * _SCENES_KEPT // 4 // self._lanes))
        return self.take(int(made - 1 - age) * self._lanes + index % self._lanes)


def scene_source(photos: PhotoSources, classes: Classes, size: tuple[int, int], seed: int, number: int) -> CropSource:
    ids = np.array([id_of(classes, each.kind or each.role) for each in STANDARD_CLASSES])
    # Damage that the data has no class for is left undrawn, or it would be learned as sound.
    scene = render_scene(seed, number, size, photos.backgrounds, np.flatnonzero(ids >= 0).tolist())
    discs = {label: scene.pieces[label] for label in np.flatnonzero(scene.labels.class_id == STRING).tolist()}
    return CropSource([scene.image], size, scene.labels.renumbered(ids), discs)
