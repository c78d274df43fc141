"""The options of `render`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from .options import ImageSize, Paths, RunOptions, Seed


@dataclass(frozen=True, kw_only=True)
class RenderOptions(RunOptions):
    """Render a labelled data set of insulator strings."""

    count: Annotated[int, Meta(ge=1, le=1_000_000)] = 200
    """Scenes in all; a fifth of them are for validation."""
    style: Literal["varied", "plain", "tower"] = "varied"
    """Varied scenes are for training; plain ones are easy; towers are whole drone photos, for testing."""
    imgsz: ImageSize = None
    """A scene's width: by default 640, or 4000 for a tower."""
    backgrounds: Paths = ()
    """Data sets or folders of photos to draw the scenes on. Whatever is labelled in them is left out."""
    seed: Seed = 0
