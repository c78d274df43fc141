"""What a detector looks at: each layer's feature maps, and Grad-CAM (Selvaraju et al., 2017)."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from ..data.batches import stack_images
from ..models.head import BOX_AND_OBJECTNESS
from ..models.network import Network
from ..utils.boxes import Array

MOST_CHANNELS = 32


@dataclass(frozen=True)
class HeatMaps:
    features: list[Array]
    """For each layer before the head, its first channels."""
    by_class: dict[int, Array]
    """From 0 to 1, of the image's size, for each class that was detected."""


def heat_maps(network: Network, image: Array, layers: Sequence[int], confidence: float) -> HeatMaps:
    """Grad-CAM is taken at `layers`, for the scores of all candidates above `confidence`."""
    outputs: list[Tensor] = []
    with ExitStack() as hooks, torch.enable_grad():
        for layer in network.model[:-1]:
            hooks.enter_context(layer.register_forward_hook(lambda _, __, output: outputs.append(output)))
        levels = network(stack_images([image], network.device).requires_grad_())
        logits = torch.cat([level.flatten(1, 3) for level in levels], 1)[0]
        best, class_ids = logits[:, BOX_AND_OBJECTNESS:].max(1)
        is_detected = logits[:, 4].sigmoid() * best.sigmoid() > confidence
        maps, by_class = [outputs[number] for number in layers], {}
        for class_id in class_ids[is_detected].unique().tolist():
            score = (logits[:, 4] + best)[is_detected & (class_ids == class_id)].sum()
            gradients = torch.autograd.grad(score, maps, retain_graph=True, materialize_grads=True)
            by_class[class_id] = _grad_cam(maps, gradients, image.shape[:2])
    return HeatMaps([each[0, :MOST_CHANNELS].detach().cpu().numpy() for each in outputs], by_class)


@torch.no_grad()
def _grad_cam(maps: Sequence[Tensor], gradients: Sequence[Tensor], shape: Sequence[int]) -> Array:
    # Summed gradients, not their means, so that a layer counts by its share of the detections.
    each = [
        (own * gradient.sum((2, 3), True)).sum(1, True).relu() for own, gradient in zip(maps, gradients, strict=True)
    ]
    heat = torch.stack([functional.interpolate(own, tuple(shape), mode="bilinear") for own in each]).sum(0)[0, 0]
    return ((heat - heat.min()) / (heat.max() - heat.min()).clamp(min=1e-12)).cpu().numpy()
