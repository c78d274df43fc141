"""The options of `ablate`."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta
from tyro.conf import Positional

from .options import BatchSize, Changes, DataOptions, Epochs, File, Paths


@dataclass(frozen=True, kw_only=True)
class AblateOptions(DataOptions):
    """Train a table of variants over several seeds, skipping the runs that are finished."""

    study: Positional[File]
    """A study's YAML, or a shipped study's name. The options below take the place of its own."""
    data: Paths = ()
    field: File = ""
    """Labelled photos of other lines, on which to measure position AP."""
    seeds: Annotated[int, Meta(ge=1, le=100)] | None = None
    """How many runs of each row."""
    width: Annotated[float, Meta(ge=0, le=16)] | None = None
    """Every model's width_multiple; 0 leaves each its own."""
    epochs: Epochs | None = None
    batch_size: BatchSize = None
    set: Changes = ()
    """Change single keys of every row's recipe."""
    jobs: Annotated[int, Meta(ge=1, le=256)] = 1
    """Runs side by side. Small models go fastest with one a core."""
    noplots: bool = False
    device: str = ""
    """cpu, mps or a GPU's number; by default the first GPU if there is one."""
