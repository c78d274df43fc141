"""Each verb's options. The command line and the Python API are both made from these, so they import nothing heavy."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, Literal

from tyro.conf import Positional, arg

from ..utils.errors import InputError

SCORING_CONFIDENCE = 0.001
DEFAULT_SPARSITY = 0.0005
DEFAULT_WEIGHTS = "insulators"
IN_THE_RUN = "RUN/dataset"
LATEST_RUN = "latest"
MAX_IMGSZ = 8192

Split = Literal["unseen", "random", "paper-b"]
Paths = Annotated[Sequence[str | Path] | str | Path, arg(constructor=list[str], metavar="PATH [PATH ...]")]
File = Annotated[str | Path, arg(metavar="PATH")]
ImageSize = Annotated[int | None, arg(aliases=["--img", "--img-size"], metavar="PIXELS")]
BatchSize = Annotated[int | None, arg(aliases=["--batch"], metavar="N")]
Confidence = Annotated[float, arg(aliases=["--conf"])]
Overlap = Annotated[float, arg(aliases=["--iou"])]
Resume = Annotated[str | Path | bool, arg(constructor=str, metavar="RUN", help_behavior_hint="")]
Changes = Annotated[Sequence[str] | str, arg(constructor=list[str], metavar="KEY=VALUE [KEY=VALUE ...]")]
Duration = Annotated[str | float, arg(metavar="DURATION")]

_RANGES = {
    "imgsz": (32, MAX_IMGSZ),
    "batch_size": (1, 4096),
    "accumulate": (1, 4096),
    "epochs": (0, 1_000_000),
    "conf_thres": (0, 1),
    "iou_thres": (0, 1),
    "max_det": (1, 100_000),
    "ratio": (0, 0.99),
    "vid_stride": (1, 1_000_000),
    "tower_distance": (1, 10_000),
    "speedup": (1, 100),
    "opset": (13, 20),
    "round_to": (1, 256),
    "candidates": (1, 10_000),
    "sparsity": (0, 10),
    "patience": (0, 1_000_000),
    "val_period": (1, 1_000_000),
    "workers": (0, 256),
    "seed": (0, 2**32 - 1),
    "line_thickness": (1, 100),
    "seeds": (1, 100),
    "width": (0, 16),
    "jobs": (1, 256),
    "count": (1, 1_000_000),
}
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
            value: Any = getattr(self, field.name)
            flag = f"--{field.name.replace('_', '-')}"
            low, high = _RANGES.get(field.name, (None, None))
            if low is not None and value is not None and not low <= value <= high:
                raise InputError(f"{flag} must be from {low} to {high}, not {value}")
            if (choices := _choices(field.type)) and value not in choices:
                raise InputError(f"{flag} can't be {value!r}; choose from {', '.join(filter(None, choices))}")


def _choices(kind: Any) -> tuple[Any, ...]:
    if getattr(kind, "__origin__", None) is Literal:
        return tuple(kind.__args__)
    return (*_choices(Split), None) if kind == Split | None else ()


@dataclass(frozen=True, kw_only=True)
class RunOptions(Options):
    project: File = ""
    """The folder for run folders; by default runs/VERB."""
    name: str = "exp"
    """The run folder's name. A number is added if it is taken."""
    exist_ok: bool = False
    """Write into the run folder even if it exists."""
    workers: int = min(8, os.cpu_count() or 1)
    """Threads that read and write photos."""


@dataclass(frozen=True, kw_only=True)
class DataOptions(RunOptions):
    data: Paths = ("data/cplid.yaml",)
    """YOLOv5 data YAMLs, or folders in YOLO, VOC, COCO or CPLID form. Classes are matched by name."""
    split: Split | None = None
    """CPLID's split; by default the one that the weights were trained on, or else unseen."""
    imgsz: ImageSize = None
    """A photo's long side; by default the size that the weights were trained at, or else 640."""


