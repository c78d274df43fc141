"""Removing channels for real: the result is a smaller ordinary network."""

import copy
from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from ...models.network import Network
from ...utils.boxes import Array


@torch.no_grad()
def mean_inputs(network: Network, batches: Iterable[Tensor]) -> list[Tensor]:
    """For each of the graph's folds, its module's mean input map. A channel whose γ is zero is just that constant."""
    modules = [fold.module for fold in network.trace().folds]
    seen: dict[nn.Module, list[Tensor]] = defaultdict(list)
    hooks = [m.register_forward_pre_hook(lambda module, x: seen[module].append(x[0].mean(0))) for m in modules]
    for images in batches:
        network.eval()(images)
    for hook in hooks:
        hook.remove()
    return [torch.stack(seen[module]).mean(0) for module in modules]


@torch.no_grad()
def remove_channels(network: Network, keep: Array, means: list[Tensor] | None) -> Network:
    """A copy with only the channels in `keep`. With `means`, what the others gave is folded into what follows."""
    pruned = copy.deepcopy(network).eval()
    graph = pruned.trace()
    kept = torch.from_numpy(keep).to(network.device)
    for fold, mean in zip(graph.folds, means or [], strict=bool(means)):
        if not kept[fold.channels].all():
            fold.absorb(~kept[fold.channels], mean)
    state = pruned.state_dict()
    names = {module: name for name, module in pruned.named_modules()}
    for axis in graph.axes:
        key = f"{names[axis.module]}.{axis.tensor}"
        state[key] = state[key].index_select(axis.dim, kept[axis.channels].nonzero()[:, 0])
    pruned.adopt(state)
    return pruned
