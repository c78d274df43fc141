"""BiFPN's fast normalised fusion (Tan et al., EfficientDet, 2020). The YAML wires the paths."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..channels import ChannelGraph, Channels
from .base import Block

EPSILON = 1e-4


class BiFPN(Block):
    """Σ wᵢxᵢ / (ε + Σ wᵢ), with each wᵢ learned and not below zero."""

    joins = True

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        if len(set(widths)) > 1:
            raise ValueError(f"its inputs must have one width, not {list(widths)}; put a 1×1 Conv before it")
        self.weight = nn.Parameter(torch.ones(len(widths)))

    def forward(self, xs: Sequence[Tensor]) -> Tensor:
        weights = self.weight.relu()
        normalised = weights / (EPSILON + weights.sum())
        fused = xs[0] * normalised[0]
        for index in range(1, len(xs)):
            fused = fused + xs[index] * normalised[index]
        return fused

    def trace(self, graph: ChannelGraph, x: Sequence[Channels]) -> Channels:
        return graph.tie(*x)
