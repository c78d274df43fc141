"""The options of `demo`."""

from dataclasses import dataclass

from .options import Duration, RunOptions


@dataclass(frozen=True, kw_only=True)
class DemoOptions(RunOptions):
    """Run the whole chain on rendered scenes, from anchors to marked-up images."""

    time: Duration = "5m"
    """The most that its three training stages may take together."""
