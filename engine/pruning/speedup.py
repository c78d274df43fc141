"""Pruning to a measured latency. Weights are a poor guide to time: most of them lie where the pixels are few."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import nn

from ...models.network import Network
from ...utils.boxes import Array
from ...utils.console import log
from ...utils.errors import InputError
from ..latency import latencies_ms, timed_runtime
from .selection import Selector

_HALVINGS = 6
_MOST = 0.99


def channel_costs(network: Network, selector: Selector) -> Array:
    """For each channel id, the multiplications an image that it takes part in."""
    pixels: dict[nn.Module, int] = {}
    convs = [module for module in network.modules() if isinstance(module, nn.Conv2d)]
    hooks = [conv.register_forward_hook(lambda m, _, y: pixels.update({m: y[0, 0].numel()})) for conv in convs]
    with torch.no_grad():
        network.eval()(torch.zeros(1, 3, 4 * network.stride, 4 * network.stride, device=network.device))
    for hook in hooks:
        hook.remove()
    costs = np.zeros(selector.graph.count)
    for axis in selector.graph.axes:
        if axis.module in pixels and axis.tensor == "weight":
            work = pixels[axis.module] * axis.module.get_parameter("weight").numel()
            np.add.at(costs, axis.channels, work / len(axis.channels))
    return costs


def prune_to_speed(
    parent: Network, selector: Selector, cut: Callable[[Array], Network], speedup: float, size: Sequence[int]
) -> Network:
    """The mildest cut that is `speedup` times as fast, in the runtime that `detect` would choose."""
    costs, baseline = channel_costs(parent, selector), timed_runtime(parent)

    def attempt(ratio: float) -> tuple[Network, float]:
        network = cut(selector.by_worth(ratio, costs))
        before, after = latencies_ms([baseline, timed_runtime(network)], size)
        log.info(f"Cutting {ratio:.0%} of the weights: {before / after:.2f} times as fast in {baseline.title}")
        return network, before / after

    best, fastest = attempt(_MOST)
    if fastest < speedup:
        raise InputError(f"--speedup {speedup:g} is out of reach: the narrowest cut is {fastest:.1f} times as fast")
    low, high = 0.0, _MOST
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        network, gain = attempt(middle)
        low, high, best = (low, middle, network) if gain >= speedup else (middle, high, best)
    return best
