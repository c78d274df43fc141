"""Ghost convolutions (Han et al., GhostNet, 2020), paper A's G_CSP1, and YOLOv5's own Ghost blocks."""

import numpy as np
import torch
from torch import Tensor, nn

from ..channels import ChannelGraph, Channels
from .base import Block, trace_through
from .c3 import C3, Bottleneck
from .conv import Conv, DWConv


class GhostConv(Block):
    """Half the channels from an ordinary convolution, half from a cheap depthwise one over those."""

    takes_width = True

    def __init__(
        self, c_in: int, c_out: int, kernel: int = 1, stride: int = 1, groups: int = 1, act: bool = True
    ) -> None:
        super().__init__()
        if c_out % 2:
            raise ValueError(f"a Ghost convolution needs an even width, not {c_out}")
        self.cv1 = Conv(c_in, c_out // 2, kernel, stride, groups=groups, act=act)
        self.cv2 = DWConv(c_out // 2, c_out // 2, 5, act=act)

    def forward(self, x: Tensor) -> Tensor:
        y = self.cv1(x)
        return torch.cat([y, self.cv2(y)], 1)

    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        y = self.cv1.trace(graph, x)
        return np.concatenate([y, self.cv2.trace(graph, y)])


class _GhostUnit(Bottleneck):
    @staticmethod
    def convolutions(c_in: int, hidden: int, c_out: int, groups: int) -> tuple[Block, Block]:
        return GhostConv(c_in, hidden), GhostConv(hidden, c_out, 3, groups=groups)


class GhostCSP1(C3, name="G_CSP1"):
    """CSP1 with both convolutions of each residual unit made Ghost ones."""

    @staticmethod
    def unit(width: int, shortcut: bool, groups: int) -> Block:
        return _GhostUnit(width, width, shortcut, groups, expansion=1)


class GhostBottleneck(Block):
    takes_width = True

    def __init__(self, c_in: int, c_out: int, kernel: int = 3, stride: int = 1) -> None:
        super().__init__()
        hidden = c_out // 2
        middle = DWConv(hidden, hidden, kernel, stride, act=False) if stride > 1 else nn.Identity()
        self.conv = nn.Sequential(GhostConv(c_in, hidden), middle, GhostConv(hidden, c_out, act=False))
        self.shortcut = nn.Sequential()
        if stride > 1:
            self.shortcut.append(DWConv(c_in, c_in, kernel, stride, act=False)).append(Conv(c_in, c_out, act=False))

    def forward(self, x: Tensor) -> Tensor:
        return self.conv(x) + self.shortcut(x)

    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        return graph.tie(trace_through(self.conv, graph, x), trace_through(self.shortcut, graph, x))


class C3Ghost(C3):
    @staticmethod
    def unit(width: int, shortcut: bool, groups: int) -> Block:
        return GhostBottleneck(width, width)
