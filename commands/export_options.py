"""The options of `export`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta
from tyro.conf import arg

from ..utils.defaults import OPSET
from .options import DEFAULT_WEIGHTS, DataOptions, File, Paths


@dataclass(frozen=True, kw_only=True)
class ExportOptions(DataOptions):
    """Write weights as ONNX or OpenVINO models, which run without torch."""

    weights: File = DEFAULT_WEIGHTS
    reader: File = ""
    """Take the disc reader from these weights, as in: --reader insulators"""
    include: Annotated[Sequence[str] | str, arg(constructor=list[str], metavar="FORMAT [FORMAT ...]")] = ("onnx",)
    """onnx, openvino or safetensors."""
    int8: bool = False
    """Quantise to 8 bits, and print the mAP that this loses."""
    data: Paths = ()
    """For --int8: its training photos calibrate, and its validation photos score."""
    half: bool = False
    """Store OpenVINO's and safetensors' weights in 16 bits."""
    opset: Annotated[int, Meta(ge=13, le=20)] = OPSET
