"""Options that verbs share. The command line and the Python API are made from options, which import nothing heavy."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta
from tyro.conf import arg

from ..utils.defaults import MAX_DETECTIONS, NMS_IOU
from ..utils.errors import InputError
from ..utils.validation import Share, has_limits, parse_value

DEFAULT_SPARSITY = 0.0005
DEFAULT_WEIGHTS = "insulators"
IN_THE_RUN = "RUN/dataset"
LATEST_RUN = "latest"
MAX_IMGSZ = 8192

Split = Literal["unseen", "random", "paper-b"]
Paths = Annotated[Sequence[str | Path] | str | Path, arg(constructor=list[str], metavar="PATH [PATH ...]")]
File = Annotated[str | Path, arg(metavar="PATH")]
Pixels = Annotated[int, Meta(ge=32, le=MAX_IMGSZ)]
ImageSize = Annotated[Pixels | None, arg(aliases=["--img", "--img-size"], metavar="PIXELS")]
BatchSize = Annotated[Annotated[int, Meta(ge=1, le=4096)] | None, arg(aliases=["--batch"], metavar="N")]
TrainingBatchSize = Annotated[Annotated[int, Meta(ge=-1, le=4096)] | None, arg(aliases=["--batch"], metavar="N")]
Confidence = Annotated[Share, arg(aliases=["--conf"])]
Overlap = Annotated[Share, arg(aliases=["--iou"])]
Epochs = Annotated[int, Meta(ge=0, le=1_000_000)]
Seed = Annotated[int, Meta(ge=0, le=2**32 - 1)]
Resume = Annotated[str | Path | bool, arg(constructor=str, metavar="RUN", help_behavior_hint="")]
Changes = Annotated[Sequence[str] | str, arg(constructor=list[str], metavar="KEY=VALUE [KEY=VALUE ...]")]
Duration = Annotated[str | float, arg(metavar="DURATION")]

_UNIT_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "": 3600}


def as_list(paths: Sequence[str | Path] | str | Path) -> list[str]:
    return [str(paths)] if isinstance(paths, str | Path) else [str(path) for path in paths]


def as_seconds(duration: str | float) -> float | None:
    if duration == "":
        return None
    parts = re.fullmatch(r"(\d*\.?\d+(?:e-?\d+)?) ?(s|m|min|h|)", str(duration).strip().lower())
    if not parts or not float(parts[1]):
        raise InputError(f"--time must be hours, or a duration such as 90s, 20m or 1.5h, not '{duration}'")
    return float(parts[1]) * _UNIT_SECONDS[parts[2]]


@dataclass(frozen=True, kw_only=True)
class Options:
    def __post_init__(self) -> None:
        for field in fields(self):
            if has_limits(field.type):
                value = parse_value(f"--{field.name.replace('_', '-')}", getattr(self, field.name), field.type)
                object.__setattr__(self, field.name, value)


@dataclass(frozen=True, kw_only=True)
class RunOptions(Options):
    project: File = ""
    """The folder for run folders; by default runs/VERB."""
    name: str = "exp"
    """The run folder's name. A number is added if it is taken."""
    exist_ok: bool = False
    """Write into the run folder even if it exists."""
    workers: Annotated[int, Meta(ge=0, le=256)] = min(8, os.cpu_count() or 1)
    """Threads that read and write photos."""


@dataclass(frozen=True, kw_only=True)
class DataOptions(RunOptions):
    data: Paths = ("data/cplid.yaml",)
    """YOLOv5 data YAMLs, or folders in YOLO, VOC, COCO, CVAT, LabelMe or CPLID form. Classes match by name."""
    split: Split | None = None
    """CPLID's split; by default the one that the weights were trained on, or else unseen."""
    imgsz: ImageSize = None
    """A photo's long side; by default the size that the weights were trained at, or else 640."""


