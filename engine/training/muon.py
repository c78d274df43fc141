"""Muon (Jordan et al., 2024): momentum made orthogonal, and scaled to AdamW's size (Liu et al., 2025).

torch's own takes matrices only, one at a time, and always in bfloat16, which most CPUs would emulate.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from ..hardware import has_bfloat16

_QUINTIC = 3.4445, -4.7750, 2.0315
_ITERATIONS = 5
_WIDE = 2
_ADAMW_UPDATE_SIZE = 0.2


def orthogonalise(matrices: Tensor) -> Tensor:
    """Push the singular values of a stack of matrices near to 1, by Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    if has_bfloat16(x.device):
        x = x.bfloat16()
    elif x.shape[2] >= _WIDE * x.shape[1]:
        return _product_of_factors(x @ x.mT) @ x
    for _ in range(_ITERATIONS):
        x = _factor(x @ x.mT) @ x
    return x.to(matrices.dtype)


def _factor(gram: Tensor) -> Tensor:
    a, b, c = _QUINTIC
    factor = torch.baddbmm(gram, gram, gram, beta=b, alpha=c)
    factor.diagonal(dim1=1, dim2=2).add_(a)
    return factor


def _product_of_factors(gram: Tensor) -> Tensor:
    """The same iteration on the small Gram matrix alone: half the work, but it needs float32's precision."""
    product = factor = _factor(gram)
    for _ in range(_ITERATIONS - 1):
        gram = factor @ gram @ factor
        factor = _factor(gram)
        product = factor @ product
    return product


class Muon(torch.optim.Optimizer):
    """For convolution weights. Those of one shape are handled together, in one batched product."""

    def __init__(self, weights: Iterable[Any], lr: float, momentum: float, weight_decay: float) -> None:
        super().__init__(weights, {"lr": lr, "momentum": momentum, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            by_shape = defaultdict(list)
            for weight in group["params"]:
                by_shape[weight.shape].append(weight)
            for weights in by_shape.values():
                self._update(weights, group["lr"], group["momentum"], group["weight_decay"])

    def _update(self, weights: list[Any], lr: float, momentum: float, decay: float) -> None:
        grads = torch.stack([weight.grad.permute(0, 2, 3, 1).flatten(1) for weight in weights])
        state = self.state[weights[0]]
        if not state:
            state["velocities"] = torch.zeros_like(grads)
        velocities = state["velocities"].lerp_(grads, 1 - momentum)
        updates = orthogonalise(grads.lerp_(velocities, momentum))
        shaped = updates.unflatten(2, weights[0].permute(0, 2, 3, 1).shape[1:]).contiguous().permute(0, 1, 4, 2, 3)
        torch._foreach_mul_(weights, 1 - lr * decay)
        torch._foreach_add_(weights, shaped.unbind(), alpha=-lr * _ADAMW_UPDATE_SIZE * max(updates.shape[1:]) ** 0.5)