@dataclass(frozen=True, kw_only=True)
class AnchorsOptions(DataOptions):
    """Fit anchors to a data set's training labels with K-means++."""

    metric: Literal["euclidean", "iou"] = "euclidean"
    """The distance: paper A's, or paper B's 1 - IoU."""
    cfg: File = ""
    """Also write this model YAML with the fitted anchors."""
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class _LearningOptions(DataOptions):
    hyp: File = ""
    """A recipe that changes data/hyps/default.yaml, such as paper-a, paper-b or a YOLOv5 hyp file."""
    set: Changes = ()
    """Change single keys of the recipe, as in: --set rendered=0.3 lr0=0.002"""
    teacher: File = ""
    """Also learn to match these weights' outputs."""
    time: Duration = ""
    """Fit the schedule into this long: hours, or 90s, 20m, 1.5h. With --epochs too, whichever ends first."""
    batch_size: BatchSize = None
    """By default the recipe's."""
    accumulate: int = 1
    """Run each batch in this many parts and add up their gradients, which takes less memory."""
    optimizer: str | None = None
    """SGD, Adam, AdamW or Muon; by default the recipe's."""
    iou_loss: str | None = None
    """iou, giou, diou, ciou or eiou; by default the recipe's."""
    cos_lr: bool = False
    """Lower the learning rate along a cosine, not a line."""
    val_period: int = 1
    """Validate every this many epochs."""
    noval: bool = False
    """Validate after the last epoch only."""
    noplots: bool = False
    single_cls: bool = False
    """Treat all classes as one."""
    cache: Literal["auto", "ram", "disk"] = "auto"
    """Hold the photos on the training device (ram), or stream them (disk); auto holds them if they fit."""
    device: str = ""
    """cpu, mps or a GPU's number; by default the first GPU if there is one."""
    seed: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        as_seconds(self.time)


@dataclass(frozen=True, kw_only=True)
class TrainOptions(_LearningOptions):
    """Train a detector, from scratch or from weights."""

    cfg: File = ""
    """A model YAML; by default the model in --weights, or else yolov5s-ke."""
    weights: File = ""
    """Start from these: the project's own, pruned or not, or a YOLOv5 .pt."""
    epochs: int | None = None
    """By default the recipe's, or as many as fit in --time."""
    sparsity: float = 0.0
    """The weight of the L1 term on batch-norm scales, before pruning. With no value, 0.0005."""
    noautoanchor: bool = False
    """Keep the model's anchors."""
    resume: Resume = ""
    """Go on with this run, under its own options. With no value, the latest."""
    patience: int = 100
    """Stop after this many epochs without a gain; 0 never stops early."""
    freeze: Annotated[Sequence[int] | int, arg(constructor=list[int], metavar="N [N ...]")] = ()
    """One number freezes that many layers from the start; several name the layers."""
    save_period: int = 0
    """Also keep the weights of every this many epochs."""


@dataclass(frozen=True, kw_only=True)
class PruneOptions(_LearningOptions):
    """Remove channels from a sparsely trained model, and fine-tune what is left."""

    weights: File = DEFAULT_WEIGHTS
    ratio: float = 0.45
    """The share of weights to remove."""
    speedup: float | None = None
    """In place of --ratio: prune until the network measures this many times as fast on this machine."""
    method: Literal["threshold", "search"] = "threshold"
    """One threshold on all batch-norm scales, or the best of several random rates for each layer."""
    round_to: int = 8
    """Keep widths multiples of this."""
    candidates: int = 20
    """How many sets of rates the search tries."""
    epochs: int | None = None
    """Of fine-tuning, 0 for none; by default 30, or as many as fit in --time."""


@dataclass(frozen=True, kw_only=True)
class _PredictionOptions(RunOptions):
    weights: File = DEFAULT_WEIGHTS
    """A shipped model's name, the project's own weights, an export, or a YOLOv5 .pt."""
    runtime: Literal["auto", "pytorch", "openvino", "onnxruntime"] = "auto"
    """By default the fastest here: PyTorch on a GPU, and OpenVINO on a CPU."""
    zoom: Literal["auto", "on", "off"] = "auto"
    """Read each string again from the full-resolution photo; auto does so where it suits the weights."""
    iou_thres: Overlap = 0.45
    """Of two finds that overlap more than this, the less sure is dropped."""
    max_det: int = 300
    """The most finds on one photo."""
    batch_size: BatchSize = None
    """By default what suits the device."""
    half: bool = False
    """Run in 16 bits where the processor has them."""
    device: str = ""
    """cpu, mps or a GPU's number; by default the first GPU if there is one."""


@dataclass(frozen=True, kw_only=True)
class ValOptions(DataOptions, _PredictionOptions):
    """Score weights on labelled photos."""

    task: Literal["val", "train", "test", "all"] = "val"
    """The part of the data to score; all suits a folder that the weights were not trained on."""
    conf_thres: Confidence = SCORING_CONFIDENCE
    single_cls: bool = False
    """Treat all classes as one."""
    save_json: bool = False
    """Write the finds and the labels in COCO's form."""
    noplots: bool = False


@dataclass(frozen=True, kw_only=True)
class _PlaceOptions(RunOptions):
    towers: File = ""
    """The utility's towers, as CSV, GeoJSON or KML. Without it, photos are grouped into sites by position."""
    tower_distance: float | None = None
    """The farthest that a camera may be from its tower, in metres; by default 100."""


