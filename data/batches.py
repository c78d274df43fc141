"""Training batches. Each depends only on the seed and its step number, which is what makes resuming exact."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..utils.boxes import Array, to_centred
from .recipe import Recipe
from .samples import Sample

BATCHES_READ_AHEAD = 8
_FEWEST_TARGET_ROWS = 64


@dataclass(frozen=True)
class Batch:
    images: Tensor
    """B×3×H×W in 0..1, channels-last."""
    targets: Tensor
    """Rows of (image, class, cx, cy, w, h) in pixels, padded with zero rows to one of a few fixed lengths."""

    def split(self, parts: int) -> Iterator["Batch"]:
        """Other parts' targets become padding, so that shapes stay fixed."""
        first = 0
        for images in self.images.tensor_split(min(parts, len(self.images))):
            indices = self.targets[:, :1] - first
            is_own = (indices >= 0) & (indices < len(images))
            yield Batch(images, torch.cat([indices, self.targets[:, 1:]], 1) * is_own)
            first += len(images)


class Batches(ABC):
    canvas: Array
    steps_per_epoch: int

    def __init__(self, samples: Sequence[Sample], recipe: Recipe, seed: int, device: torch.device) -> None:
        self.samples, self.recipe, self.seed, self.device = samples, recipe, seed, device
        self.mosaic = True
        self.is_cached = False
        self.indices = range(recipe.batch_size)
        """The places in each batch that this process fills."""

    @property
    @abstractmethod
    def cache_bytes(self) -> int: ...

    @abstractmethod
    def cache(self, workers: int) -> None:
        """Read every photo once, and keep it."""

    @abstractmethod
    def stream(self, first_step: int = 0, workers: int = 0) -> Iterator[Batch]:
        """Endless batches. Setting `mosaic` takes effect with the very next one."""

    @abstractmethod
    def label_sizes(self, at_least: int = 4000) -> Array:
        """The (w, h) of labels as the network will meet them, after augmentation."""

    def images(self, most_batches: int, first_step: int = 0, workers: int = 0) -> Iterator[Tensor]:
        """Images alone, for measuring a network's statistics: a few batches, and no more than an epoch."""
        count = min(most_batches, self.steps_per_epoch)
        return (batch.images for batch in itertools.islice(self.stream(first_step, workers), count))


def padded_targets(rows: Array) -> Tensor:
    """From rows of (image, class, x1, y1, x2, y2)."""
    length = _FEWEST_TARGET_ROWS
    while length < len(rows):
        length *= 4
    targets = np.zeros((length, 6), np.float32)
    targets[: len(rows)] = np.column_stack([rows[:, :2], to_centred(rows[:, 2:])])
    return torch.from_numpy(targets)
