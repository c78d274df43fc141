"""What training windows are cut from: the user's photos, and a running series of rendered scenes."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...data.classes import STANDARD_CLASSES, Classes, Role, has_role, id_of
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
SCENES_KEPT = 1024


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

    def background(self, rng: np.random.Generator) -> tuple[Array, Detections]:
        source = self.take(int(rng.integers(len(self.samples))))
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


class SceneSources:
    def __init__(self, photos: PhotoSources, classes: Classes, imgsz: int, side: int, seed: int) -> None:
        self._photos, self._seed = photos, _SCENE_SERIES + seed
        self._ids = np.array([id_of(classes, each.kind or each.role) for each in STANDARD_CLASSES])
        self._size = max(imgsz, side), max(imgsz * 5 // 6, side)
        self.take = functools.lru_cache(SCENES_KEPT)(self._render)

    def _render(self, number: int) -> CropSource:
        # Damage that the data has no class for is left undrawn, or it would be learned as sound.
        damage = np.flatnonzero(self._ids >= 0).tolist()
        scene = render_scene(self._seed, number, self._size, self._photos.background, damage)
        discs = {label: scene.pieces[label] for label in np.flatnonzero(scene.labels.class_id == STRING).tolist()}
        return CropSource([scene.image], self._size, scene.labels.renumbered(self._ids), discs)
