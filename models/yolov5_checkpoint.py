"""Reads a YOLOv5 `.pt` without running any of it: each class that it names is replaced by an inert stand-in."""

import pickle
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ..utils.errors import InputError
from .blocks.conv import NORM_EPS
from .config import DEFAULT_IMGSZ, anchor_rows
from .shipped import MAX_WEIGHTS_BYTES

# Besides layers, an unfinished run's checkpoint holds NumPy scalars, paths and its options.
_EXPECTED_PACKAGES = ("models.", "yolov5.", "torch.nn.", "numpy.", "pathlib.", "argparse.", "utils.")


class _StandIn:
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
    except (KeyError, TypeError, AttributeError, ValueError, RuntimeError):
        raise InputError("it holds no YOLOv5 detection model") from None
    options = checkpoint.get("opt")
    imgsz = options.get("imgsz") if isinstance(options, dict) else None
    config["anchors"] = anchor_rows(anchors.numpy())
    # Like the first version of the format, it names its classes and has no card.
    return {
        "format_version": 1,
        "config": config,
        "names": names,
        "imgsz": imgsz or DEFAULT_IMGSZ,
        "history": {},
    }, state


def _unpickle(path: Path) -> Any:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_WEIGHTS_BYTES:
                raise InputError(f"unpacked, a weights file may hold at most {MAX_WEIGHTS_BYTES >> 20:,} MiB")
        named = sorted(torch.serialization.get_unsafe_globals_in_checkpoint(path))
        if foreign := [name for name in named if not name.startswith(_EXPECTED_PACKAGES)]:
            raise InputError(f"it is no YOLOv5 checkpoint: it refers to {foreign[0]}")
        stand_ins: list[Any] = [(type("StandIn", (_StandIn,), {}), name) for name in named]
        with torch.serialization.safe_globals(stand_ins):
            return torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, zipfile.BadZipFile, RuntimeError, ValueError, EOFError, IndexError, KeyError):
        raise InputError("it is damaged, or no YOLOv5 checkpoint") from None


def _tensors(module: _StandIn, prefix: str = "") -> Iterator[tuple[str, Tensor]]:
    for name, tensor in {**module.state["_parameters"], **module.state["_buffers"]}.items():
        if name == "running_var" and tensor is not None:
            # Some forks leave batch norms at torch's own epsilon; only its sum with the variance counts.
            yield prefix + name, tensor.float() + (module.state.get("eps", NORM_EPS) - NORM_EPS)
        elif tensor is not None:
            yield prefix + name, tensor.detach()
    for name, child in module.state["_modules"].items():
        yield from _tensors(child, f"{prefix}{name}.")
