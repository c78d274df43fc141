"""IoU, GIoU (Rezatofighi et al., 2019), DIoU and CIoU (Zheng et al., 2020), EIoU (Zhang et al., 2022)."""

import math

import torch
from torch import Tensor

_EPS = 1e-7


def box_loss(found: Tensor, truth: Tensor, kind: str) -> tuple[Tensor, Tensor]:
    """The loss, and the plain IoU, of each pair of (cx, cy, w, h) boxes."""
    (centre, size), (true_centre, true_size) = found.split(2, -1), truth.split(2, -1)
    low, high = centre - size / 2, centre + size / 2
    true_low, true_high = true_centre - true_size / 2, true_centre + true_size / 2
    shared = _area((torch.minimum(high, true_high) - torch.maximum(low, true_low)).clamp(min=0))
    union = _area(size) + _area(true_size) - shared + _EPS
    iou = shared / union
    hull = torch.maximum(high, true_high) - torch.minimum(low, true_low) + _EPS

    loss = 1 - iou
    if kind == "giou":
        loss = loss + 1 - union / _area(hull)
    if kind in ("diou", "ciou", "eiou"):
        loss = loss + (centre - true_centre).square().sum(-1) / hull.square().sum(-1)
    if kind == "ciou":
        mismatch = 4 / math.pi**2 * (_slant(size) - _slant(true_size)).square()
        loss = loss + (mismatch / (1 - iou + mismatch + _EPS)).detach() * mismatch
    if kind == "eiou":
        loss = loss + ((size - true_size) / hull).square().sum(-1)
    return loss, iou


def _area(size: Tensor) -> Tensor:
    # Not prod(), whose gradient looks for zeros and so waits for the GPU.
    return size[..., 0] * size[..., 1]


def _slant(size: Tensor) -> Tensor:
    return torch.atan(size[..., 0] / (size[..., 1] + _EPS))
