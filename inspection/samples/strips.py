"""Batches for the reader: strings straightened at its two disc sizes, and crops at any angle and size."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

import cv2
import numpy as np
import torch

from ...data.augment import draw_colours
from ...data.batches import Batch, DenseBatch, stack_images
from ...data.recipe import Recipe
from ...data.render.camera import motion_kernel
from ...data.render.chance import Rng, log_uniform, pick
from ...data.render.scene import render_scene
from ...data.sensor import add_noise
from ...models.card import ReaderSettings
from ...models.reader_layout import Heatmap
from ...utils.boxes import Array
from ...utils.photos import PAD_GREY, round_up, size_of
from .crop_sources import CropLoader, PhotoSources, SceneSeries
from .strings import StringSample, from_scene
from .targets import Targets, ViewKind

_HEIGHT, _USUAL_WIDTH = 96, 224
_SCENE_SIZE, _SCENE_DISCS = (448, 352), (22, 66)
_VIEWS_PER_SCENE = 12
_CROP_DISCS = 7, 60
_VIEWS_PER_PHOTO, _FEWEST_VIEWS = 4, 256
_SPOILT_SHARE = 0.07
_SURFACE_TRIES = 4
_EVENNESS = 0.75


class _Pool:
    """Real samples. A small folder of photos is drawn nearly as often as a large one, since it is another line."""

    def __init__(self, samples: Sequence[StringSample]) -> None:
        counts = Counter(sample.folder for sample in samples)
        self.samples, self.weights = samples, [counts[sample.folder] ** -_EVENNESS for sample in samples]

    def draw(self, rng: Rng) -> StringSample:
        return pick(rng, self.samples, self.weights)


class StripLoader(CropLoader):
    is_python_bound = True

    def __init__(
        self,
        photos: PhotoSources,
        real: Sequence[StringSample],
        settings: ReaderSettings,
        recipe: Recipe,
        seed: int,
        device: torch.device,
    ) -> None:
        super().__init__(recipe, seed, device)
        self.photos, self.settings = photos, settings
        self.title = f"rendered strings and {len(real)} real ones"
        self.canvas = np.array([round_up(recipe.crop or _USUAL_WIDTH, 32), _HEIGHT])
        self.steps_per_epoch = math.ceil(max(_VIEWS_PER_PHOTO * len(photos.samples), _FEWEST_VIEWS) / recipe.batch_size)
        self.rendered = recipe.rendered if real else 1.0
        self.scenes = SceneSeries(self._render, seed, recipe.batch_size, self.rendered / _VIEWS_PER_SCENE)

        def having(test: Callable[[StringSample], object]) -> _Pool:
            return _Pool([sample for sample in real if test(sample)] or real)

        strings = having(lambda sample: (sample.units.string >= 0).any())
        near = having(lambda sample: sample.units.diameters.mean() >= settings.smallest_surface_disc)
        with_gaps = having(lambda sample: (sample.damage.class_id == Heatmap.MISSING).any())
        with_marks = having(lambda sample: (sample.damage.class_id != Heatmap.MISSING).any())
        mistakes = having(lambda sample: (sample.units.string < 0).all())
        self._real = {
            ViewKind.CROP: ([strings, mistakes], (3, 1)),
            ViewKind.DISCS: ([strings, with_gaps, mistakes], (5, 3, 1)),
            ViewKind.SURFACE: ([with_marks, near, with_gaps], (8, 1, 1)),
        }

    def collate(self, step: int, loaded: Sequence[tuple[Array, Array]]) -> Batch:
        images, targets = zip(*loaded, strict=True)
        return DenseBatch(stack_images(images, self.device), torch.from_numpy(np.stack(targets)).to(self.device))

    def load(self, step: int, index: int) -> tuple[Array, Array]:
        rng, recipe = np.random.default_rng([self.seed, 3, step, index]), self.recipe
        shares = recipe.anywhere, max(1 - recipe.anywhere - recipe.close_ups, 0), recipe.close_ups
        kind = pick(rng, [ViewKind.CROP, ViewKind.DISCS, ViewKind.SURFACE], shares)
        disc = self.settings.surface_disc_pixels if kind == ViewKind.SURFACE else self.settings.disc_pixels
        sample = self._sample(rng, kind, step, index)
        matrix, shown_disc = self._aim(rng, sample, kind, disc)
        is_spoilt = kind != ViewKind.SURFACE and rng.random() < _SPOILT_SHARE
        image = self._degrade(rng, _warp(sample.image, matrix, self.canvas), kind, shown_disc, is_spoilt)
        return image, Targets(sample, matrix, self.canvas, kind, disc).draw(is_spoilt)

    def _render(self, seed: int, number: int) -> StringSample:
        return from_scene(render_scene(seed, number, _SCENE_SIZE, self.photos.backgrounds, discs=_SCENE_DISCS))

    def _sample(self, rng: Rng, kind: ViewKind, step: int, index: int) -> StringSample:
        # Rendered chips and burns are poorer likenesses than rendered gaps, so surfaces lean on real ones.
        if rng.random() >= self.rendered ** (2 if kind == ViewKind.SURFACE else 1):
            return pick(rng, *self._real[kind]).draw(rng)
        for _ in range(_SURFACE_TRIES if kind == ViewKind.SURFACE and rng.random() < 0.35 else 1):
            sample = self.scenes.draw(rng, step, index)
            if (sample.damage.class_id != Heatmap.MISSING).any():
                break
        return sample

    def _aim(self, rng: Rng, sample: StringSample, kind: ViewKind, disc: float) -> tuple[Array, float]:
        """The map onto the canvas, and the size at which it shows the discs."""
        units, (width, height) = sample.units, self.canvas
        if len(units.centres) and (sample.is_model_labelled or rng.random() > 0.06):
            unit = _choose_unit(rng, sample, kind)
            focus, size, heading = _on_axis(sample, unit, kind), units.diameters[unit], units.headings[unit]
        else:
            focus, size, heading = rng.uniform(0.2, 0.8, 2) * size_of(sample.image), 36, rng.uniform(0, 2 * np.pi)
        is_loose = kind == ViewKind.DISCS and rng.random() < 0.2
        if kind == ViewKind.CROP:
            shown, turn, sideways = log_uniform(rng, *_CROP_DISCS), rng.uniform(0, 2 * np.pi), rng.normal(0, height / 5)
        else:
            shown = disc * np.exp(rng.normal(0, 0.25 if is_loose else 0.11))
            turn, sideways = rng.normal(0, 0.1 if is_loose else 0.025), rng.normal(0, 13 if is_loose else 4)
        cos, sin = np.cos(turn - heading), np.sin(turn - heading)
        stretch = rng.choice([-1, 1], 2) * (np.exp(rng.normal(0, 0.07)), 1)
        linear = stretch[:, None] * np.array([[cos, -sin], [sin, cos]]) * shown / size
        target = np.array([width * rng.uniform(0.2, 0.8), height / 2 + sideways])
        return np.column_stack([linear, target - linear @ focus]), shown

    def _degrade(self, rng: Rng, image: Array, kind: ViewKind, disc: float, is_spoilt: bool) -> Array:
        choice, is_surface = rng.random(), kind == ViewKind.SURFACE
        if is_spoilt and choice < 0.6:
            image = cv2.filter2D(image, -1, motion_kernel(rng, disc * log_uniform(rng, 0.3, 1.4)))
        elif is_spoilt and choice < 0.8:
            image = cv2.GaussianBlur(image, (0, 0), disc * rng.uniform(0.13, 0.3))
        elif kind != ViewKind.CROP and (is_spoilt or choice < (0.1 if is_surface else 0.25)):  # a far string, enlarged
            share = rng.uniform(0.18, 0.34) if is_spoilt else rng.uniform(0.5, 0.9)
            small = cv2.resize(image, None, fx=share, fy=share, interpolation=cv2.INTER_AREA)
            image = cv2.resize(small, size_of(image))
        colours = draw_colours(rng, self.recipe, 1)[0] + rng.normal(0, 0.02, (3, 3))
        contrast, lift = np.exp(rng.normal(0, 0.17)), rng.normal(0, 12)
        if is_surface:  # a burn shows only by its colour
            colours = (colours + np.eye(3)) / 2
        elif rng.random() < 0.1:  # over-exposed
            contrast, lift = contrast * rng.uniform(1, 1.3), rng.uniform(30, 90)
        image = cv2.transform(image, np.column_stack([colours * contrast, np.full(3, lift + 110 * (1 - contrast))]))
        if rng.random() < self.recipe.low_light:
            image = add_noise(image, rng, rng.uniform(1, 6), rng.uniform(0.2, 0.5))
        return image


def _choose_unit(rng: Rng, sample: StringSample, kind: ViewKind) -> int:
    """Often one at damage or at an end: fittings look like a bare cap, so sound ends must be seen very often."""
    units, damage = sample.units, sample.damage
    is_gap = damage.class_id == Heatmap.MISSING
    on_surface = kind == ViewKind.SURFACE and not is_gap.all()
    marks = damage.data["peak"][is_gap != on_surface]
    choice = rng.random()
    if len(marks) and choice < (0.7 if on_surface else 0.5 if sample.is_model_labelled else 0.3):
        return int(np.linalg.norm(units.centres - marks[rng.integers(len(marks))], axis=1).argmin())
    unit = int(rng.integers(len(units.centres)))
    if choice > 0.65:
        own = np.flatnonzero(units.string == units.string[unit])
        heading = units.headings[unit] + np.pi * rng.integers(2)
        return int(own[(units.centres[own] @ (np.cos(heading), np.sin(heading))).argmax()])
    return unit


def _on_axis(sample: StringSample, unit: int, kind: ViewKind) -> Array:
    """The point beside a unit that lies midway between its string's chains."""
    units = sample.units
    if kind == ViewKind.SURFACE:
        return np.asarray(units.centres[unit])
    forward = np.array([np.cos(units.headings[unit]), np.sin(units.headings[unit])])
    normal, offsets = forward[::-1] * (-1, 1), units.centres[units.string == units.string[unit]] - units.centres[unit]
    beside = (offsets @ normal)[abs(offsets @ forward) < 1.5 * units.diameters[unit]]
    return np.asarray(units.centres[unit] + normal * (beside.min() + beside.max()) / 2)


def _warp(image: Array, matrix: Array, canvas: Array) -> Array:
    linear = matrix[:, :2]
    while abs(np.linalg.det(linear)) < 0.6**2 and min(image.shape[:2]) >= 2:  # interpolation alone would alias
        height, width = image.shape[0] // 2, image.shape[1] // 2
        image, linear = cv2.resize(image[: 2 * height, : 2 * width], (width, height)), 2 * linear
    # OpenCV measures from the middles of pixels, and labels from their corners.
    moved = np.column_stack([linear, matrix[:, 2] + linear.sum(1) / 2 - 0.5])
    return cv2.warpAffine(image, moved, canvas.tolist(), borderValue=(PAD_GREY,) * 3)