@dataclass(frozen=True, kw_only=True)
class LearningOptions(DataOptions):
    hyp: File = ""
    """A recipe that changes data/hyps/default.yaml, such as paper-a, paper-b or a YOLOv5 hyp file."""
    set: Changes = ()
    """Change single keys of the recipe, as in: --set rendered=0.3 lr0=0.002"""
    teacher: File = ""
    """Also learn to match these weights' outputs."""
    time: Duration = ""
    """Fit the schedule into this long: hours, or 90s, 20m, 1.5h. With --epochs too, whichever ends first."""
    batch_size: TrainingBatchSize = None
    """By default the recipe's; -1 fits it to the GPU's memory."""
    accumulate: Annotated[int, Meta(ge=1, le=4096)] = 1
    """Run each batch in this many parts and add up their gradients, which takes less memory."""
    optimizer: str | None = None
    """SGD, Adam, AdamW or Muon; by default the recipe's."""
    iou_loss: str | None = None
    """iou, giou, diou, ciou or eiou; by default the recipe's."""
    cos_lr: bool = False
    """Lower the learning rate along a cosine, not a line."""
    val_period: Annotated[int, Meta(ge=1, le=1_000_000)] = 1
    """Validate every this many epochs."""
    noval: bool = False
    """Validate after the last epoch only."""
    noplots: bool = False
    single_cls: bool = False
    """Treat all classes as one."""
    cache: Literal["auto", "ram", "disk"] = "auto"
    """Hold the photos on the training device (ram), or stream them (disk); auto holds them if they fit."""
    device: str = ""
    """cpu, mps, a GPU's number, or several as in 0,1; by default the first GPU if there is one."""
    seed: Seed = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        as_seconds(self.time)
        if self.batch_size == 0:
            raise InputError("--batch-size must be a whole number from 1 to 4,096, or -1, not 0")


@dataclass(frozen=True, kw_only=True)
class PredictionOptions(RunOptions):
    weights: File = DEFAULT_WEIGHTS
    """A shipped model's name, the project's own weights, an export, or a YOLOv5 .pt."""
    runtime: Literal["auto", "pytorch", "openvino", "onnxruntime"] = "auto"
    """By default the fastest here: PyTorch on a GPU, and OpenVINO on a CPU."""
    zoom: Literal["auto", "on", "off"] = "auto"
    """Read each string again from the full-resolution photo; auto does so where it suits the weights."""
    iou_thres: Overlap = NMS_IOU
    """Of two detections that overlap more than this, the less confident is dropped."""
    max_det: Annotated[int, Meta(ge=1, le=100_000)] = MAX_DETECTIONS
    """The most detections on one photo."""
    batch_size: BatchSize = None
    """By default what suits the device."""
    augment: bool = False
    """Run the detector at three scales, one of them mirrored, and merge what it finds."""
    half: bool = False
    """Run in 16 bits where the processor has them."""
    device: str = ""
    """cpu, mps or a GPU's number; by default the first GPU if there is one."""


@dataclass(frozen=True, kw_only=True)
class ReportingOptions(RunOptions):
    towers: File = ""
    """The utility's towers, as CSV, XLSX or a GIS file. Without it, photos are grouped into sites by position."""
    tower_id: Annotated[str, arg(metavar="COLUMN")] = ""
    """The tower list's column of ids, where its headings leave a doubt."""
    tower_crs: Annotated[str, arg(metavar="CRS")] = ""
    """The tower list's coordinate system, such as EPSG:32639; by default the one that it states, or else WGS 84."""
    tower_distance: Annotated[float, Meta(ge=1, le=10_000)] | None = None
    """The farthest that a camera may be from its tower, in metres; by default 100."""
    severities: File = ""
    """A YAML table of the percentage of a chain's discs that must be missing for each severity."""
    language: Literal["", "en", "zh"] = ""
    """Of the page and the work order; by default English."""
    client: Annotated[str, arg(metavar="NAME")] = ""
    """For the work order's cover."""
    inspector: Annotated[str, arg(metavar="NAME")] = ""
    """For the work order's cover."""
