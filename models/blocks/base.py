"""What the layer parser and the pruner ask of a block."""

from collections.abc import Iterable
from types import ModuleType
from typing import Any, ClassVar

from torch import nn

from ..channels import ChannelGraph, Channels

BLOCKS: dict[str, type[nn.Module]] = {}


class Block(nn.Module):
    """A row's module, built as `Block(input width, *args)`. Subclassing registers it under its class name."""

    takes_width: ClassVar[bool] = False
    """Its first argument is an output width, which `width_multiple` scales."""
    takes_depth: ClassVar[bool] = False
    """It takes the row's repeats after the width, and is not itself repeated."""
    joins: ClassVar[bool] = False
    """It takes a list of inputs, and so a list of widths."""
    skips_width: ClassVar[bool] = False
    """It keeps its input's width, and forks' YAMLs repeat that as a first argument."""

    def __init_subclass__(cls, name: str = "") -> None:
        super().__init_subclass__()
        if not cls.__name__.startswith("_"):
            BLOCKS[name or cls.__name__] = cls

    @classmethod
    def in_own_order(cls, args: list[Any], had_width: bool) -> list[Any]:
        """A row's arguments, after any width, where forks write them in another order."""
        return args

    def trace(self, graph: ChannelGraph, x: Any) -> Channels:
        """Mirror `forward` on channel ids. Without this, the layers around the block are pruned, and it is not."""
        return graph.around(self, x)


def register_plain_modules(file: ModuleType) -> None:
    """Those that were pasted from elsewhere. One whose name is taken goes by `FILE.NAME` alone."""
    for name, kind in vars(file).items():
        is_own = isinstance(kind, type) and kind.__module__ == file.__name__ and not name.startswith("_")
        if is_own and issubclass(kind, nn.Module) and not issubclass(kind, Block):
            BLOCKS[f"{file.__name__.rpartition('.')[2]}.{name}" if name in BLOCKS else name] = kind


def trace_through(modules: Iterable[nn.Module], graph: ChannelGraph, x: Any) -> Any:
    for module in modules:
        if type(module) is nn.Sequential:
            x = trace_through(module, graph, x)
        elif isinstance(module, Block) and not _outgrew_its_trace(type(module)):
            x = module.trace(graph, x)
        elif not isinstance(module, nn.Identity):
            x = graph.around(module, x)
    return x


def _outgrew_its_trace(kind: type[Block]) -> bool:
    """Whether it overrides the `forward` that its inherited `trace` mirrors."""
    traced, run = (next(each for each in kind.__mro__ if name in vars(each)) for name in ("trace", "forward"))
    return "forward" in vars(traced) and run is not traced
