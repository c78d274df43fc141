"""Squeeze-and-excitation (Hu et al., SENet, 2018)."""

from torch import Tensor, nn

from ..channels import ChannelGraph, Channels
from .base import Block
from .eca import global_mean


class SE(Block):
    skips_width = True

    def __init__(self, channels: int, reduction: int = 16) -> None:
        super().__init__()
        hidden = max(channels // reduction, 4)
        self.squeeze = nn.Conv2d(channels, hidden, 1)
        self.excite = nn.Conv2d(hidden, channels, 1)

    def gate_logits(self, pooled: Tensor) -> Tensor:
        return self.excite(self.squeeze(pooled).relu())

    def forward(self, x: Tensor) -> Tensor:
        return x * self.gate_logits(global_mean(x)).sigmoid()

    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        return graph.tie(x, graph.convolve(self.excite, graph.convolve(self.squeeze, x)))
