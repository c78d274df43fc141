"""Content-aware upsampling (Wang et al., CARAFE, 2019)."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..channels import ChannelGraph, Channels
from .base import Block
from .conv import Conv

_CENTRE_LOGIT = 4.0


class CARAFE(Block):
    def __init__(self, channels: int, compressed: int = 64, k_enc: int = 3, k_up: int = 5, scale: int = 2) -> None:
        super().__init__()
        if k_enc % 2 == 0 or k_up % 2 == 0:
            raise ValueError(f"both kernels must be odd, not {k_enc} and {k_up}")
        self.k_up, self.scale = k_up, scale
        self.compress = Conv(channels, compressed)
        self.encode = nn.Conv2d(compressed, (scale * k_up) ** 2, k_enc, padding=k_enc // 2)
        # Starting near nearest upsampling lets it take that layer's place in trained weights.
        bias = torch.zeros(k_up**2, scale**2)
        bias[k_up**2 // 2] = _CENTRE_LOGIT
        self.encode.bias = nn.Parameter(bias.flatten())

    @classmethod
    def in_own_order(cls, args: list[Any], had_width: bool) -> list[Any]:
        """Forks write `[k_enc, k_up, compressed, scale]`, which starts with a small odd number."""
        if not args or args[0] not in range(1, 16, 2):
            return args
        k_enc, k_up, compressed, *rest = args + [5, 64][len(args) - 1 :]
        return [compressed, k_enc, k_up, *rest]

    def forward(self, x: Tensor) -> Tensor:
        batch, channels, height, width = x.shape
        k, scale = self.k_up, self.scale
        logits = self.encode(self.compress(x)).permute(0, 2, 3, 1)
        kernels = logits.reshape(batch, height, width, k * k, scale * scale).transpose(3, 4).softmax(-1)
        # One small product an input pixel makes all of its output pixels, with no upsampled copy of the patches.
        padded = functional.pad(x.permute(0, 2, 3, 1), (0, 0, *[k // 2] * 4))
        rows = torch.cat([padded[:, :, i : i + width] for i in range(k)], 3)
        patches = torch.cat([rows[:, i : i + height] for i in range(k)], 3)
        pixels = kernels.to(x.dtype) @ patches.reshape(batch, height, width, k * k, channels)
        pixels = pixels.reshape(batch, height, width, scale, scale, channels).transpose(2, 3)
        return pixels.reshape(batch, height * scale, width * scale, channels).permute(0, 3, 1, 2)

    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        graph.convolve(self.encode, self.compress.trace(graph, x))
        return x
