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
    twin, images = copy.deepcopy(network).train(), torch.zeros(_PROBE, device=network.device)
    return (_saved_bytes(twin, images.repeat(2, 1, 1, 1)) - _saved_bytes(twin, images)) / images[:, 0].numel()


def _saved_bytes(network: Network, images: Tensor) -> int:
    saved: dict[int, Tensor] = {}

    def note(tensor: Tensor) -> Tensor:
        saved[tensor.data_ptr()] = tensor.detach()
        return tensor.detach()

    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor), Precision(network.device).autocast():
        network(images)
    return sum(tensor.nbytes for tensor in saved.values())
