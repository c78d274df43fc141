"""A training batch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..utils.boxes import Array, to_centred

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


class DenseBatch(Batch):
    """Its targets are maps, with a first axis of images."""

    def split(self, parts: int) -> Iterator[Batch]:
        count = min(parts, len(self.images))
        return map(DenseBatch, self.images.tensor_split(count), self.targets.tensor_split(count))


def stack_images(images: Sequence[Array], device: torch.device) -> Tensor:
    return torch.from_numpy(np.stack(images)).to(device).permute(0, 3, 1, 2).float().div_(255)


def padded_targets(rows: Array) -> Tensor:
    """From rows of (image, class, x1, y1, x2, y2)."""
    length = _FEWEST_TARGET_ROWS
    while length < len(rows):
        length *= 4
    targets = np.zeros((length, 6), np.float32)
    targets[: len(rows)] = np.column_stack([rows[:, :2], to_centred(rows[:, 2:])])
    return torch.from_numpy(targets)
