"""Focus, the stem of YOLOv5 5.0: each 2×2 patch becomes channels, then a convolution."""

import numpy as np
import torch
from torch import Tensor

from ..channels import ChannelGraph, Channels
from .base import Block
from .conv import Conv


class Focus(Block):
    takes_width = True

    def __init__(self, c_in: int, c_out: int, kernel: int = 1, stride: int = 1) -> None:
        super().__init__()
        self.conv = Conv(4 * c_in, c_out, kernel, stride)

    def forward(self, x: Tensor) -> Tensor:
        return self.conv(torch.cat([x[..., row::2, column::2] for column in (0, 1) for row in (0, 1)], 1))

    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        return self.conv.trace(graph, np.tile(x, 4))
