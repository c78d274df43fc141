"""The options of `ablate`."""

from dataclasses import dataclass

from tyro.conf import Positional

from .options import BatchSize, Changes, DataOptions, File, Paths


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
