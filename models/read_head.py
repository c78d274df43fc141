"""Read, the head of a network that marks the discs on a straightened string."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .blocks import Block
from .channels import ChannelGraph, Channels
from .reader_layout import CHANNELS, HEAT_CHANNELS, STRIDE, Heatmap


class Read(Block):
    joins = True

    def __init__(self, width: int) -> None:
        super().__init__()
        self.strides, self.conv = [STRIDE], nn.Conv2d(width, CHANNELS, 1)
        # Heat maps start at the odds of a peak, so that background doesn't swamp the first steps.
        bias = torch.zeros(CHANNELS)
        bias[:HEAT_CHANNELS] = -6.0
        bias[:HEAT_CHANNELS].view(len(Heatmap), -1)[Heatmap.SOUND] = -3.0
        self.conv.bias = nn.Parameter(bias)

    def forward(self, xs: Sequence[Tensor]) -> list[Tensor]:
        return [self.conv(xs[0])]

    def decode(self, levels: Sequence[Tensor]) -> Tensor:
        """batch × CHANNELS × rows × columns, as `reader_layout` describes."""
        return levels[0].float()

    def trace(self, graph: ChannelGraph, x: Sequence[Channels]) -> Channels:
        return graph.convolve(self.conv, x[0])
