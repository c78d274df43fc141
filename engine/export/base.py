"""What every format offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from ...models.model import Model
from ...utils.boxes import Array
from ...utils.defaults import OPSET
from ..runtimes.base import Description, InputShape, Runtime
from ..runtimes.pytorch import description_of
from ..runtimes.to_onnx import network_graph
from .check import TOLERANCE


@dataclass(frozen=True)
class ExportJob:
    model: Model
    shape: InputShape | None = None
    """The detector's one input shape. A reader's sizes are always free, since strings differ in length."""
    opset: int = OPSET
    half: bool = False
    simplify: bool = False

    @property
    def descriptions(self) -> list[Description]:
        """The detector's, and then its reader's, as in every list of an export."""
        reader = self.model.reader
        return [description_of(self.model.detector, bool(reader)), *([description_of(reader)] if reader else [])]

    @cached_property
    def graphs(self) -> list[Any]:
        """In ONNX, with free sizes."""
        pairs = zip(self.model.networks.values(), self.descriptions, strict=True)
        return [network_graph(network, self.opset, description.has_reader) for network, description in pairs]


class Export(ABC):
    """A model in one format. It is held in memory, so that it can be checked before anything is written."""

    packages: ClassVar[tuple[str, ...]] = ()
    """Those that it needs and that may be missing."""
    tolerance = TOLERANCE

    def __init__(self, job: ExportJob) -> None:
        self.job = job

    @abstractmethod
    def runtime(self) -> Runtime:
        """As `detect` would run it."""

    def fixed_runtime(self) -> Runtime | None:
        """The detector as other programs would run it, if that differs."""
        return None

    @abstractmethod
    def write(self, stem: Path) -> Path:
        """Returns what to give to `--weights`."""


class QuantisableExport(Export):
    @abstractmethod
    def quantise(self, images: Sequence[Sequence[Array]]) -> None:
        """To 8 bits, calibrated on each network's images."""


def with_its_reader(runtimes: Sequence[Runtime]) -> Runtime:
    detector, *readers = runtimes
    detector.reader = next(iter(readers), None)
    return detector
