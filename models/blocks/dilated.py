"""A residual dilated convolution (Yu and Koltun, 2016): far context at little cost."""

from torch import Tensor

from ..channels import ChannelGraph, Channels
from .base import Block
from .conv import Conv


class Dilated(Block):
    def __init__(self, channels: int, rate: int = 1, rows: int = 3) -> None:
        """With one row it reaches sideways alone, which is along a straightened string."""
        super().__init__()
        self.conv = Conv(channels, channels, (rows, 3), dilation=rate)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.conv(x)

    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        return graph.tie(x, self.conv.trace(graph, x))