@dataclass(frozen=True, kw_only=True)
class DetectOptions(_PlaceOptions, _PredictionOptions):
    """Find damaged insulators in a flight's photos and videos, and write a report."""

    source: Paths = ()
    """Photos, videos, folders (with their subfolders), globs or lists; or a webcam's number or a stream's address."""
    resume: Resume = ""
    """Go on with this run, under its own options. With no value, the latest."""
    vid_stride: int | None = None
    """Read every this many frames of a video; by default three frames a second."""
    imgsz: ImageSize = None
    """A photo's long side; by default the size that the weights were trained at."""
    conf_thres: Confidence = 0.25
    classes: Annotated[Sequence[str | int], arg(constructor=list[str], metavar="CLASS [CLASS ...]")] = ()
    """Keep only these, by name or number."""
    agnostic_nms: bool = False
    """Let finds of different classes suppress each other."""
    save_txt: bool = False
    """Write YOLO labels to labels/."""
    save_conf: bool = False
    """Add each find's confidence to those labels."""
    save_crop: bool = False
    """Write each find's crop to crops/CLASS/."""
    save_csv: bool = False
    """Write all finds to predictions.csv."""
    nosave: bool = False
    """Write no marked-up pictures."""
    noreport: bool = False
    """Write no report.html and none of its pictures."""
    line_thickness: int | None = None
    """By default it grows with the photo."""
    hide_labels: bool = False
    hide_conf: bool = False


@dataclass(frozen=True, kw_only=True)
class ReportOptions(_PlaceOptions):
    """Rebuild a run's report, with towers or a review, and without running the model again."""

    run: Positional[File]
    """The folder that detect wrote. The report is rebuilt there, unless --project or --name is given."""
    review: Paths = ()
    """Files saved from the report's page. The run keeps them for later rebuilds."""
    to_dataset: Annotated[str | Path | bool, arg(constructor=str, metavar="FOLDER", help_behavior_hint="")] = ""
    """Write the reviewed photos as a training set. With no value, to dataset/ in the run."""
    source: File = ""
    """For --to-dataset: where the photos are now, if they have moved."""


@dataclass(frozen=True, kw_only=True)
class ExportOptions(DataOptions):
    """Write weights as ONNX or OpenVINO models, which run without torch."""

    weights: File = DEFAULT_WEIGHTS
    include: Annotated[Sequence[str] | str, arg(constructor=list[str], metavar="FORMAT [FORMAT ...]")] = ("onnx",)
    """onnx, openvino or safetensors."""
    int8: bool = False
    """Quantise to 8 bits, and print the mAP that this loses."""
    data: Paths = ()
    """For --int8: its training photos calibrate, and its validation photos score."""
    half: bool = False
    """Store OpenVINO's and safetensors' weights in 16 bits."""
    opset: int = 17


@dataclass(frozen=True, kw_only=True)
class AblateOptions(DataOptions):
    """Train a table of variants over several seeds, skipping the runs that are finished."""

    study: Positional[File]
    """A study's YAML, or a shipped study's name. The options below take the place of its own."""
    data: Paths = ()
    field: File = ""
    """Labelled photos of other lines, on which to measure position AP."""
    seeds: int | None = None
    """How many runs of each row."""
    width: float | None = None
    """Every model's width_multiple; 0 leaves each its own."""
    epochs: int | None = None
    batch_size: BatchSize = None
    set: Changes = ()
    """Change single keys of every row's recipe."""
    jobs: int = 1
    """Runs side by side. Small models go fastest with one a core."""
    noplots: bool = False
    device: str = ""
    """cpu, mps or a GPU's number; by default the first GPU if there is one."""


@dataclass(frozen=True, kw_only=True)
class RenderOptions(RunOptions):
    """Render a labelled data set of insulator strings."""

    count: int = 200
    """Scenes in all; a fifth of them are for validation."""
    style: Literal["varied", "plain", "tower"] = "varied"
    """Varied scenes are for training; plain ones are easy; towers are whole drone photos, for testing."""
    imgsz: ImageSize = None
    """A scene's width: by default 640, or 4000 for a tower."""
    backgrounds: Paths = ()
    """Data sets or folders of photos to draw the scenes on. Whatever is labelled in them is left out."""
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class SummaryOptions(Options):
    """Print a model's layers, parameters and FLOPs."""

    cfg: File = ""
    """A model YAML."""
    weights: File = ""
    """Weights, in place of a YAML."""
    imgsz: ImageSize = None
    """The side of the square picture that FLOPs are counted for."""


@dataclass(frozen=True, kw_only=True)
class DemoOptions(RunOptions):
    """Run the whole chain on rendered scenes, from anchors to marked-up pictures."""

    time: Duration = "5m"
    """The most that its three training stages may take together."""
