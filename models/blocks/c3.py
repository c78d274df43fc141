"""C3, the cross-stage partial block (Wang et al., CSPNet, 2020): CSP1 with residual units, CSP2 without."""

import numpy as np
import torch
from torch import Tensor, nn

from ..activations import DefaultActivation
from ..channels import ChannelGraph, Channels
from .base import Block, trace_through
from .conv import Conv, batch_norm


class Bottleneck(Block):
    takes_width = True

    def __init__(self, c_in: int, c_out: int, shortcut: bool = True, groups: int = 1, expansion: float = 0.5) -> None:
        super().__init__()
        self.cv1, self.cv2 = self.convolutions(c_in, int(c_out * expansion), c_out, groups)
        self.residual = shortcut and c_in == c_out

    @staticmethod
    def convolutions(c_in: int, hidden: int, c_out: int, groups: int) -> tuple[Block, Block]:
        return Conv(c_in, hidden), Conv(hidden, c_out, 3, groups=groups)

    def forward(self, x: Tensor) -> Tensor:
        y = self.cv2(self.cv1(x))
        return x + y if self.residual else y

    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        y = trace_through([self.cv1, self.cv2], graph, x)
        return graph.tie(x, y) if self.residual else y


class C3(Block):
    takes_width = takes_depth = True

    def __init__(
        self, c_in: int, c_out: int, depth: int = 1, shortcut: bool = True, groups: int = 1, expansion: float = 0.5
    ) -> None:
        super().__init__()
        hidden = int(c_out * expansion)
        self.cv1 = Conv(c_in, hidden)
        self.cv2 = Conv(c_in, hidden)
        self.cv3 = Conv(2 * hidden, c_out)
        self.m = nn.Sequential(*(self.unit(hidden, shortcut, groups) for _ in range(depth)))

    @staticmethod
    def unit(width: int, shortcut: bool, groups: int) -> Block:
        return Bottleneck(width, width, shortcut, groups, expansion=1)

    def forward(self, x: Tensor) -> Tensor:
        return self.cv3(torch.cat([self.m(self.cv1(x)), self.cv2(x)], 1))

    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        deep = trace_through([self.cv1, self.m], graph, x)
        return trace_through([self.cv3], graph, np.concatenate([deep, trace_through([self.cv2], graph, x)]))


class BottleneckCSP(Block):
    """C3's forerunner: a bare 1×1 convolution ends each branch, and one batch norm follows both."""

    takes_width = takes_depth = True

    def __init__(
        self, c_in: int, c_out: int, depth: int = 1, shortcut: bool = True, groups: int = 1, expansion: float = 0.5
    ) -> None:
        super().__init__()
        hidden = int(c_out * expansion)
        self.cv1 = Conv(c_in, hidden)
        self.cv2, self.cv3 = nn.Conv2d(c_in, hidden, 1, bias=False), nn.Conv2d(hidden, hidden, 1, bias=False)
        self.cv4 = Conv(2 * hidden, c_out)
        self.bn, self.act = batch_norm(2 * hidden), DefaultActivation()
        self.m = nn.Sequential(*(C3.unit(hidden, shortcut, groups) for _ in range(depth)))

    def forward(self, x: Tensor) -> Tensor:
        return self.cv4(self.act(self.bn(torch.cat([self.cv3(self.m(self.cv1(x))), self.cv2(x)], 1))))

    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        branches = (self.cv3, trace_through([self.cv1, self.m], graph, x)), (self.cv2, x)
        return self.cv4.trace(graph, graph.convolve_side_by_side(branches, self.bn))


class SplitCSP(C3):
    """BottleneckCSP with a batch norm for each branch, which is how weights before format 3 hold that block."""

    def __init__(
        self, c_in: int, c_out: int, depth: int = 1, shortcut: bool = True, groups: int = 1, expansion: float = 0.5
    ) -> None:
        super().__init__(c_in, c_out, depth, shortcut, groups, expansion)
        self.m.append(Conv(int(c_out * expansion), int(c_out * expansion)))
