"""Training photos as tiles of one size, held on the training device or read from disk as they are needed."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ..utils.boxes import Array
from ..utils.console import progress
from ..utils.photos import PAD_GREY, fitted_size, pad_to, read_photo, resize
from ..utils.threads import prefetch_map
from .samples import Sample

BLANK = -1
"""The index of an all-grey tile."""


class ImageCache:
    def __init__(self, samples: Sequence[Sample], imgsz: int) -> None:
        self.samples = samples
        self.photo_sizes = np.array([fitted_size(sample.size, imgsz) for sample in samples])
        self.size = self.photo_sizes.max(0)
        self._cached: Tensor | None = None
        self._label_counts = np.array([len(sample.labels) for sample in samples])
        self._first_labels = self._label_counts.cumsum() - self._label_counts
        scales, margins = (
            np.tile(pairs, 2).repeat(self._label_counts, axis=0)
            for pairs in (self.photo_sizes / [sample.size for sample in samples], (self.size - self.photo_sizes) // 2)
        )
        corners = np.concatenate([sample.labels.xyxy for sample in samples]) * scales + margins
        self._labels = np.column_stack([np.concatenate([sample.labels.class_id for sample in samples]), corners])

    @property
    def cache_bytes(self) -> int:
        return len(self.samples) * int(self.size.prod()) * 3

    def cache(self, device: torch.device, workers: int) -> None:
        indices = [*range(len(self.samples)), BLANK]
        tiles = np.empty((len(indices), *self.size[::-1], 3), np.uint8)
        for index, tile in enumerate(
            progress(prefetch_map(self.read, indices, workers), "Reading photos", len(indices))
        ):
            tiles[index] = tile
        self._cached = torch.from_numpy(tiles).to(device)

    def take(self, indices: Array) -> Tensor:
        """The cached tiles at `indices`, in that array's shape."""
        assert self._cached is not None
        rows = torch.from_numpy(indices.flatten() % len(self._cached)).to(self._cached.device)
        return self._cached.index_select(0, rows).unflatten(0, indices.shape)

    def labels(self, indices: Array) -> tuple[Array, Array]:
        """The photos' labels as rows of (class, x1, y1, x2, y2) on their tiles, and each row's place in `indices`."""
        counts = self._label_counts[indices]
        owners = np.repeat(np.arange(len(indices)), counts)
        within = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
        return self._labels[self._first_labels[indices][owners] + within], owners

    def read(self, index: int) -> Array:
        width, height = self.size.tolist()
        if index == BLANK:
            return np.full((height, width, 3), PAD_GREY, np.uint8)
        size = tuple(self.photo_sizes[index].tolist())
        return pad_to(resize(read_photo(self.samples[index].path, at_least=max(size)), size), (width, height))[0]
