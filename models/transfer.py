"""Starting one network from another's weights, where the two differ in layers or classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn

from ..data.classes import ClassInfo
from ..utils.names import ids_by_name
from .head import BOX_AND_OBJECTNESS
from .network import Network
from .parser import count_parameters


@dataclass(frozen=True)
class Transfer:
    """The numbers of the target's layers, by how much of each was carried over."""

    whole: list[int]
    partly: list[int]
    fresh: list[int]

    def __str__(self) -> str:
        groups = {"carried over whole": self.whole, "in part": self.partly, "new": self.fresh}
        return "Layers " + "; ".join(f"{how}: {', '.join(map(str, group)) or 'none'}" for how, group in groups.items())


@torch.no_grad()
def transfer(source: Network, target: Network) -> Transfer:
    copied = np.zeros(len(target.model))
    for source_number, number in _align(list(source.model[:-1]), list(target.model[:-1])):
        shared = _shared_state(source.model[source_number], target.model[number])
        target.model[number].load_state_dict(shared, strict=False)
        copied[number] = _size(shared, target.model[number])
    copied[-1] = _transfer_head(source, target)
    sizes = [count_parameters(layer) for layer in target.model]
    shares = {number: copied[number] / size for number, size in enumerate(sizes) if size}
    return Transfer(
        whole=[number for number, share in shares.items() if share == 1],
        partly=[number for number, share in shares.items() if 0 < share < 1],
        fresh=[number for number, share in shares.items() if share == 0],
    )


def with_classes(source: Network, classes: Sequence[str | ClassInfo]) -> Network:
    """The same network, pruned or not, for other classes. Those of the same name keep what they learned."""
    target = Network(source.config, classes, source.imgsz)
    target.history, target.card = dict(source.history), replace(source.card, classes=target.card.classes)
    state = source.state_dict()
    head = f"model.{len(source.model) - 1}."
    for key, fresh in target.head.m.state_dict(prefix=f"{head}m.").items():
        state[key] = fresh[:, : state[key].shape[1]] if fresh.ndim > 1 else fresh
    target.adopt(state)
    with torch.no_grad():
        _transfer_head(source, target)
    return target


def _shared_state(source: nn.Module, target: nn.Module) -> dict[str, Tensor]:
    offered, wanted = source.state_dict(), target.state_dict()
    misfits = [key for key in wanted if key not in offered or offered[key].shape != wanted[key].shape]
    # A batch norm is of no use without its convolution, so a misfit rules out the Conv that it is in.
    spoiled = tuple("".join(f"{part}." for part in key.split(".")[:-2]) for key in misfits)
    return {key: offered[key] for key in wanted if not key.startswith(spoiled)}


def _size(state: dict[str, Tensor], layer: nn.Module) -> int:
    return sum(weight.numel() for key, weight in layer.named_parameters() if key in state)


def _align(sources: list[nn.Module], targets: list[nn.Module]) -> list[tuple[int, int]]:
    """Pair layers in order so that the most weights carry over, since an inserted row renumbers all after it."""
    best: dict[tuple[int, int], tuple[int, list[tuple[int, int]]]] = {}
    nothing: tuple[int, list[tuple[int, int]]] = (0, [])
    for i, source in enumerate(sources):
        for j, target in enumerate(targets):
            choices = [best.get((i - 1, j), nothing), best.get((i, j - 1), nothing)]
            if gain := _size(_shared_state(source, target), target):
                total, pairs = best.get((i - 1, j - 1), nothing)
                choices.append((total + gain, [*pairs, (i, j)]))
            best[i, j] = max(choices, key=lambda choice: choice[0])
    return best.get((len(sources) - 1, len(targets) - 1), nothing)[1]


def _transfer_head(source: Network, target: Network) -> int:
    old, new = source.head, target.head
    if old.strides != new.strides or old.anchors.shape != new.anchors.shape:
        return 0
    indices = torch.from_numpy(ids_by_name(target.names, source.names))
    common = torch.arange(BOX_AND_OBJECTNESS)
    rows_from = torch.cat([common, indices[indices >= 0] + BOX_AND_OBJECTNESS])
    rows_to = torch.cat([common, (indices >= 0).nonzero()[:, 0] + BOX_AND_OBJECTNESS])
    copied = 0
    for old_conv, new_conv in zip(old.m, new.m, strict=True):
        if old_conv.in_channels == new_conv.in_channels:
            for offered, wanted in zip(old_conv.parameters(), new_conv.parameters(), strict=True):
                values = offered.unflatten(0, (old.anchors_per_level, -1))[:, rows_from]
                wanted.unflatten(0, (new.anchors_per_level, -1))[:, rows_to] = values
                copied += values.numel()
    return copied
