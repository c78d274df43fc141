"""Averages that make weights better than any one step leaves them: the EMA, and fresh batch-norm statistics."""

import copy
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from ...models.network import Network

_WINDOW_SHARE = 0.05
_LONGEST_WINDOW = 5000


class MovingAverage:
    """Its window is a twentieth of the steps so far, so that it suits a run of any length."""

    def __init__(self, network: Network) -> None:
        self.network = copy.deepcopy(network).eval()
        self._averages, self._latest = _float_tensors(self.network), _float_tensors(network)

    def update(self, step: int) -> None:
        torch._foreach_lerp_(self._averages, self._latest, 1 / min(1 + _WINDOW_SHARE * step, _LONGEST_WINDOW))


def _float_tensors(network: Network) -> list[Tensor]:
    return [tensor for tensor in network.state_dict().values() if tensor.is_floating_point()]


@torch.no_grad()
def recalibrate_batch_norms(network: Network, batches: Iterable[Tensor]) -> None:
    """Replace each unfrozen batch norm's statistics by their plain mean over `batches`."""
    norms = [m for m in network.eval().modules() if isinstance(m, nn.BatchNorm2d)]
    norms = [norm for norm in norms if all(weight.requires_grad for weight in norm.parameters())]
    momenta = [norm.momentum for norm in norms]
    for count, images in enumerate(batches, 1):
        for norm in norms:
            norm.train().momentum = 1 / count
        network(images)
    for norm, momentum in zip(norms, momenta, strict=True):
        norm.eval().momentum = momentum
