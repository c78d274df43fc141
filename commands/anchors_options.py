"""The options of `anchors`."""

from dataclasses import dataclass
from typing import Literal

from .options import DataOptions, File, Seed


@dataclass(frozen=True, kw_only=True)
class AnchorsOptions(DataOptions):
    """Fit anchors to a data set's training labels with K-means++."""

    metric: Literal["euclidean", "iou"] = "euclidean"
    """The distance: paper A's, or paper B's 1 - IoU."""
    cfg: File = ""
    """Also write this model YAML with the fitted anchors."""
    seed: Seed = 0
