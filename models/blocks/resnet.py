"""ResNet's basic block (He et al., 2016), so that a network can start from ImageNet weights."""

from torch import Tensor, nn

from ..channels import ChannelGraph, Channels
from .base import Block, trace_through
from .conv import Conv


class BasicBlock(Block):
    takes_width = True

    def __init__(self, c_in: int, c_out: int, stride: int = 1) -> None:
        super().__init__()
        self.cv1, self.cv2 = Conv(c_in, c_out, 3, stride), Conv(c_out, c_out, 3, act=False)
        self.shortcut = nn.Identity() if (c_in, stride) == (c_out, 1) else Conv(c_in, c_out, 1, stride, act=False)

    def forward(self, x: Tensor) -> Tensor:
        return (self.cv2(self.cv1(x)) + self.shortcut(x)).relu_()

    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        return graph.tie(trace_through([self.cv1, self.cv2], graph, x), trace_through([self.shortcut], graph, x))
