"""The options of `prune`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta
from tyro.conf import arg

from .options import DEFAULT_WEIGHTS, Epochs, File, LearningOptions


@dataclass(frozen=True, kw_only=True)
class PruneOptions(LearningOptions):
    """Remove channels from a sparsely trained model, and fine-tune what is left."""

    weights: File = DEFAULT_WEIGHTS
    network: Literal["detector", "reader"] = "detector"
    """Which of the weights' networks to prune."""
    ratio: Annotated[float, Meta(ge=0, le=0.99)] = 0.45
    """The share of weights to remove."""
    percent: Annotated[
        Annotated[float, Meta(ge=0, le=0.99)] | None, arg(aliases=["--global-percent"], metavar="SHARE")
    ] = None
    """In place of --ratio: the share of channels to remove, from 0 to 1, as the pruning forks count."""
    speedup: Annotated[float, Meta(ge=1, le=100)] | None = None
    """In place of --ratio: prune until the network measures this many times as fast on this machine."""
    method: Literal["threshold", "search"] = "threshold"
    """One threshold on all batch-norm scales, or the best of several random rates for each layer."""
    round_to: Annotated[int, Meta(ge=1, le=256)] = 8
    """Keep widths multiples of this."""
    candidates: Annotated[int, Meta(ge=1, le=10_000)] = 20
    """How many sets of rates the search tries."""
    epochs: Epochs | None = None
    """Of fine-tuning, 0 for none; by default 30, or as many as fit in --time."""
