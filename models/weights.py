"""The weights format: safetensors, with one JSON entry in its header that describes the model."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from ..data.migrations import migrate_layers, migrate_model
from ..utils.errors import InputError
from ..utils.files import error_context, write_atomic
from .card import Card
from .config import parse_config
from .model import Model
from .network import Network
from .parser import PROBE_SIZE
from .shipped import find_weights
from .yolov5_checkpoint import load_yolov5

FORMAT_VERSION = 3
_HEADER_KEY = "yolov5_ke"
_READER = "reader."


def pack(tensors: Mapping[str, Tensor], kind: str, description: Mapping[str, Any]) -> bytes:
    header = json.dumps({"format_version": FORMAT_VERSION, "kind": kind, **description})
    plain = {key: tensor.detach().cpu().contiguous() for key, tensor in tensors.items()}
    return safetensors.torch.save(plain, {_HEADER_KEY: header})


def unpack(path: Path, kind: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        with safetensors.safe_open(path, "pt") as file:
            description = json.loads(file.metadata()[_HEADER_KEY])
            version, found = int(description["format_version"]), description["kind"]
            # Copies, since the file stays mapped while a tensor of it lives, and Windows can't replace it then.
            tensors = {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
        raise InputError(f"{path}: damaged, or no {kind} file of YOLOv5-KE") from None
    if version > FORMAT_VERSION:
        raise InputError(f"{path}: format version {version} is newer than this release reads; upgrade YOLOv5-KE")
    if found != kind:
        raise InputError(f"{path}: this is a {found} file, not a {kind} file")
    return tensors, description


def describe(network: Network) -> dict[str, Any]:
    facts = {"names": network.names, "imgsz": network.imgsz, "history": network.history, "card": network.card.as_dict()}
    return {"config": network.config.source, **facts}


def restore(description: dict[str, Any], state: Mapping[str, Tensor]) -> Network:
    """The network that `describe` described, with these tensors, ready to run."""
    try:
        description = migrate_layers(migrate_model(description))
        card = Card.from_dict(description["card"])
        network = Network(parse_config(description["config"]), card.names, int(description["imgsz"])).eval()
        network.card, network.history = card, dict(description["history"])
        network.adopt(state)
        with torch.no_grad():
            probe = network.decode(network(torch.zeros(1, 3, PROBE_SIZE, PROBE_SIZE)))
    except (KeyError, TypeError, ValueError, AttributeError, IndexError, RuntimeError) as error:
        raise InputError(f"its description doesn't fit its tensors ({str(error).splitlines()[0]})") from None
    if not probe.isfinite().all():
        raise InputError("its weights are not finite numbers, so it would find nothing")
    return network


def describe_model(model: Model) -> dict[str, Any]:
    return describe(model.detector) | ({"reader": describe(model.reader)} if model.reader else {})


def model_state(model: Model) -> dict[str, Tensor]:
    return model.detector.state_dict() | (model.reader.state_dict(prefix=_READER) if model.reader else {})


def restore_model(description: dict[str, Any], state: Mapping[str, Tensor]) -> Model:
    detector = restore(description, {key: tensor for key, tensor in state.items() if not key.startswith(_READER)})
    if not isinstance(description.get("reader"), dict):
        return Model(detector)
    own = {key.removeprefix(_READER): tensor for key, tensor in state.items() if key.startswith(_READER)}
    return Model(detector, restore({"format_version": description["format_version"], **description["reader"]}, own))


def serialise(given: Model | Network, half: bool = False) -> bytes:
    """`half` halves the file by rounding the convolutions alone, since a variance can overflow float16."""
    model = Model.of(given)
    state = {key: tensor.half() if half and tensor.ndim == 4 else tensor for key, tensor in model_state(model).items()}
    return pack(state, "weights", describe_model(model))


def save_weights(given: Model | Network, path: Path) -> None:
    write_atomic(path, serialise(given))


def load_model(name: str | Path) -> Model:
    """Read a shipped model, the project's own weights, or a YOLOv5 `.pt`."""
    path = find_weights(name)
    if path.suffix.lower() == ".pt":
        with error_context(path):
            description, state = load_yolov5(path)
            return restore_model({"format_version": FORMAT_VERSION, **description}, state)
    state, description = unpack(path, "weights")
    with error_context(path):
        return restore_model(description, state)


def load_weights(name: str | Path) -> Network:
    """The detector alone."""
    return load_model(name).detector
