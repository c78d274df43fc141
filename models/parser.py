"""Builds the layers of a checked model YAML."""

import contextlib
import copy
import math
import re

import torch
from torch import Tensor, nn

from ..utils.errors import InputError, suggestion
from .blocks import BLOCKS
from .blocks.conv import Conv
from .config import ModelConfig, Row
from .head import Detect
from .read_head import Read
from .reader_layout import STRIDE

MAX_WIDTH = 8192
MAX_DEPTH = 64
MAX_PARAMETERS = 500_000_000
PROBE_SIZE = 128
_CHEAP_PARAMETERS = 100_000_000
_WIDEST_JOIN = 4 * MAX_WIDTH
# Each maps 0 to 0, so a channel whose γ and β are zero is silent.
_ACTIVATIONS = {kind.__name__: kind for kind in (nn.SiLU, nn.ReLU, nn.ReLU6, nn.LeakyReLU, nn.Hardswish, nn.Mish)}
_ACTIVATION_CALL = re.compile(r"(?:(?:torch\.)?nn\.)?(\w+)(?:\((\d*\.?\d+)?,?(?:inplace=True|True)?\))?")


def parse_activation(text: str) -> nn.Module:
    """`nn.LeakyReLU(0.1)` as YOLOv5 spells it, or a bare name such as `relu`."""
    call = _ACTIVATION_CALL.fullmatch(text.replace(" ", ""))
    kinds = {name.lower(): kind for name, kind in _ACTIVATIONS.items()}
    if not call or call[1].lower() not in kinds:
        raise InputError(f"unknown activation '{text}'; {suggestion(text, _ACTIVATIONS)}")
    kind = kinds[call[1].lower()]
    return nn.LeakyReLU(float(call[2] or 0.01)) if kind is nn.LeakyReLU else kind()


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
    activation, layers = parse_activation(config.activation), nn.ModuleList()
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
        except (_TooLargeError, TypeError, ValueError, RuntimeError, ZeroDivisionError, IndexError) as error:
            kind = _TooLargeError if isinstance(error, _TooLargeError) else InputError
            raise kind(f"layer {number} ({row.module}, args {row.args}): {str(error).splitlines()[0]}") from None
        layers.append(layer)
    for module in layers.modules():
        if isinstance(module, Conv) and not isinstance(module.act, nn.Identity):
            module.act = copy.deepcopy(activation)
    return layers.train()


def _build_block(config: ModelConfig, row: Row, inputs: list[Tensor], room: int) -> tuple[nn.Module, Tensor]:
    if row.module not in BLOCKS:
        raise ValueError(f"unknown module; {suggestion(row.module, BLOCKS)}")
    kind, args = BLOCKS[row.module], list(row.args)
    depth = max(round(row.repeats * config.depth_multiple), 1) if row.repeats > 1 else 1
    if depth > MAX_DEPTH:
        raise ValueError(f"it may repeat at most {MAX_DEPTH} times")
    if kind.takes_width:
        args[:1] = [_scaled_width(config, args)]
    if kind.takes_depth:
        args.insert(1, depth)
        depth = 1
    if kind.joins:
        if len({x.shape[2:] for x in inputs}) > 1:
            raise ValueError(f"its inputs must have one stride, not {[_stride(x) for x in inputs]}")
        joiner = kind([x.shape[1] for x in inputs], *args).eval()
        return joiner, _bounded(joiner(inputs))
    if len(inputs) > 1:
        raise ValueError("it takes one input")
    x, blocks = inputs[0], []
    for _ in range(depth):
        # Before the weights are made, since a slip in a kernel size could ask for more memory than there is.
        with torch.device("meta"):
            room -= count_parameters(kind(x.shape[1], *args))
        _check_room(room)
        blocks.append(kind(x.shape[1], *args).eval())
        x = _bounded(blocks[-1](x))
    return blocks[0] if depth == 1 else nn.Sequential(*blocks), x


def count_parameters(module: nn.Module) -> int:
    return sum(weight.numel() for weight in module.parameters())


def _check_room(parameters_left: int) -> None:
    if parameters_left < 0:
        raise _TooLargeError(f"a model may have at most {MAX_PARAMETERS:,} parameters")


def _bounded(probe: Tensor) -> Tensor:
    """Layers without weights can outgrow memory too, by doubling a map again and again."""
    if max(probe.shape[2:]) > 2 * PROBE_SIZE or probe.shape[1] > _WIDEST_JOIN or probe.numel() > 1024 * PROBE_SIZE**2:
        raise ValueError("its output is too large for its stride")
    return probe


def _scaled_width(config: ModelConfig, args: list[object]) -> int:
    if not args or not isinstance(args[0], int) or not 0 < args[0] * config.width_multiple <= MAX_WIDTH:
        raise ValueError(f"its first argument must be a width, from 1 to {MAX_WIDTH} after scaling")
    return math.ceil(args[0] * config.width_multiple / config.channel_multiple) * config.channel_multiple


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
