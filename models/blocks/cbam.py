"""Convolutional block attention (Woo et al., CBAM, 2018): over channels, then over space."""

from typing import Any

import torch
from torch import Tensor, nn

from ..channels import ChannelGraph, Channels
from .base import Block
from .eca import global_mean
from .se import SE

_BELOW_ANY_ACTIVATION = -1e4


class CBAM(SE):
    def __init__(self, channels: int, reduction: int = 16, kernel: int = 7) -> None:
        super().__init__(channels, reduction)
        if kernel % 2 == 0:
            raise ValueError(f"the kernel must be odd, not {kernel}")
        self.spatial = _SpatialAttention(channels, kernel)

    @classmethod
    def in_own_order(cls, args: list[Any], had_width: bool) -> list[Any]:
        """Forks write `[width, kernel]` as well as `[width, reduction]`."""
        return [16, *args] if had_width and len(args) == 1 and args[0] in range(1, 16, 2) else args

    def forward(self, x: Tensor) -> Tensor:
        average, peak = (self.gate_logits(each) for each in (global_mean(x), x.amax((2, 3), keepdim=True)))
        return self.spatial(x * (average + peak).sigmoid())

    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        return self.spatial.trace(graph, super().trace(graph, x))


class _SpatialAttention(Block):
    """Its mean and maximum run over all channels, so it keeps the part that removed ones had in each."""

    lost_sum: Tensor
    lost_peak: Tensor

    def __init__(self, channels: int, kernel: int) -> None:
        super().__init__()
        self.full_width = channels
        self.conv = nn.Conv2d(2, 1, kernel, padding=kernel // 2, bias=False)
        self.register_buffer("lost_sum", torch.tensor(0.0))
        self.register_buffer("lost_peak", torch.tensor(_BELOW_ANY_ACTIVATION))

    def forward(self, x: Tensor) -> Tensor:
        mean = (x.sum(1, keepdim=True) + self.lost_sum) / self.full_width
        peak = torch.maximum(x.amax(1, keepdim=True), self.lost_peak)
        return x * self.conv(torch.cat([mean, peak], 1)).sigmoid()

    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        graph.fold(self, x, self._remember)
        return x

    def _remember(self, lost: Tensor, mean: Tensor) -> None:
        levels = mean[lost].mean((1, 2))
        self.lost_sum += levels.sum()
        self.lost_peak.clamp_(min=levels.max())
