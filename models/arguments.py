"""From a YAML row's arguments to its module's, as this project, YOLOv5 and its forks write them."""

import inspect
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from torch import nn

from .blocks import Block
from .config import ModelConfig

MAX_WIDTH = 8192
# Reductions and kernels are smaller than this.
_LEAST_REPEATED_WIDTH = 48
_OUTPUT_WIDTH = re.compile(r"c2|oup|outp|(c|ch|dim)_?out|out_?(c|ch|chs|channels?|planes|dim|features)")
_DEPTH = "n", "depth"
_IN_WORDS = {int: "a whole number", float: "a number"}


@dataclass(frozen=True)
class Convention:
    """How a module is built; `Block` explains the fields."""

    takes_input_width: bool
    takes_width: bool
    takes_depth: bool
    joins: bool
    skips_width: bool

    @classmethod
    def of(cls, kind: type[nn.Module], inputs: int) -> "Convention":
        """A plain module's is read from its parameters' names, which forks keep to: `c1, c2, n`."""
        if issubclass(kind, Block):
            return cls(True, kind.takes_width, kind.takes_depth, kind.joins, kind.skips_width)
        parameters = _parameters(kind)
        names = [*(each.name for each in parameters), "", "", ""]
        joins = inputs > 1
        takes_input = bool(parameters) and not joins and not isinstance(parameters[0].default, float | bool | str)
        takes_width = takes_input and bool(_OUTPUT_WIDTH.fullmatch(names[1]))
        return cls(takes_input, takes_width, takes_width and names[2] in _DEPTH, joins, not (takes_width or joins))


def module_arguments(
    kind: type[nn.Module], given: Sequence[Any], widths: list[int], depth: int, config: ModelConfig
) -> list[Any]:
    """All that `kind` is built with, where `widths` are its inputs'."""
    convention, args = Convention.of(kind, len(widths)), [_as_number(each) for each in given]
    first: list[Any] = [widths if convention.joins else widths[0]] * convention.takes_input_width
    had_width = convention.skips_width and bool(args) and _is_width(args[0], widths[0], config)
    if convention.takes_width:
        first.append(_scaled(args[0] if args else None, config) if args or issubclass(kind, Block) else widths[0])
        first += [depth] * convention.takes_depth
    args = args[1:] if had_width or convention.takes_width else args
    args = kind.in_own_order(args, had_width) if issubclass(kind, Block) else args
    _check(args, _parameters(kind)[len(first) :], convention.takes_width or had_width)
    return [*first, *args]


def _as_number(value: Any) -> Any:
    """YAML reads 1e-4 as text."""
    return float(value) if isinstance(value, str) and re.fullmatch(r"\d*\.?\d+e-?\d+", value) else value


def _is_width(value: Any, input_width: int, config: ModelConfig) -> bool:
    if not isinstance(value, int) or not _LEAST_REPEATED_WIDTH <= value <= MAX_WIDTH:
        return False
    return value >= input_width or _scaled(value, config) == input_width


def _scaled(width: object, config: ModelConfig) -> int:
    if not isinstance(width, int) or not 0 < width * config.width_multiple <= MAX_WIDTH:
        raise ValueError(f"its first argument must be a width, from 1 to {MAX_WIDTH} after scaling")
    return math.ceil(width * config.width_multiple / config.channel_multiple) * config.channel_multiple


def _parameters(kind: type[nn.Module]) -> list[inspect.Parameter]:
    own = [] if kind.__init__ is nn.Module.__init__ else list(inspect.signature(kind.__init__).parameters.values())[1:]
    return [each for each in own if each.kind not in (each.KEYWORD_ONLY, each.VAR_KEYWORD)]


def _check(args: Sequence[Any], parameters: Sequence[inspect.Parameter], after_width: bool) -> None:
    if any(each.kind == each.VAR_POSITIONAL for each in parameters):
        return
    if not sum(each.default is each.empty for each in parameters) <= len(args) <= len(parameters):
        names = ["width"] * after_width + [each.name for each in parameters]
        raise ValueError(f"its arguments are: {', '.join(names)}" if names else "it takes no arguments")
    for value, parameter in zip(args, parameters, strict=False):
        if parameter.annotation in _IN_WORDS and not isinstance(value, int | parameter.annotation):
            raise ValueError(f"its {parameter.name} must be {_IN_WORDS[parameter.annotation]}, not {value!r}")
