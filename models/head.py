"""Detect, YOLOv5's anchor-based head."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from .blocks import Block
from .channels import ChannelGraph, Channels

BOX_AND_OBJECTNESS = 5
_OBJECTS_PER_PIXEL = 8 / 640**2


def decode_boxes(logits: Tensor, anchors: Tensor) -> tuple[Tensor, Tensor]:
    """Centres in cells from the cell's corner (-0.5 to 1.5), and sizes of up to four times the anchor's."""
    doubled = logits[..., :4].sigmoid() * 2
    return doubled[..., :2] - 0.5, doubled[..., 2:] ** 2 * anchors


class Detect(Block):
    joins = True
    anchors: Tensor
    """levels × anchors × (w, h), in pixels."""

    def __init__(self, widths: Sequence[int], classes: int, anchors: Tensor, strides: Sequence[int]) -> None:
        super().__init__()
        self.classes, self.strides, self.anchors_per_level = classes, list(strides), anchors.shape[1]
        self.register_buffer("anchors", anchors)
        self.m = nn.ModuleList(self._output(width, stride) for width, stride in zip(widths, strides, strict=True))

    def _output(self, width: int, stride: int) -> nn.Conv2d:
        # Biases start at the odds of an object and of a class, so that background doesn't swamp the first steps.
        bias = torch.zeros(self.anchors_per_level, BOX_AND_OBJECTNESS + self.classes)
        bias[:, 4] = math.log(_OBJECTS_PER_PIXEL * stride**2)
        bias[:, BOX_AND_OBJECTNESS:] = -math.log(max(self.classes - 1, 0.05))
        conv = nn.Conv2d(width, bias.numel(), 1)
        conv.bias = nn.Parameter(bias.flatten())
        return conv

    def forward(self, xs: Sequence[Tensor]) -> list[Tensor]:
        """Logits for each level: batch × rows × columns × anchors × (box, objectness, classes)."""
        maps = (conv(x).permute(0, 2, 3, 1) for conv, x in zip(self.m, xs, strict=True))
        return [m.reshape(*m.shape[:3], self.anchors_per_level, BOX_AND_OBJECTNESS + self.classes) for m in maps]

    def decode(self, levels: Sequence[Tensor]) -> Tensor:
        """batch × candidates × (cx, cy, w, h in pixels, objectness, class probabilities)."""
        rows = []
        for level, (square, linear, is_x, is_y), stride in zip(levels, self.polynomials(), self.strides, strict=True):
            ys, xs = ((torch.arange(count, device=level.device) - 0.5)[:, None] * stride for count in level.shape[1:3])
            squashed = level.flatten(3).float().sigmoid()
            rows.append((squashed * (squashed * square + linear) + xs * is_x + (ys * is_y)[:, None]).flatten(1, 2))
        return torch.cat(rows, 1).reshape(levels[0].shape[0], -1, BOX_AND_OBJECTNESS + self.classes)

    def polynomials(self) -> list[tuple[Tensor, Tensor, Tensor, Tensor]]:
        """`decode_boxes` over a cell's whole row, since slicing columns took a tenth of an INT8 pass.

        For each level, the factors on the sigmoid's square, on the sigmoid, and on the cell's x and y.
        """
        columns = BOX_AND_OBJECTNESS + self.classes
        is_x, is_y, is_w, is_h = torch.eye(4, columns, device=self.anchors.device).repeat(1, self.anchors_per_level)
        is_score, factors = 1 - is_x - is_y - is_w - is_h, []
        for anchors, stride in zip(self.anchors, self.strides, strict=True):
            widths, heights = anchors.float().T[..., None].expand(-1, -1, columns).flatten(1)
            factors.append((4 * (is_w * widths + is_h * heights), 2 * stride * (is_x + is_y) + is_score, is_x, is_y))
        return factors

    def trace(self, graph: ChannelGraph, x: Sequence[Channels]) -> Channels:
        convs = (module for module in self.m if isinstance(module, nn.Conv2d))
        return np.concatenate([graph.convolve(conv, level) for conv, level in zip(convs, x, strict=True)])
