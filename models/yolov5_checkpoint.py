"""Reads a YOLOv5 `.pt` without running any of it: each class that it names is replaced by an inert stand-in."""

import pickle
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from ..data.classes import default_classes
from ..utils.errors import InputError
from .activations import parse_activation
from .blocks.c3 import BottleneckCSP
from .blocks.conv import Conv
from .blocks.routing import Upsample
from .card import Card
from .config import DEFAULT_IMGSZ, anchor_rows, parse_config
from .parser import build_layers
from .shipped import MAX_WEIGHTS_BYTES

# Besides layers, an unfinished run's checkpoint holds NumPy scalars, paths and its options.
_EXPECTED_PACKAGES = ("models.", "yolov5.", "torch.nn.", "numpy.", "pathlib.", "argparse.", "utils.")
# Layers that YOLOv5 keeps as modules, and the blocks here call as functions.
_AS_FUNCTIONS = "MaxPool2d", "AdaptiveAvgPool2d", "AdaptiveMaxPool2d", "ModuleList", "Identity", "Dropout", "Sigmoid"
_SETTINGS = {nn.Conv2d: ("stride", "padding", "dilation"), Upsample: ("mode",)}


class _StandIn:
    kind: ClassVar[str]
    state: dict[str, Any]

    def __init__(self, *args: object) -> None:
        self.state = {}

    def __setstate__(self, state: object) -> None:
        self.state = state if isinstance(state, dict) else {}


def load_yolov5(path: Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The description and tensors of the model in a checkpoint, as a weights file has them."""
    checkpoint = _unpickle(path)
    try:
        model = checkpoint.get("ema") or checkpoint["model"]
        config, state = dict(model.state["yaml"]), dict(_tensors(model))
        head = f"model.{len(config['backbone']) + len(config['head']) - 1}"
        state.pop(f"{head}.anchor_grid", None)
        # YOLOv5 stores anchors in cells, and those, not its YAML's, are the ones it fitted.
        anchors = state[f"{head}.anchors"] = state[f"{head}.anchors"].float() * model.state["stride"].view(-1, 1, 1)
        names = model.state["names"]
        names = [names[key] for key in sorted(names)] if isinstance(names, dict) else names
        config |= {"anchors": anchor_rows(anchors.numpy()), "activation": "SiLU"}
        config |= _as_pickled(model.state["_modules"]["model"], build_layers(parse_config(config)), state)
    except (KeyError, TypeError, AttributeError, ValueError, RuntimeError):
        raise InputError("it holds no YOLOv5 detection model") from None
    options = checkpoint.get("opt")
    imgsz = options.get("imgsz") if isinstance(options, dict) else None
    card = Card(default_classes([str(name) for name in names]))
    return {"config": config, "imgsz": imgsz or DEFAULT_IMGSZ, "history": {}, "card": card.as_dict()}, state


def _as_pickled(pickled: _StandIn, built: nn.Module, state: dict[str, Tensor]) -> dict[str, Any]:
    """A fork's code may differ from what its YAML builds here. Returns the YAML's keys for its activations."""
    own, theirs, activations = dict(built.named_modules()), dict(_modules(pickled)), {}
    for path, module in theirs.items():
        if path not in own and module.kind not in _AS_FUNCTIONS:
            raise InputError(f"its layer {path} is a {module.kind}, which its YAML doesn't build here")
        if path in own and path.endswith(".act"):
            activations[path] = _activation(path, module)
        layer = own.get(path)
        for name in _SETTINGS.get(type(layer), ()):
            if not _is_same(given := module.state.get(name, getattr(layer, name)), getattr(layer, name)):
                raise InputError(f"its layer {path} has the {name} {given}, which its YAML doesn't give")
        if isinstance(layer, nn.BatchNorm2d):
            # Some forks leave batch norms at torch's own epsilon; only its sum with the variance counts.
            key = f"model.{path}.running_var"
            state[key] = state[key].float() + (module.state.get("eps", layer.eps) - layer.eps)
    usual = max(counts := Counter(activations.values()), key=counts.__getitem__, default="SiLU")
    # Only Conv and BottleneckCSP are sure to take the YAML's, and only where they have an activation at all.
    follows = {path for path in activations if isinstance(built.get_submodule(path[:-4]), Conv | BottleneckCSP)}
    follows = {path for path in follows if isinstance(own[path], nn.SiLU)}
    others = {path: name for path, name in activations.items() if name != usual or path not in follows}
    return {"activation": usual, "activations": others}


def _is_same(first: Any, second: Any) -> bool:
    return bool(list(first) == list(second))


def _activation(path: str, module: _StandIn) -> str:
    number = module.state.get("negative_slope", module.state.get("alpha"))
    text = module.kind + ("" if number is None else f"({number})")
    try:
        parse_activation(text)
    except InputError:
        raise InputError(f"its layer {path} has the activation {module.kind}, which is not supported") from None
    return text


def _unpickle(path: Path) -> Any:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_WEIGHTS_BYTES:
                raise InputError(f"unpacked, a weights file may hold at most {MAX_WEIGHTS_BYTES >> 20:,} MiB")
        named = sorted(torch.serialization.get_unsafe_globals_in_checkpoint(path))
        if foreign := [name for name in named if not name.startswith(_EXPECTED_PACKAGES)]:
            raise InputError(f"it is no YOLOv5 checkpoint: it refers to {foreign[0]}")
        stand_ins: list[Any] = [
            (type("StandIn", (_StandIn,), {"kind": name.rpartition(".")[2]}), name) for name in named
        ]
        with torch.serialization.safe_globals(stand_ins):
            return torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, zipfile.BadZipFile, RuntimeError, ValueError, EOFError, IndexError, KeyError):
        raise InputError("it is damaged, or no YOLOv5 checkpoint") from None


def _modules(parent: _StandIn, prefix: str = "") -> Iterator[tuple[str, _StandIn]]:
    """All below `parent`, but not the parts of an activation."""
    for name, child in parent.state["_modules"].items():
        if child is not None:
            yield prefix + name, child
            yield from () if name == "act" else _modules(child, f"{prefix}{name}.")


def _tensors(model: _StandIn) -> Iterator[tuple[str, Tensor]]:
    for path, module in _modules(model):
        for name, tensor in {**module.state["_parameters"], **module.state["_buffers"]}.items():
            if tensor is not None:
                yield f"{path}.{name}", tensor.detach()
