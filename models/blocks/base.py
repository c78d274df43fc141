"""What the layer parser and the pruner ask of a block."""

from collections.abc import Iterable
from typing import Any, ClassVar

from torch import nn

from ..channels import ChannelGraph, Channels

BLOCKS: dict[str, type["Block"]] = {}


class Block(nn.Module):
    """A row's module, built as `Block(input width, *args)`. Subclassing registers it under its class name."""

    takes_width: ClassVar[bool] = False
    """Its first argument is an output width, which `width_multiple` scales."""
    takes_depth: ClassVar[bool] = False
    """It takes the row's repeats after the width, and is not itself repeated."""
    joins: ClassVar[bool] = False
    """It takes a list of inputs, and so a list of widths."""

    def __init_subclass__(cls, name: str = "") -> None:
        super().__init_subclass__()
        if not cls.__name__.startswith("_"):
            BLOCKS[name or cls.__name__] = cls

    def trace(self, graph: ChannelGraph, x: Any) -> Channels:
        """Mirror `forward` on channel ids."""
        raise NotImplementedError(f"{type(self).__name__} needs a trace method to be pruned")


def trace_through(modules: Iterable[nn.Module], graph: ChannelGraph, x: Any) -> Any:
    for module in modules:
        if isinstance(module, nn.Sequential):
            x = trace_through(module, graph, x)
        elif isinstance(module, Block):
            x = module.trace(graph, x)
        elif not isinstance(module, nn.Identity):
            raise NotImplementedError(f"{type(module).__name__} is no Block, so it can't be pruned")
    return x
