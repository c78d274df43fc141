"""A model YAML, checked and made plain data. Nothing in it is evaluated, and reading it needs no torch."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from ..utils.boxes import Array
from ..utils.errors import InputError, reject_typos
from ..utils.files import error_context
from ..utils.validation import parse_record
from ..utils.yaml_files import find_yaml, read_yaml

DEFAULT_MODEL = "yolov5s-ke.yaml"
DEFAULT_IMGSZ = 640
MAX_LAYERS = 512
MAX_CLASSES = 10_000
MAX_ANCHORS_PER_LEVEL = 16
HEADS = "Detect", "Read"
_WORDS = {"none": None, "true": True, "false": False}


@dataclass(frozen=True)
class _ModelYaml:
    backbone: list[Any]
    head: list[Any]
    anchors: Any = None
    nc: Annotated[float, Meta(gt=0, le=MAX_CLASSES)] = 80
    depth_multiple: Annotated[float, Meta(gt=0, le=16)] = 1
    width_multiple: Annotated[float, Meta(gt=0, le=16)] = 1
    channel_multiple: Annotated[float, Meta(gt=0, le=256)] = 8
    activation: str = ""
    activations: Any = None
    ch: int = 3


@dataclass(frozen=True)
class Row:
    """One `[from, repeats, module, args]` line. Sources are layer numbers, with -1 for the photo."""

    sources: list[int]
    repeats: int
    module: str
    args: list[Any]


@dataclass(frozen=True)
class ModelConfig:
    source: dict[str, Any]
    """The YAML's own content, which is what a weights file stores."""
    rows: list[Row]
    classes: int
    depth_multiple: float
    width_multiple: float
    channel_multiple: int
    activation: str
    activations: dict[str, str]
    """The exceptions, by their modules' paths, such as `9.cv1.act`."""
    anchors: Array
    """levels × anchors × (w, h), in pixels."""

    @property
    def is_reader(self) -> bool:
        return self.rows[-1].module == "Read"

    def with_values(self, **values: Any) -> "ModelConfig":
        return parse_config({**self.source, **values})

    def with_anchors(self, anchors: Array) -> "ModelConfig":
        return self.with_values(anchors=anchor_rows(anchors))


def anchor_rows(anchors: Array) -> list[list[float]]:
    """Anchors as a YAML holds them: one row a level, whole numbers without a point."""
    return [[int(v) if v.is_integer() else round(v, 4) for v in map(float, level.flatten())] for level in anchors]


def read_config(name: str | Path) -> ModelConfig:
    path = find_yaml(name, "models")
    content = read_yaml(path)
    with error_context(path):
        return parse_config(content)


def parse_config(content: Mapping[str, Any]) -> ModelConfig:
    keys = [field.name for field in fields(_ModelYaml)]
    reject_typos(content, keys)
    source = {key: value for key, value in content.items() if key in keys}
    given = parse_record(source, _ModelYaml)
    if given.ch != 3:
        raise InputError("'ch' must be 3: every photo is read as RGB")
    lines = given.backbone + given.head
    if len(lines) > MAX_LAYERS:
        raise InputError(f"a model may have at most {MAX_LAYERS} layers")
    rows = [_parse_row(number, line) for number, line in enumerate(lines)]
    if not rows or [number for number, row in enumerate(rows) if row.module in HEADS] != [len(rows) - 1]:
        last = f"layer {len(rows) - 1} ({rows[-1].module}): " if rows else ""
        raise InputError(f"{last}the last layer, and no other, must be Detect, or Read in a reader")
    return ModelConfig(
        source=source,
        rows=rows,
        classes=math.ceil(given.nc),
        depth_multiple=given.depth_multiple,
        width_multiple=given.width_multiple,
        channel_multiple=math.ceil(given.channel_multiple),
        activation=given.activation or "SiLU",
        activations={str(path): str(name) for path, name in _mapping(given.activations).items()},
        anchors=np.zeros((0, 0, 2))
        if rows[-1].module == "Read"
        else _parse_anchors(given.anchors, len(rows[-1].sources)),
    )


def _mapping(given: Any) -> dict[Any, Any]:
    if not isinstance(given, dict | None):
        raise InputError("'activations' must give an activation for each module's path; did you mean 'activation'?")
    return given or {}


def _parse_row(number: int, line: Any) -> Row:
    if not (isinstance(line, list) and len(line) == 4 and isinstance(line[2], str) and isinstance(line[3], list)):
        raise InputError(f"layer {number}: expected [from, repeats, module, args], not {line!r}")
    given, repeats, module, args = line
    with error_context(f"layer {number} ({module})"):
        if not isinstance(repeats, int) or repeats < 1:
            raise InputError(f"repeats must be a whole number from 1 up, not {repeats!r}")
        sources = given if isinstance(given, list) else [given]
        if not sources or not all(isinstance(s, int) and -number - 1 <= s < number for s in sources):
            raise InputError(f"'from' must name earlier layers, not {given!r}")
    args = [_WORDS.get(arg.lower(), arg) if isinstance(arg, str) else arg for arg in args]
    return Row([s if s >= 0 else number + s for s in sources], repeats, module, args)


def _parse_anchors(given: Any, levels: int) -> Array:
    if isinstance(given, int) and 0 < given <= MAX_ANCHORS_PER_LEVEL:
        # A bare count asks for fitted anchors; until then, squares that double with each level stand in.
        lengths = 16 * 2 ** (np.arange(levels * given) / given)
        return np.repeat(lengths.round().reshape(levels, given, 1), 2, axis=2).astype(np.float32)
    try:
        rows = np.array(given, np.float32)
        anchors = rows.reshape(levels, -1, 2)
    except (TypeError, ValueError):
        rows = anchors = np.zeros((0, 0, 2), np.float32)
    usable = rows.ndim > 1 and len(rows) == levels and 0 < anchors.shape[1] <= MAX_ANCHORS_PER_LEVEL
    if not (usable and np.isfinite(anchors).all() and (anchors > 0).all()):
        raise InputError(f"'anchors' needs {levels} equal rows of positive w, h pairs: one for each input of Detect")
    return anchors
