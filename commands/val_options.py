"""The options of `val`."""

from dataclasses import dataclass
from typing import Literal

from ..utils.defaults import SCORING_CONFIDENCE
from .options import Confidence, DataOptions, PredictionOptions


@dataclass(frozen=True, kw_only=True)
class ValOptions(DataOptions, PredictionOptions):
    """Score weights on labelled photos."""

    task: Literal["val", "train", "test", "all", "speed"] = "val"
    """The part of the data to score; all suits a folder that the weights were not trained on. speed
    is val as detect.py would run it: one photo at a time, at confidence 0.25, with no plots."""
    conf_thres: Confidence = SCORING_CONFIDENCE
    single_cls: bool = False
    """Treat all classes as one."""
    save_json: bool = False
    """Write the detections and the labels in COCO's form."""
    noplots: bool = False
