"""What every runtime offers, and the description that an exported model carries."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...data.migrations import migrate_model
from ...models.card import Card
from ...utils.boxes import Array
from ...utils.errors import InputError

EXPORT_VERSION = 2
DESCRIPTION_KEY = "yolov5_ke"
READER_KEY = "yolov5_ke_reader"
"""The metadata entry in which a detector's ONNX carries its reader's, in base 64."""
READER_FOLDER = "reader"
"""Where an export that is a folder has its reader."""
INPUT_NAME, OUTPUT_NAME = "images", "output0"

InputShape = tuple[int, int, int]
"""Batch size, height and width."""


@dataclass(frozen=True)
class Description:
    card: Card
    imgsz: int
    stride: int
    history: dict[str, Any]
    has_reader: bool = False

    def as_json(self) -> str:
        facts = {"names": self.card.names, "imgsz": self.imgsz, "stride": self.stride, "history": self.history}
        return json.dumps(
            {"format_version": EXPORT_VERSION, **facts, "card": self.card.as_dict(), "has_reader": self.has_reader}
        )

    @classmethod
    def from_json(cls, text: str | None) -> "Description":
        try:
            given = json.loads(text or "")
            if given["format_version"] > EXPORT_VERSION:
                raise InputError("it was exported by a later release; upgrade YOLOv5-KE")
            given = migrate_model(given)
            return cls(
                Card.from_dict(given["card"]),
                int(given["imgsz"]),
                int(given["stride"]),
                dict(given["history"]),
                bool(given.get("has_reader")),
            )
        except (ValueError, KeyError, TypeError):
            raise InputError("it was not made by export.py, so it doesn't name its classes and its size") from None


def as_input(images: Array) -> Array:
    """What an exported model takes: B×3×H×W RGB in 0..1."""
    return np.multiply(images.transpose(0, 3, 1, 2), 1 / 255, dtype=np.float32, order="C")


def missing_reader() -> InputError:
    return InputError(f"its disc reader is missing: copy the whole export, with its '{READER_FOLDER}' folder")


class Runtime(ABC):
    title: str
    reader: "Runtime | None" = None
    """Of a detector whose weights have one."""
    batch_size = 1
    """How many images it likes to be given at once."""
    streams = 1
    """How many threads should call it side by side."""
    fixed_shape: InputShape | None = None
    """The only input that it takes. Such a runtime is for checking an export; pipelines need free sizes."""

    def __init__(self, description: Description) -> None:
        self.card, self.imgsz = description.card, description.imgsz
        self.stride, self.history = description.stride, description.history

    def _warm_up(self) -> None:
        """A binding sets itself up in its first call. OpenVINO's deadlocks if two threads make that call together."""
        self(np.zeros((*(self.fixed_shape or (1, 2 * self.stride, 2 * self.stride)), 3), np.uint8))

    @abstractmethod
    def __call__(self, images: Array) -> Array:
        """B×H×W×3 RGB uint8 in; B × candidates × (cx, cy, w, h, objectness, class probabilities) out.

        A reader gives B × channels × rows × columns.
        """
