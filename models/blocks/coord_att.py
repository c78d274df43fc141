"""Coordinate attention (Hou et al., 2021): one gate for each row and one for each column."""

import torch
from torch import Tensor, nn

from ..channels import ChannelGraph, Channels
from .base import Block
from .conv import batch_norm


class CoordAtt(Block):
    skips_width = True

    def __init__(self, channels: int, reduction: int = 32) -> None:
        super().__init__()
        hidden = max(channels // reduction, 8)
        self.conv1, self.bn1, self.act = nn.Conv2d(channels, hidden, 1), batch_norm(hidden), nn.Hardswish()
        self.conv_h, self.conv_w = nn.Conv2d(hidden, channels, 1), nn.Conv2d(hidden, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        height = x.shape[2]
        pooled = torch.cat([x.mean(3, keepdim=True), x.mean(2, keepdim=True).transpose(2, 3)], 2)
        hidden = self.act(self.bn1(self.conv1(pooled)))
        rows, columns = hidden[:, :, :height], hidden[:, :, height:].transpose(2, 3)
        return x * self.conv_h(rows).sigmoid() * self.conv_w(columns).sigmoid()

    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        hidden = graph.convolve(self.conv1, x, self.bn1)
        return graph.tie(x, graph.convolve(self.conv_h, hidden), graph.convolve(self.conv_w, hidden))
