"""The options of `export`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta
from tyro.conf import arg

from ..utils.defaults import OPSET
from ..utils.errors import InputError
from ..utils.validation import parse_value
from .options import DEFAULT_WEIGHTS, BatchSize, DataOptions, File, Paths, Pixels

Sides = Annotated[
    Sequence[int] | int | None,
    arg(constructor=list[int] | None, aliases=["--img", "--img-size"], metavar="PIXELS | H W"),
]


@dataclass(frozen=True, kw_only=True)
class ExportOptions(DataOptions):
    """Write weights as ONNX, OpenVINO, NCNN or TorchScript models."""

    weights: File = DEFAULT_WEIGHTS
    reader: File = ""
    """Take the disc reader from these weights, as in: --reader insulators"""
    include: Annotated[Sequence[str] | str, arg(constructor=list[str], metavar="FORMAT [FORMAT ...]")] = ("onnx",)
    """onnx, openvino, ncnn, torchscript or safetensors."""
    imgsz: Sides = None  # type: ignore[assignment]
    """A photo's long side, by default the one trained at. A height and a width fix the input's size."""
    batch_size: BatchSize = None
    """Fix the input's batch size, and its height and width."""
    simplify: bool = False
    """Fold the graph's constants. It fixes the input's size too, unless --dynamic is given."""
    dynamic: bool = False
    """Leave the batch size, height and width free, whatever the other options say."""
    int8: bool = False
    """Quantise to 8 bits, and print the mAP that this loses."""
    data: Paths = ()
    """For --int8: its training photos calibrate, and its validation photos score."""
    half: bool = False
    """Store OpenVINO's, NCNN's and safetensors' weights in 16 bits."""
    opset: Annotated[int, Meta(ge=12, le=20)] = OPSET
    """12, which old importers ask for, fixes the input's size too, unless --dynamic is given."""
    device: str = ""
    """Accepted as in YOLOv5. An export is made on the CPU, and is the same for every device."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.sides) > 2:
            raise InputError("--imgsz takes one number, or a height and a width")

    @property
    def sides(self) -> list[int]:
        given = [] if self.imgsz is None else self.imgsz if isinstance(self.imgsz, list | tuple) else [self.imgsz]
        return [parse_value("--imgsz", side, Pixels) for side in given]

    @property
    def has_fixed_size(self) -> bool:
        return not self.dynamic and bool(len(self.sides) == 2 or self.batch_size or self.simplify or self.opset == 12)
