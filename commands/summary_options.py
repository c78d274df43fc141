"""The options of `summary`."""

from dataclasses import dataclass

from .options import File, ImageSize, Options


@dataclass(frozen=True, kw_only=True)
class SummaryOptions(Options):
    """Print a model's layers, parameters and FLOPs."""

    cfg: File = ""
    """A model YAML."""
    weights: File = ""
    """Weights, in place of a YAML."""
    imgsz: ImageSize = None
    """The side of the square image that FLOPs are counted for."""
