"""Convolution, batch norm and activation. Attribute names here and in the other blocks are YOLOv5's weight keys."""

import math

from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from ..channels import ChannelGraph, Channels
from .base import Block

NORM_EPS = 1e-3
NORM_MOMENTUM = 0.03


class Conv(Block):
    takes_width = True

    def __init__(
        self,
        c_in: int,
        c_out: int,
        kernel: int | tuple[int, int] = 1,
        stride: int = 1,
        padding: int | tuple[int, int] | None = None,
        groups: int = 1,
        dilation: int = 1,
        act: bool = True,
    ) -> None:
        super().__init__()
        rows, columns = (kernel, kernel) if isinstance(kernel, int) else kernel
        padding = (dilation * (rows - 1) // 2, dilation * (columns - 1) // 2) if padding is None else padding
        self.conv = nn.Conv2d(c_in, c_out, kernel, stride, padding, dilation, groups, bias=False)
        self.bn: nn.Module = nn.BatchNorm2d(c_out, NORM_EPS, NORM_MOMENTUM)
        self.act: nn.Module = nn.SiLU() if act else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return self.act(self.bn(self.conv(x)))

    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        return graph.convolve(self.conv, x, self.bn if isinstance(self.bn, nn.BatchNorm2d) else None)

    def fuse(self) -> None:
        """Merge the batch norm into the convolution, for inference only."""
        if isinstance(self.bn, nn.BatchNorm2d):
            self.conv, self.bn = fuse_conv_bn_eval(self.conv, self.bn), nn.Identity()
            vars(self.act)["inplace"] = True


class DWConv(Conv):
    def __init__(self, c_in: int, c_out: int, kernel: int = 1, stride: int = 1, act: bool = True) -> None:
        super().__init__(c_in, c_out, kernel, stride, groups=math.gcd(c_in, c_out), act=act)
