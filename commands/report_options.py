"""The options of `report`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, arg

from .options import File, Paths, ReportingOptions


@dataclass(frozen=True, kw_only=True)
class ReportOptions(ReportingOptions):
    """Rebuild a run's report, with towers or a review, and without running the model again."""

    run: Positional[File]
    """The folder that detect wrote. The report is rebuilt there, unless --project or --name is given."""
    merge: Paths = ()
    """Further runs, such as other days'. They are merged with it into a new run."""
    review: Paths = ()
    """Files saved from the report's page, or a reviewed run of the same photos. The run keeps their decisions."""
    since: File = ""
    """An earlier flight's run: says what is new, still open, repaired or not seen again."""
    to_dataset: Annotated[str | Path | bool, arg(constructor=str, metavar="FOLDER", help_behavior_hint="")] = ""
    """Write the reviewed photos as a training set. With no value, to dataset/ in the run."""
    source: File = ""
    """For --to-dataset: where the photos are now, if they have moved."""
