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
        self._cached = self._read(np.array([*range(len(self.samples)), BLANK]), workers, "Reading photos").to(device)

    def take(self, indices: Array) -> Tensor:
        """The tiles at `indices`, in that array's shape."""
        if self._cached is not None:
            source, rows = self._cached, indices % len(self._cached)
        else:
            distinct, rows = np.unique(indices, return_inverse=True)
            source = self._read(distinct, workers=0)
        chosen = source.index_select(0, torch.from_numpy(rows.flatten()).to(source.device, non_blocking=True))
        return chosen.unflatten(0, indices.shape)

    def labels(self, indices: Array) -> tuple[Array, Array]:
        """The photos' labels as rows of (class, x1, y1, x2, y2) on their tiles, and each row's place in `indices`."""
        counts = self._label_counts[indices]
        owners = np.repeat(np.arange(len(indices)), counts)
        within = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
        return self._labels[self._first_labels[indices][owners] + within], owners

    def _read(self, indices: Array, workers: int, title: str = "") -> Tensor:
        width, height = self.size.tolist()
        tiles = np.empty((len(indices), height, width, 3), np.uint8)

        def fill(index: int) -> None:
            if indices[index] == BLANK:
                tiles[index] = PAD_GREY
            else:
                size = tuple(self.photo_sizes[indices[index]].tolist())
                photo = read_photo(self.samples[indices[index]].path, at_least=max(size))
                tiles[index] = pad_to(resize(photo, size), (width, height))[0]

        filled = prefetch_map(fill, range(len(indices)), workers)
        for _ in progress(filled, title, len(indices)) if title else filled:
            pass
        return torch.from_numpy(tiles)
