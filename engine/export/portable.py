"""Stand-ins for blocks, for formats with few operators. They give the same numbers, less quickly."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...models.blocks.carafe import CARAFE
from ...models.blocks.eca import ECA
from ...models.blocks.focus import Focus
from ...models.head import BOX_AND_OBJECTNESS, Detect
from ...models.network import Network

StandIns = Mapping[type[nn.Module], Callable[[Any], nn.Module]]


class _PortableNetwork(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> Tensor:
        return self.network(images)[0]


def portable(network: Network, stand_ins: StandIns | None = None) -> nn.Module:
    """A copy that decodes its boxes, and whose trace holds at any size and on any device."""
    copy, stand_ins = network.fused().cpu(), {Detect: _PortableDetect, **(stand_ins or {})}
    for name, module in reversed(list(copy.named_modules())):
        if type(module) in stand_ins:
            copy.set_submodule(name, stand_ins[type(module)](module))
    return _PortableNetwork(copy).requires_grad_(False)


def traced(module: nn.Module, stride: int) -> Any:
    return torch.jit.trace(module.eval(), torch.zeros(1, 3, 2 * stride, 3 * stride), check_trace=False)


def _pointwise(weight: Tensor, bias: Tensor) -> nn.Conv2d:
    conv = nn.Conv2d(weight.shape[1], len(weight), 1)
    conv.load_state_dict({"weight": weight[..., None, None], "bias": bias})
    return conv


class _PortableLevel(nn.Module):
    def __init__(self, conv: nn.Module, factors: Sequence[Tensor], stride: int, columns: int) -> None:
        super().__init__()
        square, linear, is_x, is_y = factors
        self.conv, self.columns = conv, columns
        self.square, self.linear = (nn.Parameter(each.reshape(1, -1, 1, 1)) for each in (square, linear))
        self.offsets = _pointwise(stride * torch.stack([is_x, is_y], 1), -1.5 * stride * (is_x + is_y))

    def forward(self, x: Tensor) -> Tensor:
        squashed = self.conv(x).sigmoid()
        ones = squashed[:, :1] * 0 + 1  # summed, they number the cells from 1 without reading the map's size
        offsets = self.offsets(torch.cat([ones.cumsum(3), ones.cumsum(2)], 1))
        rows = squashed * (squashed * self.square + self.linear) + offsets
        return rows.permute(0, 2, 3, 1).reshape(x.shape[0], -1, self.columns)


class _PortableDetect(nn.Module):
    def __init__(self, head: Detect) -> None:
        super().__init__()
        levels = zip(head.m, head.polynomials(), head.strides, strict=True)
        self.levels = nn.ModuleList(_PortableLevel(*each, BOX_AND_OBJECTNESS + head.classes) for each in levels)

    def forward(self, xs: Sequence[Tensor]) -> list[Tensor]:
        return [torch.cat([level(x) for level, x in zip(self.levels, xs, strict=True)], 1)]


class _PortableECA(nn.Module):
    """Pruned or not, its mixing is linear, and so a 1×1 convolution."""

    def __init__(self, block: ECA) -> None:
        super().__init__()
        each_alone = torch.eye(len(block.places))[:, None]
        bias = block.mix(0 * each_alone[:1])[0, 0]
        self.mix = _pointwise((block.mix(each_alone)[:, 0] - bias).T, bias)

    def forward(self, x: Tensor) -> Tensor:
        return x * self.mix(functional.adaptive_avg_pool2d(x, 1)).sigmoid()


class _PortableCARAFE(nn.Module):
    """A sum of shifted copies, in four dimensions. Convolutions shift them, since pnnx loses slices of a free size."""

    def __init__(self, block: CARAFE) -> None:
        super().__init__()
        self.compress, self.encode, self.scale = block.compress, block.encode, block.scale
        channels, taps = block.compress.conv.in_channels, torch.eye(block.k_up)
        self.down = nn.ModuleList(_depthwise(tap[:, None], channels) for tap in taps)
        self.across = nn.ModuleList(_depthwise(tap[None], channels) for tap in taps)

    def forward(self, x: Tensor) -> Tensor:
        kernels = functional.pixel_shuffle(self.encode(self.compress(x)), self.scale).softmax(1).split(1, 1)
        copies = [across(row) for row in (down(x) for down in self.down) for across in self.across]
        terms = [
            functional.interpolate(copy, scale_factor=self.scale) * kernel
            for copy, kernel in zip(copies, kernels, strict=True)
        ]
        return sum(terms[1:], terms[0])


def _depthwise(kernel: Tensor, channels: int) -> nn.Conv2d:
    rows, columns = kernel.shape
    conv = nn.Conv2d(
        channels, channels, (rows, columns), padding=(rows // 2, columns // 2), groups=channels, bias=False
    )
    conv.load_state_dict({"weight": kernel.expand_as(conv.weight)})
    return conv


def _portable_focus(block: Focus) -> nn.Module:
    """Its strided slices as a convolution, whose weights are what they make of each pixel of a patch."""
    conv, width = block.conv, block.conv.conv.in_channels
    block.set_submodule("conv", nn.Identity())
    weight = block(torch.eye(width).reshape(width, -1, 2, 2)).flatten(1).T.reshape(width, -1, 2, 2)
    patches = nn.Conv2d(width // 4, width, 2, 2, bias=False)
    patches.load_state_dict({"weight": weight})
    return nn.Sequential(patches, conv)


NCNN_STAND_INS: StandIns = {ECA: _PortableECA, CARAFE: _PortableCARAFE, Focus: _portable_focus}
