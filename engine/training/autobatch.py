"""`--batch-size -1`: the largest batch that is of use and fits in a GPU's memory."""

import copy

import torch
from torch import Tensor

from ...models.network import Network
from .precision import Precision

_PROBE = 2, 3, 128, 128
_SHARE_OF_FREE = 0.6
# Gradients, cuDNN's workspace and the mosaic's tiles come on top of the saved activations.
_OVERHEAD = 2.0
_LARGEST = 64
_FEWEST_STEPS_AN_EPOCH = 8


def largest_batch(network: Network, photos: int, free_bytes: int) -> int:
    """A power of two. Each batch is one update here, so a few photos get a small one whatever the memory."""
    fitting = _SHARE_OF_FREE * free_bytes / (_OVERHEAD * _bytes_a_pixel(network) * network.imgsz**2)
    return 1 << max(int(min(fitting, _LARGEST, photos / _FEWEST_STEPS_AN_EPOCH)), 2).bit_length() - 1


def _bytes_a_pixel(network: Network) -> float:
    """What the backward pass keeps, by the difference between two batch sizes, since the weights count in each."""
    twin, sizes = copy.deepcopy(network).train(), []
    for times in (1, 2):
        saved: dict[int, Tensor] = {}
        images = torch.zeros(_PROBE, device=network.device).repeat(times, 1, 1, 1)
        hooks = torch.autograd.graph.saved_tensors_hooks(
            lambda tensor, saved=saved: saved.setdefault(tensor.data_ptr(), tensor), lambda tensor: tensor
        )
        with hooks, Precision(network.device).autocast():
            twin(images)
        sizes.append(sum(tensor.nbytes for tensor in saved.values()))
    return (sizes[1] - sizes[0]) / (_PROBE[0] * _PROBE[2] * _PROBE[3])
