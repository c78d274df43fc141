"""Spatial pyramid pooling (He et al., 2015), and its faster form that chains one small pool."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..channels import ChannelGraph, Channels
from .base import Block
from .conv import Conv


class SPP(Block):
    takes_width = True

    def __init__(self, c_in: int, c_out: int, kernels: Sequence[int] = (5, 9, 13)) -> None:
        super().__init__()
        self.kernels = tuple(kernels)
        self.cv1 = Conv(c_in, c_in // 2)
        self.cv2 = Conv(c_in // 2 * (len(kernels) + 1), c_out)

    def forward(self, x: Tensor) -> Tensor:
        pooled, reach = [self.cv1(x)], 1
        for kernel in self.kernels:
            # A pool of a pool is a wider pool, so each only adds what the last one lacks.
            source, step = (pooled[-1], kernel - reach + 1) if kernel > reach else (pooled[0], kernel)
            pooled.append(functional.max_pool2d(source, step, 1, step // 2))
            reach = kernel
        return self.cv2(torch.cat(pooled, 1))

    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        return self.cv2.trace(graph, np.tile(self.cv1.trace(graph, x), len(self.kernels) + 1))


class SPPF(SPP):
    def __init__(self, c_in: int, c_out: int, kernel: int = 5) -> None:
        super().__init__(c_in, c_out, (kernel, 2 * kernel - 1, 3 * kernel - 2))
