"""The options of `detect`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta
from tyro.conf import arg

from ..utils.defaults import CONFIDENCE
from .options import Confidence, ImageSize, Paths, PredictionOptions, ReportingOptions, Resume


@dataclass(frozen=True, kw_only=True)
class DetectOptions(ReportingOptions, PredictionOptions):
    """Find damaged insulators in a flight's photos and videos, and write a report."""

    source: Paths = ()
    """Photos, videos, folders (with their subfolders), globs or lists; or a webcam's number or a stream's address."""
    resume: Resume = ""
    """Go on with this run, under its own options. With no value, the latest."""
    vid_stride: Annotated[int, Meta(ge=1, le=1_000_000)] | None = None
    """Read every this many frames of a video; by default three frames a second."""
    imgsz: ImageSize = None
    """A photo's long side; by default the size that the weights were trained at."""
    conf_thres: Confidence = CONFIDENCE
    classes: Annotated[Sequence[str | int], arg(constructor=list[str], metavar="CLASS [CLASS ...]")] = ()
    """Keep only these, by name or number."""
    agnostic_nms: bool = False
    """Let detections of different classes suppress each other."""
    save_txt: bool = False
    """Write YOLO labels to labels/."""
    save_conf: bool = False
    """Add each detection's confidence to those labels."""
    save_crop: bool = False
    """Write each detection's crop to crops/CLASS/."""
    save_csv: bool = False
    """Write all detections to predictions.csv."""
    visualize: bool = False
    """Draw each layer's feature maps, and a Grad-CAM heat map for each class, in visualize/."""
    cam_layers: Annotated[Sequence[int], arg(constructor=list[int], metavar="N [N ...]")] = ()
    """Take Grad-CAM at these layers; by default those that Detect reads."""
    nosave: bool = False
    """Write no marked-up images."""
    noreport: bool = False
    """Write no report.html, none of its images, and no work order."""
    line_thickness: Annotated[int, Meta(ge=1, le=100)] | None = None
    """By default it grows with the photo."""
    hide_labels: bool = False
    hide_conf: bool = False
