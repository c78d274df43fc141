"""Builds the layers of a checked model YAML."""

import contextlib
import functools

import torch
from torch import Tensor, nn

from ..utils.console import log
from ..utils.errors import InputError, suggestion
from .activations import DefaultActivation, parse_activation
from .arguments import MAX_WIDTH, Convention, module_arguments
from .blocks import BLOCKS
from .config import ModelConfig, Row
from .head import Detect
from .read_head import Read
from .reader_layout import STRIDE

MAX_DEPTH = 64
MAX_PARAMETERS = 500_000_000
PROBE_SIZE = 128
_CHEAP_PARAMETERS = 100_000_000
_WIDEST_JOIN = 4 * MAX_WIDTH
_SLIPS = InputError, TypeError, ValueError, RuntimeError, ZeroDivisionError, IndexError, AssertionError


class _TooLargeError(InputError):
    """More parameters than were allowed."""


def build_layers(config: ModelConfig) -> nn.ModuleList:
    with contextlib.suppress(_TooLargeError):
        return _build(config, _CHEAP_PARAMETERS)
    # A dry run is too slow for every model, but it refuses a huge one before memory is spent on it.
    with torch.device("meta"):
        _build(config, MAX_PARAMETERS)
    return _build(config, MAX_PARAMETERS)


@torch.no_grad()
def _build(config: ModelConfig, room: int) -> nn.ModuleList:
    """Each layer is run on a small probe as it is built, which gives its width and stride and shows its mistakes."""
    layers = nn.ModuleList()
    probes = {-1: torch.zeros(1, 3, PROBE_SIZE, PROBE_SIZE)}
    for number, row in enumerate(config.rows):
        inputs = [probes[source] for source in row.sources]
        try:
            if row.module == "Detect":
                layer: nn.Module = _build_head(config, inputs)
            elif row.module == "Read":
                if [_stride(x) for x in inputs] != [STRIDE]:
                    raise ValueError(f"it takes one input, of stride {STRIDE}")
                layer = Read(inputs[0].shape[1])
            else:
                layer, probes[number] = _build_block(config, row, inputs, room)
            room -= count_parameters(layer)
            _check_room(room)
        except _SLIPS as error:
            kind = _TooLargeError if isinstance(error, _TooLargeError) else InputError
            reason = str(error).partition("\n")[0] or type(error).__name__
            raise kind(f"layer {number} ({row.module}, args {row.args}): {reason}") from None
        layers.append(layer)
    _set_activations(layers, config)
    return layers.train()


def _set_activations(layers: nn.ModuleList, config: ModelConfig) -> None:
    parse_activation(config.activation)
    modules = dict(layers.named_modules())
    usual = {path: config.activation for path, module in modules.items() if isinstance(module, DefaultActivation)}
    for path, text in (usual | config.activations).items():
        if path not in modules:
            raise InputError(f"'activations' names {path}, which the layers don't have")
        layers.set_submodule(path, parse_activation(text))


def _build_block(config: ModelConfig, row: Row, inputs: list[Tensor], room: int) -> tuple[nn.Module, Tensor]:
    if row.module not in BLOCKS:
        raise ValueError(f"unknown module; {suggestion(row.module, BLOCKS)}")
    _warn_of_namesakes(row.module)
    kind = BLOCKS[row.module]
    convention = Convention.of(kind, len(inputs))
    depth = max(round(row.repeats * config.depth_multiple), 1) if row.repeats > 1 else 1
    if depth > MAX_DEPTH:
        raise ValueError(f"it may repeat at most {MAX_DEPTH} times")
    if len(inputs) > 1 and not convention.joins:
        raise ValueError("it takes one input")
    if convention.takes_input_width and len({x.shape[2:] for x in inputs}) > 1:
        raise ValueError(f"its inputs must have one stride, not {[_stride(x) for x in inputs]}")
    blocks = []
    for _ in range(1 if convention.takes_depth or convention.joins else depth):
        args = module_arguments(kind, row.args, [x.shape[1] for x in inputs], depth, config)
        # Before the weights are made, since a slip in a kernel size could ask for more memory than there is.
        with torch.device("meta"):
            room -= count_parameters(kind(*args))
        _check_room(room)
        blocks.append(kind(*args).eval())
        inputs = [_bounded(blocks[-1](inputs if convention.joins else inputs[0]))]
    return blocks[0] if len(blocks) == 1 else nn.Sequential(*blocks), inputs[0]


@functools.cache
def _warn_of_namesakes(name: str) -> None:
    for other in BLOCKS:
        if other.endswith(f".{name}") and not other.startswith("nn."):
            log.warning(f"{name} is the built-in block; for the one that was added, write {other} in the YAML")


def count_parameters(module: nn.Module) -> int:
    return sum(weight.numel() for weight in module.parameters())


def _check_room(parameters_left: int) -> None:
    if parameters_left < 0:
        raise _TooLargeError(f"a model may have at most {MAX_PARAMETERS:,} parameters")


def _bounded(probe: Tensor) -> Tensor:
    """Layers without weights can outgrow memory too, by doubling a map again and again."""
    if not isinstance(probe, Tensor) or probe.ndim != 4:
        raise ValueError("it must return one batch × channels × height × width tensor")
    if max(probe.shape[2:]) > 2 * PROBE_SIZE or probe.shape[1] > _WIDEST_JOIN or probe.numel() > 1024 * PROBE_SIZE**2:
        raise ValueError("its output is too large for its stride")
    return probe


def _stride(probe: Tensor) -> int:
    return PROBE_SIZE // probe.shape[2]


def _build_head(config: ModelConfig, inputs: list[Tensor]) -> Detect:
    if any(PROBE_SIZE % x.shape[2] for x in inputs):
        raise ValueError("its inputs' strides must be powers of two; check the padding of the layers before it")
    strides = [_stride(x) for x in inputs]
    anchors = torch.from_numpy(config.anchors.copy())
    # As in YOLOv5, rows listed from small to large also serve a head that lists its coarsest level first.
    if (anchors[-1].prod(1).mean() - anchors[0].prod(1).mean()) * (strides[-1] - strides[0]) < 0:
        anchors = anchors.flip(0)
    return Detect([x.shape[1] for x in inputs], config.classes, anchors, strides)
