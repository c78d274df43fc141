"""The options of `prune`."""

from dataclasses import dataclass
from typing import Literal

from .options import DEFAULT_WEIGHTS, File, LearningOptions


@dataclass(frozen=True, kw_only=True)
class PruneOptions(LearningOptions):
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
