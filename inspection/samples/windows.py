"""Batches of windows cut from photos and rendered scenes, most of them about something worth learning.

A drone photo is nearly all background. An image here is one, two or four panes, each a view of its own: from afar, as
the first pass sees a photo, or close up, as the second pass sees a string.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch

from ...data.augment import draw_colours, draw_linear_maps, move_boxes
from ...data.batches import Batch, padded_targets, stack_images
from ...data.classes import Classes
from ...data.recipe import Recipe
from ...data.samples import Sample
from ...data.sensor import add_noise
from ...utils.boxes import Array, centres, enclosing, sides
from ...utils.errors import InputError
from ...utils.photos import PAD_GREY, round_up
from .crop_sources import CropLoader, CropSource, PhotoSources, SceneSeries, scene_source

Rng = np.random.Generator
_ON_DAMAGE, _ON_AN_END = 0.6, 0.8
_VIEWS_PER_SCENE = 14
_MAX_PYRAMID_ZOOM = 3.5
_LEAST_STRING_SEEN, _LEAST_DAMAGE_SEEN = 0.1, 0.45
_DIM_GAINS, _DIM_NOISE = (0.18, 0.5), (1.0, 8.0)


@dataclass(frozen=True)
class _View:
    source: CropSource
    pane: Array
    """Its corners on the canvas."""
    to_pane: Array


class WindowLoader(CropLoader):
    is_python_bound = True

    def __init__(
        self,
        samples: Sequence[Sample],
        recipe: Recipe,
        imgsz: int,
        stride: int,
        seed: int,
        device: torch.device,
        classes: Classes,
    ) -> None:
        super().__init__(recipe, seed, device)
        self.samples, self.title = samples, f"{len(samples)} photos"
        self.imgsz, side = imgsz, max(round_up(recipe.crop or 0.75 * imgsz, stride), 2 * stride)
        self.canvas = np.array([side, side])
        self.steps_per_epoch = math.ceil(len(samples) / (1 - recipe.rendered) / recipe.batch_size)
        self.photos = PhotoSources(samples, classes, imgsz)
        if recipe.rendered and not self.photos.is_string.any():
            raise InputError(
                "rendered scenes need a class of strings; name it in the data YAML, as in roles: {NAME: string}"
            )
        render = functools.partial(scene_source, self.photos, classes, (max(imgsz, side), max(imgsz * 5 // 6, side)))
        self.scenes = SceneSeries(
            render, seed, recipe.batch_size, recipe.rendered * (1 + 2 * recipe.mosaic) / _VIEWS_PER_SCENE
        )
        labels = np.array([(i, j) for i, sample in enumerate(samples) for j in range(len(sample.labels))])
        is_string = self.photos.is_string[np.concatenate([sample.labels.class_id for sample in samples])]
        self._strings, self._damage = labels[is_string], labels[~is_string]

    def collate(self, step: int, loaded: Sequence[tuple[Array, Array]]) -> Batch:
        images, labels = zip(*loaded, strict=True)
        rows = np.concatenate([np.insert(rows, 0, number, axis=1) for number, rows in enumerate(labels)])
        return Batch(stack_images(images, self.device), padded_targets(rows).to(self.device))

    def label_sizes(self, at_least: int = 4000) -> Array:
        keys = (divmod(number, self.recipe.batch_size) for number in range(at_least // 4))
        views = (view for key in keys for view in self._views(self._rng(*key), *key))
        return np.concatenate([sides(self._labels(view)[:, 1:]) for view in views])

    def _rng(self, step: int, index: int) -> Rng:
        return np.random.default_rng([self.seed, 2, step, index])

    def load(self, step: int, index: int) -> tuple[Array, Array]:
        rng = self._rng(step, index)
        views, image = self._views(rng, step, index), np.empty((*self.canvas, 3), np.uint8)
        for view, colour in zip(views, draw_colours(rng, self.recipe, len(views)), strict=True):
            left, top, right, bottom = view.pane
            pane = cv2.transform(_warp(view), colour)
            if rng.random() < self.recipe.low_light:
                pane = add_noise(pane, rng, rng.uniform(*_DIM_NOISE), rng.uniform(*_DIM_GAINS))
            image[top:bottom, left:right] = pane
        return image, np.concatenate([self._labels(view) for view in views])

    def _views(self, rng: Rng, step: int, index: int) -> list[_View]:
        panes, views = self._panes(rng), []
        for pane, linear in zip(panes, draw_linear_maps(rng, self.recipe, len(panes)), strict=True):
            # Small panes suit close-ups and large ones whole strings.
            is_close = rng.random() < self.recipe.close_ups ** (2 / len(panes))
            if self.recipe.anywhere and rng.random() < self.recipe.anywhere:
                source, label = self.photos.take(int(rng.integers(len(self.samples)))), None
                scale = min(rng.uniform(1, _MAX_PYRAMID_ZOOM) * self.imgsz / max(source.size), 1)
            elif rng.random() < self.recipe.rendered:
                source, scale = self.scenes.draw(rng, step, index), 1.0
                label = _any_label(rng, source, self.photos.is_string, is_close) if len(panes) > 1 else None
            else:
                source, label, scale = self._photo(rng, is_close)
            target = None if label is None else source.labels.xyxy[label]
            if is_close and label is not None and self.photos.is_string[source.labels.class_id[label]]:
                target = _string_end(rng, source, label) if rng.random() < _ON_AN_END else target
            views.append(_aim(rng, source, target, linear * scale, pane, self.recipe.translate))
        return views

    def _panes(self, rng: Rng) -> Array:
        side = int(self.canvas[0])
        x, y = (side * rng.uniform(0.35, 0.65, 2)).astype(int)
        if rng.random() >= self.recipe.mosaic * self.mosaic:
            return np.array([[0, 0, side, side]])
        if rng.random() < 0.5:
            return np.array([[0, 0, x, y], [x, 0, side, y], [0, y, x, side], [x, y, side, side]])
        halves = np.array([[0, 0, side, y], [0, y, side, side]])
        return halves if rng.random() < 0.6 else halves[:, [1, 0, 3, 2]]

    def _photo(self, rng: Rng, is_close: bool) -> tuple[CropSource, int | None, float]:
        """A photo, the label to look at and the scale. Close-ups go by label, so rare damage is seen often."""
        if is_close and len(self._damage) + len(self._strings):
            on_damage = len(self._damage) and (rng.random() < _ON_DAMAGE or not len(self._strings))
            index, label = rng.choice(self._damage if on_damage else self._strings).tolist()
            return self.photos.take(index), label, self.photos.scales[index][label]
        source = self.photos.take(int(rng.integers(len(self.samples))))
        return source, _any_label(rng, source, self.photos.is_string, False), self.imgsz / max(source.size)

    def _labels(self, view: _View) -> Array:
        """Rows of (class, x1, y1, x2, y2) on the canvas."""
        labels, size = view.source.labels, sides(view.pane)
        least = np.where(self.photos.is_string[labels.class_id], _LEAST_STRING_SEEN, _LEAST_DAMAGE_SEEN)
        boxes, kept = move_boxes(labels.xyxy, view.to_pane[None], size, least)
        # A slanting string leaves two corners of its box empty, so a window that misses its middle line may miss it.
        middles, across = (
            centres(labels.xyxy) @ view.to_pane[:, :2].T + view.to_pane[:, 2],
            sides(labels.xyxy) @ abs(view.to_pane[:, :2].T),
        )
        is_crossed = ((middles > 0) & (middles < size))[np.arange(len(labels)), across.argmin(1)]
        kept &= is_crossed | ~self.photos.is_string[labels.class_id]
        for label, discs in view.source.discs.items():
            moved, shown = move_boxes(discs, view.to_pane[None], size, _LEAST_DAMAGE_SEEN)
            kept[label] = shown.sum() >= 2
            boxes[label] = enclosing(moved[shown]) if kept[label] else 0
        return np.column_stack([labels.class_id, boxes + np.tile(view.pane[:2], 2)])[kept]


def _any_label(rng: Rng, source: CropSource, is_string: Array, on_damage: bool) -> int | None:
    wanted = np.flatnonzero(is_string[source.labels.class_id] != (on_damage and rng.random() < _ON_DAMAGE))
    return int(rng.choice(wanted)) if len(wanted) else None


def _string_end(rng: Rng, source: CropSource, label: int) -> Array:
    """A box about one end. Fittings look like a bare cap, so sound ends must be seen far more often than bare ones."""
    box = source.labels.xyxy[label]
    if label in source.discs:
        disc = source.discs[label][-int(rng.integers(2))]
        return np.asarray(disc + 0.75 * sides(disc).max() * np.array([-1, -1, 1, 1]))
    is_along = np.arange(2) == sides(box).argmax()
    end = centres(box) + sides(box) * rng.choice([-1, 1], 2) * np.where(is_along, 0.5, 0.25)
    return np.asarray(np.tile(end, 2) + 0.1 * sides(box).max() * np.array([-1, -1, 1, 1]))


def _aim(rng: Rng, source: CropSource, box: Array | None, linear: Array, pane: Array, translate: float) -> _View:
    """A box that fits the pane lies anywhere in it, whole; of a longer one, any stretch shows."""
    size, extent = sides(pane), np.abs(linear) @ source.size
    if box is None:
        focus, slack = np.array(source.size) / 2, np.abs(extent - size) / 2
    else:
        focus, slack = centres(box), np.abs(size - np.abs(linear) @ sides(box)) / 2
    shift = size / 2 + slack * rng.uniform(-1, 1, 2) - linear @ focus
    # The window stays on the photo, but for `translate`, so that little of it is padding.
    middle = linear @ source.size / 2 + shift - size / 2
    leeway = np.abs(extent - size) / 2 + translate * size * rng.random(2)
    return _View(source, pane, np.column_stack([linear, shift - middle + middle.clip(-leeway, leeway)]))


def _warp(view: _View) -> Array:
    source, linear = view.source, view.to_pane[:, :2]
    wanted_width = math.sqrt(abs(np.linalg.det(linear))) * source.size[0]
    level = next((level for level in source.levels[::-1] if level.shape[1] >= 0.9 * wanted_width), source.levels[0])
    linear = linear * source.size / level.shape[1::-1]
    # OpenCV measures from the middles of pixels, and labels from their corners.
    matrix = np.column_stack([linear, view.to_pane[:, 2] + linear.sum(1) / 2 - 0.5])
    return cv2.warpAffine(level, matrix, sides(view.pane).tolist(), borderValue=(PAD_GREY,) * 3)
