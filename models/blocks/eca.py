"""Efficient channel attention (Wang et al., ECA-Net, 2020)."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from ..channels import ChannelGraph, Channels
from .base import Block


def eca_kernel(channels: int) -> int:
    return int((math.log2(channels) + 1) / 2) | 1


class ECA(Block):
    """Its convolution runs along the channels, so closing a gap would give the rest new neighbours.

    A pruned ECA therefore remembers each channel's first place, and fills the gaps with the removed channels' means.
    """

    skips_width = True
    places: Tensor
    gap_means: Tensor

    def __init__(self, channels: int, kernel: int | None = None) -> None:
        super().__init__()
        kernel = eca_kernel(channels) if kernel is None else kernel
        if kernel % 2 == 0:
            raise ValueError(f"the kernel must be odd, not {kernel}")
        self.conv = nn.Conv1d(1, 1, kernel, padding=kernel // 2, bias=False)
        # Not arange, which takes half a second to import SymPy when the parser sizes this on the meta device.
        self.register_buffer("places", torch.tensor(range(channels)))
        self.register_buffer("gap_means", torch.zeros(channels))

    @classmethod
    def in_own_order(cls, args: list[Any], had_width: bool) -> list[Any]:
        """A kernel is odd, so an even number is a width whatever the input's is."""
        return args[1:] if not had_width and args and args[0] in range(16, 1 << 16, 8) else args

    def forward(self, x: Tensor) -> Tensor:
        return x * self.mix(global_mean(x).flatten(2).transpose(1, 2)).sigmoid().transpose(1, 2)[..., None]

    def mix(self, pooled: Tensor) -> Tensor:
        """The gates' logits from the channels' means, both B×1×C. OpenCV 4 misreads a 1×C."""
        if len(self.places) == len(self.gap_means):
            return self.conv(pooled)
        # Gathered and not scattered, since many importers of ONNX have no scatter.
        is_at = (self.places[:, None] == torch.arange(len(self.gap_means), device=pooled.device)).to(pooled.dtype)
        spread = pooled.index_select(2, is_at.argmax(0)) * is_at.sum(0) + self.gap_means.to(pooled.dtype)
        return self.conv(spread).index_select(2, self.places)

    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        graph.index(self, "places", x)
        graph.fold(self, x, self._remember)
        return x

    def _remember(self, lost: Tensor, mean: Tensor) -> None:
        self.gap_means[self.places[lost]] = mean[lost].mean((1, 2))


def global_mean(x: Tensor) -> Tensor:
    """Each channel's mean, B×C×1×1. Taken over a channels-last view, so that its gradient keeps that layout."""
    return x.permute(0, 2, 3, 1).mean((1, 2))[..., None, None]
