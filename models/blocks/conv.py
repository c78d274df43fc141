"""Convolution, batch norm and activation. Attribute names here and in the other blocks are YOLOv5's weight keys."""

import math
from typing import Any

from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from ..activations import DefaultActivation, parse_activation
from ..channels import ChannelGraph, Channels
from .base import Block, trace_through

NORM_EPS = 1e-3
NORM_MOMENTUM = 0.03


def batch_norm(channels: int) -> nn.BatchNorm2d:
    return nn.BatchNorm2d(channels, NORM_EPS, NORM_MOMENTUM)


class Conv(Block):
    takes_width = True

    def __init__(
        self,
        c_in: int,
        c_out: int,
        kernel: int | tuple[int, int] = 1,
        stride: int | tuple[int, int] = 1,
        padding: int | tuple[int, int] | None = None,
        groups: int = 1,
        dilation: int = 1,
        act: bool | str | nn.Module | None = True,
        **short: Any,
    ) -> None:
        """`short` takes YOLOv5's keywords, for the blocks that are pasted from its forks."""
        super().__init__()
        values = kernel, stride, padding, groups, dilation
        kernel, stride, padding, groups, dilation = (short.pop(*pair) for pair in zip("kspgd", values, strict=True))
        if short:
            raise TypeError(f"Conv has no argument {min(short)}")
        sides = [kernel] * 2 if isinstance(kernel, int) else kernel
        if not (isinstance(sides, list | tuple) and len(sides) == 2 and all(isinstance(side, int) for side in sides)):
            raise ValueError(f"its kernel must be a whole number, or two, not {kernel!r}")
        rows, columns = sides
        padding = (dilation * (rows - 1) // 2, dilation * (columns - 1) // 2) if padding is None else padding
        self.conv = nn.Conv2d(c_in, c_out, kernel, stride, padding, dilation, groups, bias=False)
        self.bn: nn.Module = batch_norm(c_out)
        act = parse_activation(act) if isinstance(act, str) else act
        self.act = act if isinstance(act, nn.Module) else DefaultActivation() if act else nn.Identity()

    @classmethod
    def in_own_order(cls, args: list[Any], had_width: bool) -> list[Any]:
        """Before 7.0, YOLOv5 had the activation where the dilation is."""
        return [*args[:4], 1, args[4]] if len(args) == 5 and isinstance(args[4], bool | str) else args

    def forward(self, x: Tensor) -> Tensor:
        return self.act(self.bn(self.conv(x)))

    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        y = graph.convolve(self.conv, x, self.bn if isinstance(self.bn, nn.BatchNorm2d) else None)
        return trace_through([self.act] * bool(self.act.state_dict()), graph, y)

    def fuse(self) -> None:
        """Merge the batch norm into the convolution, for inference only."""
        if isinstance(self.bn, nn.BatchNorm2d):
            self.conv, self.bn = fuse_conv_bn_eval(self.conv, self.bn), nn.Identity()
            vars(self.act)["inplace"] = True


class DWConv(Conv):
    def __init__(
        self, c_in: int, c_out: int, kernel: int = 1, stride: int = 1, dilation: int = 1, act: bool | str = True
    ) -> None:
        super().__init__(c_in, c_out, kernel, stride, None, math.gcd(c_in, c_out), dilation, act)

    @classmethod
    def in_own_order(cls, args: list[Any], had_width: bool) -> list[Any]:
        return [*args[:2], 1, args[2]] if len(args) == 3 and isinstance(args[2], bool | str) else args
