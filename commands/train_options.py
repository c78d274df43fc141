"""The options of `train`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta
from tyro.conf import arg

from .options import Epochs, File, LearningOptions, Resume

EVOLVE_FILE = Path("evolve.json")


@dataclass(frozen=True, kw_only=True)
class TrainOptions(LearningOptions):
    """Train a detector or its disc reader, from scratch or from weights."""

    cfg: File = ""
    """A model YAML; by default the model in --weights, or else yolov5s-ke."""
    weights: File = ""
    """Start from these: the project's own, pruned or not, or a YOLOv5 .pt."""
    network: Literal["auto", "detector", "reader"] = "auto"
    """Which of the weights' networks to train; auto trains the reader too where the data labels what it reads."""
    backbone: File = ""
    """Start a new model's ResNet stages from these: a file, or a Hugging Face name, which is downloaded."""
    drop_classes: bool = False
    """Forget the weights' classes that the data lacks."""
    epochs: Epochs | None = None
    """By default the recipe's, or as many as fit in --time."""
    sparsity: Annotated[float, Meta(ge=0, le=10)] = 0.0
    """The weight of the L1 term on batch-norm scales, before pruning. With no value, 0.0005. Also --sr."""
    noautoanchor: bool = False
    """Keep the model's anchors."""
    resume: Resume = ""
    """Go on with this run, under its own options. With no value, the latest."""
    evolve: Annotated[int, Meta(ge=0, le=10_000)] = 0
    """Train this many times, in search of a better recipe. With no value, 300."""
    patience: Epochs = 100
    """Stop after this many epochs without a gain; 0 never stops early."""
    freeze: Annotated[Sequence[int] | int, arg(constructor=list[int], metavar="N [N ...]")] = ()
    """One number freezes that many layers from the start; several name the layers."""
    save_period: int = 0
    """Also keep the weights of every this many epochs."""
