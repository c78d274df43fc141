"""Rows without weights, which join or resample maps."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..channels import ChannelGraph, Channels
from .base import Block

_LARGEST_STEP = 16


class Concat(Block):
    joins = True

    def __init__(self, widths: Sequence[int], dim: int = 1) -> None:
        super().__init__()
        if dim != 1:
            raise ValueError(f"only channels (dimension 1) can be joined, not dimension {dim}")

    def forward(self, xs: list[Tensor]) -> Tensor:
        return torch.cat(xs, 1)

    def trace(self, graph: ChannelGraph, x: Sequence[Channels]) -> Channels:
        return np.concatenate(x)


class _Resample(Block):
    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        return x


class Upsample(_Resample, name="nn.Upsample"):
    def __init__(self, channels: int, size: None = None, scale: float = 2, mode: str = "nearest") -> None:
        super().__init__()
        if size is not None:
            raise ValueError("a fixed size would fit one photo shape only; give None and a scale")
        if not 0 < scale <= _LARGEST_STEP:
            raise ValueError(f"its scale may be at most {_LARGEST_STEP}")
        self.scale, self.mode = scale, mode

    def forward(self, x: Tensor) -> Tensor:
        return functional.interpolate(x, scale_factor=self.scale, mode=self.mode)


class MaxPool(_Resample, name="nn.MaxPool2d"):
    def __init__(self, channels: int, kernel: int, stride: int | None = None, padding: int = 0) -> None:
        super().__init__()
        self.window = kernel, stride or kernel, padding

    def forward(self, x: Tensor) -> Tensor:
        return functional.max_pool2d(x, *self.window)


class ZeroPad(_Resample, name="nn.ZeroPad2d"):
    def __init__(self, channels: int, margins: int | Sequence[int]) -> None:
        super().__init__()
        self.margins = [margins] * 4 if isinstance(margins, int) else list(margins)
        if max(self.margins) > _LARGEST_STEP:
            raise ValueError(f"its margins may be at most {_LARGEST_STEP}")

    def forward(self, x: Tensor) -> Tensor:
        return functional.pad(x, self.margins)
