"""Convolutional block attention (Woo et al., CBAM, 2018): over channels, then over space."""

import torch
from torch import Tensor, nn

from ..channels import ChannelGraph, Channels
from .base import Block
from .eca import global_mean

_BELOW_ANY_ACTIVATION = -1e4


class CBAM(Block):
    def __init__(self, channels: int, reduction: int = 16, kernel: int = 7) -> None:
        super().__init__()
        hidden = max(channels // reduction, 4)
        self.squeeze = nn.Conv2d(channels, hidden, 1)
        self.excite = nn.Conv2d(hidden, channels, 1)
        self.spatial = _SpatialAttention(channels, kernel)

    def forward(self, x: Tensor) -> Tensor:
        average, peak = (self.excite(self.squeeze(v).relu()) for v in (global_mean(x), x.amax((2, 3), keepdim=True)))
        return self.spatial(x * (average + peak).sigmoid())

    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        gates = graph.convolve(self.excite, graph.convolve(self.squeeze, x))
        return self.spatial.trace(graph, graph.tie(x, gates))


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
