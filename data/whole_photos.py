"""Batches of whole photos, as YOLOv5 makes them. The pixels are worked on the training device."""

import math
from collections.abc import Sequence

import numpy as np
import torch

from ..utils.boxes import Array, sides
from ..utils.photos import round_up
from .augment import TILE_CORNERS, Augmentations, draw_views, move_boxes, warp_batch
from .batches import Batch, padded_targets
from .image_cache import BLANK, ImageCache
from .loader import Loader
from .recipe import Recipe
from .samples import Sample


class WholePhotoLoader(Loader[Array | None]):
    def __init__(
        self, samples: Sequence[Sample], recipe: Recipe, imgsz: int, stride: int, seed: int, device: torch.device
    ) -> None:
        super().__init__(recipe, seed, device)
        self.samples, self.title = samples, f"{len(samples)} photos"
        self.tiles = ImageCache(samples, imgsz)
        # The canvas has the shape that most photos fit, so that little of a step is spent on padding.
        usual = np.quantile(self.tiles.photo_sizes, 0.8, axis=0, method="higher")
        self.canvas = np.array([max(round_up(side, stride), 2 * stride) for side in usual])
        self.steps_per_epoch = math.ceil(len(samples) / recipe.batch_size)
        self._shuffled = (-1, np.zeros(0, np.int64))

    @property
    def cache_bytes(self) -> int:
        return self.tiles.cache_bytes

    def cache(self, workers: int) -> None:
        self.tiles.cache(self.device, workers)
        self.is_cached = True

    def load(self, step: int, index: int) -> Array | None:
        return None if self.is_cached else self.tiles.read(self._own_photos(step)[self.indices.index(index)])

    def collate(self, step: int, loaded: Sequence[Array | None]) -> Batch:
        augmentations, photos, targets = self._plan(step)
        if own := [tile for tile in loaded if tile is not None]:
            rows = {photo: row for row, photo in enumerate([*photos[:, 0], BLANK])}
            chosen = torch.tensor([rows[photo] for photo in photos.flat], device=self.device)
            stacked = torch.from_numpy(np.stack([*own, self.tiles.read(BLANK)])).to(self.device)
            tiles = stacked.index_select(0, chosen).unflatten(0, photos.shape)
        else:
            tiles = self.tiles.take(photos)
        return Batch(warp_batch(tiles, augmentations, self.canvas), padded_targets(targets).to(self.device))

    def label_sizes(self, at_least: int = 4000) -> Array:
        steps = math.ceil(at_least / len(self.indices))
        return np.concatenate([sides(self._plan(step)[2][:, 2:]) for step in range(steps)])

    def _own_photos(self, step: int) -> Array:
        epoch, index = divmod(step, self.steps_per_epoch)
        shuffled = self._shuffled
        if shuffled[0] != epoch:
            order = np.random.default_rng([self.seed, 0, epoch]).permutation(len(self.samples))
            shuffled = self._shuffled = (epoch, order)
        # The last batch wraps round, so that every batch has one shape.
        return shuffled[1].take(np.array(self.indices) + index * self.recipe.batch_size, mode="wrap")

    def _plan(self, step: int) -> tuple[Augmentations, Array, Array]:
        rng = np.random.default_rng([self.seed, 1, step, self.indices[0]])
        own = self._own_photos(step)
        views = draw_views(rng, self.recipe, len(own), self.tiles.size, self.canvas, self.mosaic)
        # From disk, a mosaic borrows from its own batch, so that an image costs one read and not four.
        partners = rng.choice(len(self.samples) if self.is_cached else own, (len(own), 3))
        photos = np.column_stack([own, np.where(views.is_mosaic[:, None], partners, BLANK)])
        return views, photos, self._targets(views, photos)

    def _targets(self, views: Augmentations, photos: Array) -> Array:
        """Rows of (image, class, x1, y1, x2, y2) on the canvas."""
        images, quarters = np.nonzero(photos != BLANK)
        labels, owners = self.tiles.labels(photos[images, quarters])
        labels[:, 1:] += np.tile(TILE_CORNERS[quarters[owners]] * self.tiles.size, 2)
        rows = np.column_stack([images[owners], labels])
        rows[:, 2:], kept = move_boxes(rows[:, 2:], views.to_canvas[rows[:, 0].astype(int)], self.canvas)
        rows = rows[kept]
        blended = rows.copy()
        blended[:, 0] = (rows[:, 0] + 1) % len(photos)
        return np.concatenate([rows, blended[views.is_mixed[blended[:, 0].astype(int)]]])
