"""The record that blocks make of their channels, from which any network can be pruned.

Every channel of every tensor has an id. A block's `trace` takes the ids of its input and returns those of its
output, noting on the way which ids must stay or go together and which weights they index.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..utils.boxes import Array

Channels = Array


@dataclass(frozen=True)
class Axis:
    """An axis of a parameter or buffer that has one entry a channel."""

    module: nn.Module
    tensor: str
    dim: int
    channels: Channels


@dataclass(frozen=True)
class Fold:
    """How a module makes up for inputs that it loses.

    `absorb` gets a mask of the lost channels and the mean C×H×W input of `module`, before any weight is cut.
    """

    module: nn.Module
    channels: Channels
    absorb: Callable[[Tensor, Tensor], None]


@dataclass
class ChannelGraph:
    output_widths: Callable[[], Mapping[nn.Module, int]] = dict
    """Of the network's modules."""
    count: int = 0
    ties: list[tuple[Channels, Channels]] = field(default_factory=list)
    pinned: list[Channels] = field(default_factory=list)
    norms: list[tuple[nn.BatchNorm2d, Channels]] = field(default_factory=list)
    scaled: list[Channels] = field(default_factory=list)
    """The outputs of each convolution that a batch norm follows."""
    axes: list[Axis] = field(default_factory=list)
    folds: list[Fold] = field(default_factory=list)

    def new(self, count: int) -> Channels:
        self.count += count
        return np.arange(self.count - count, self.count)

    def tie(self, first: Channels, *others: Channels) -> Channels:
        """Channels that are added or multiplied element by element stay or go together."""
        self.ties += [(first, other) for other in others]
        return first

    def pin(self, channels: Channels) -> Channels:
        """These channels are never removed."""
        self.pinned.append(channels)
        return channels

    def index(self, module: nn.Module, tensor: str, channels: Channels, dim: int = 0) -> None:
        self.axes.append(Axis(module, tensor, dim, channels))

    def fold(self, module: nn.Module, channels: Channels, absorb: Callable[[Tensor, Tensor], None]) -> None:
        self.folds.append(Fold(module, channels, absorb))

    def around(self, module: nn.Module, inputs: Channels | Sequence[Channels]) -> Channels:
        """Record a module whose inside is unknown: it keeps all its inputs and outputs."""
        self.pin(np.hstack(list(inputs)))
        return self.pin(self.new(self.output_widths()[module]))

    def convolve(self, conv: nn.Conv2d, inputs: Channels, norm: nn.BatchNorm2d | None = None) -> Channels:
        """Record a convolution, which has a batch norm after it, or a bias."""
        return (
            self._convolve(conv, inputs, None) if norm is None else self.convolve_side_by_side([(conv, inputs)], norm)
        )

    def convolve_side_by_side(self, branches: Sequence[tuple[nn.Conv2d, Channels]], norm: nn.BatchNorm2d) -> Channels:
        """Record convolutions, each with its inputs, whose outputs are joined for one batch norm."""
        assert norm.running_mean is not None
        means = norm.running_mean.split([conv.out_channels for conv, _ in branches])
        parts = [self._convolve(conv, inputs, mean) for (conv, inputs), mean in zip(branches, means, strict=True)]
        self.scaled += parts
        self.norms.append((norm, outputs := np.concatenate(parts)))
        for tensor in ("weight", "bias", "running_mean", "running_var"):
            self.index(norm, tensor, outputs)
        return outputs

    def _convolve(self, conv: nn.Conv2d, inputs: Channels, running_mean: Tensor | None) -> Channels:
        outputs = self.new(conv.out_channels)
        self.index(conv, "weight", outputs)
        if conv.bias is not None:
            self.index(conv, "bias", outputs)
        if conv.groups == 1:
            self.index(conv, "weight", inputs, dim=1)
            self.fold(conv, inputs, lambda lost, mean: _absorb(conv, running_mean, lost, mean))
        elif is_depthwise(conv):
            self.tie(inputs, outputs)
        else:
            self.pin(np.concatenate([inputs, outputs]))
        return outputs


def is_depthwise(conv: nn.Conv2d) -> bool:
    return 1 < conv.groups == conv.in_channels == conv.out_channels


@torch.no_grad()
def _absorb(conv: nn.Conv2d, running_mean: Tensor | None, lost: Tensor, mean: Tensor) -> None:
    # Convolving the mean map, not summing the kernel, counts the zero padding too.
    share = functional.conv2d(mean[None, lost], conv.weight[:, lost], None, conv.stride, conv.padding, conv.dilation)
    shift = share.mean((0, 2, 3))
    if running_mean is not None:
        running_mean -= shift
    elif conv.bias is not None:
        conv.bias += shift
