"""A detector's or a reader's network, with what it needs to describe itself."""

import copy
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from ..data.classes import STANDARD_CLASSES, ClassInfo, default_classes
from ..utils.boxes import Array
from ..utils.errors import InputError
from ..utils.photos import round_up
from .arguments import Convention
from .blocks import BLOCKS, Block
from .blocks.base import trace_through
from .blocks.conv import Conv
from .card import Card, ReaderSettings
from .channels import ChannelGraph, is_depthwise
from .config import DEFAULT_IMGSZ, ModelConfig
from .head import Detect
from .parser import PROBE_SIZE, build_layers
from .reader_layout import READER_IMGSZ


class Network(nn.Module):
    """Takes B×3×H×W RGB in 0..1 and returns each level's logits; `decode` turns a detector's into boxes."""

    def __init__(
        self, config: ModelConfig, classes: Sequence[str | ClassInfo] | None = None, imgsz: int = DEFAULT_IMGSZ
    ) -> None:
        super().__init__()
        self.config = config if classes is None else config.with_values(nc=len(classes))
        given = [f"class{i}" for i in range(config.classes)] if classes is None else classes
        defaults = iter(default_classes([each for each in given if isinstance(each, str)]))
        self.card = Card(tuple(next(defaults) if isinstance(each, str) else each for each in given))
        self.imgsz = imgsz
        if config.is_reader:
            self.card, self.imgsz = Card(STANDARD_CLASSES, reading=ReaderSettings()), READER_IMGSZ
        self.history: dict[str, Any] = {}
        """How the weights came about: a record of `split`, `sparsity` and `pruned`."""
        self.model = build_layers(self.config)
        self._joins = [Convention.of(BLOCKS[row.module], len(row.sources)).joins for row in config.rows]
        # Pasted code tends to `view` its tensors, which fails on channels-last ones.
        self._is_plain = [not issubclass(BLOCKS[row.module], Block) for row in config.rows]
        self._last_reader = {source: number for number, row in enumerate(config.rows) for source in row.sources}

    @property
    def names(self) -> list[str]:
        return self.card.names

    @property
    def head(self) -> Detect:
        """A detector's."""
        return cast(Detect, self.model[-1])

    def decode(self, levels: list[Tensor]) -> Tensor:
        """What `forward` returned, as a runtime gives it."""
        return self.head.decode(levels)

    @property
    def stride(self) -> int:
        """What an image's sides must be multiples of."""
        return max(32, *self.head.strides)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def usable_imgsz(self, wanted: int | None) -> int:
        return round_up(wanted or self.imgsz, self.stride)

    def forward(self, images: Tensor) -> list[Tensor]:
        return cast(list[Tensor], self._route(images, lambda layer, x: layer(x)))

    def trace(self) -> ChannelGraph:
        graph = ChannelGraph(functools.cache(self.output_widths))
        self._route(graph.pin(graph.new(3)), lambda layer, x: trace_through([layer], graph, x))
        return graph

    @torch.no_grad()
    def output_widths(self) -> dict[nn.Module, int]:
        widths: dict[nn.Module, int] = {}

        def note(module: nn.Module, _: object, output: object) -> None:
            if isinstance(output, Tensor) and output.ndim == 4:
                widths[module] = output.shape[1]

        with self.evaluating(), ExitStack() as hooks:
            for module in self.modules():
                hooks.enter_context(module.register_forward_hook(note))
            self(torch.zeros(1, 3, PROBE_SIZE, PROBE_SIZE, device=self.device))
        return widths

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        """In evaluation mode for a while. Frozen layers are in it afterwards too."""
        modes = {module: module.training for module in self.modules()}
        self.eval()
        try:
            yield
        finally:
            for module, mode in modes.items():
                module.training = mode

    def channels_last(self) -> "Network":
        for layer, is_plain in zip(self.model, self._is_plain, strict=True):
            if not is_plain:
                layer.to(memory_format=torch.channels_last)
        return self

    def _route(self, x: Any, apply: Callable[[nn.Module, Any], Any]) -> Any:
        outputs = {-1: x}
        for number, (row, layer) in enumerate(zip(self.config.rows, self.model, strict=True)):
            inputs = [outputs[source] for source in row.sources]
            outputs = {source: y for source, y in outputs.items() if self._last_reader.get(source, -1) > number}
            if self._is_plain[number]:
                inputs = [each.contiguous() if isinstance(each, Tensor) else each for each in inputs]
            x = outputs[number] = apply(layer, inputs if self._joins[number] else inputs[0])
        return x

    def set_anchors(self, anchors: Array) -> None:
        """Take anchors in rows from small to large, and give the smallest to the finest level."""
        by_level = anchors[np.argsort(np.argsort(self.head.strides))]
        self.config = self.config.with_anchors(by_level)
        self.head.anchors.copy_(torch.from_numpy(self.config.anchors))

    def gammas(self) -> list[nn.Parameter]:
        """Every batch norm's γ."""
        return [module.weight for module in self.modules() if isinstance(module, nn.BatchNorm2d) and module.affine]

    def fused(self) -> "Network":
        """A copy for inference, with batch norms merged into their convolutions."""
        network = copy.deepcopy(self).eval().requires_grad_(False)
        for module in list(network.modules()):
            if isinstance(module, Conv):
                module.fuse()
        return network

    def adopt(self, state: Mapping[str, Tensor]) -> None:
        """Load `state`, taking on its channel counts: this is what makes a pruned model an ordinary one."""
        own = self.state_dict()
        if odd := sorted(own.keys() ^ state.keys()):
            raise InputError(f"its tensors don't fit its layers, starting with {odd[0]}")
        for key, tensor in state.items():
            if tensor.ndim != own[key].ndim:
                raise InputError(f"tensor {key} has the wrong shape")
            if tensor.shape != own[key].shape:
                owner, _, name = key.rpartition(".")
                _reshape(self.get_submodule(owner), name, own[key].new_empty(tensor.shape))
        self.load_state_dict(state)


def _reshape(module: nn.Module, name: str, empty: Tensor) -> None:
    is_parameter = isinstance(getattr(module, name), nn.Parameter)
    setattr(module, name, nn.Parameter(empty) if is_parameter else empty)
    if isinstance(module, nn.Conv2d) and name == "weight":
        module.groups = len(empty) if is_depthwise(module) else module.groups
        module.out_channels, module.in_channels = len(empty), empty.shape[1] * module.groups
    elif isinstance(module, nn.BatchNorm2d):
        module.num_features = len(empty)
