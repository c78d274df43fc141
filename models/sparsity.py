"""How sparse a network's batch-norm scales are."""

import torch

from ..utils.boxes import Array
from .network import Network

NEAR_ZERO = 0.01
SPARSE_ENOUGH = 0.1
"""The share of scales near zero below which pruning must cut channels that are in use."""


def gamma_magnitudes(network: Network) -> Array:
    return torch.cat([scale.detach().abs() for scale in network.gammas()]).cpu().numpy()


def sparse_share(network: Network) -> float:
    return float((gamma_magnitudes(network) < NEAR_ZERO).mean())
