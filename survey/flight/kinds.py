"""What a file in a flight is, going by its name."""

import re
from enum import Enum, auto
from pathlib import Path

from ...utils.metadata import THERMAL_SIZES, Metadata
from ...utils.photos import PHOTO_SUFFIXES

PROXY_SUFFIXES = frozenset({".lrf", ".lrv"})
VIDEO_SUFFIXES = PROXY_SUFFIXES | {
    *(".264", ".265", ".3gp", ".asf", ".avi", ".dv", ".flv", ".gif", ".h264", ".h265", ".hevc", ".m2ts", ".m2v"),
    *(".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".vob", ".webm", ".wmv"),
}
UNSUPPORTED_SUFFIXES = {
    *(".360", ".3fr", ".arw", ".braw", ".cr2", ".cr3", ".crw", ".dng", ".exr", ".gpr", ".iiq", ".insp", ".insv"),
    *(".jxl", ".nef", ".nrw", ".orf", ".pef", ".r3d", ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srw", ".x3f"),
}
_MEDIA_SUFFIXES = PHOTO_SUFFIXES | VIDEO_SUFFIXES | UNSUPPORTED_SUFFIXES
_THERMAL_NAME = re.compile(
    r"^DJI_\d+(_\d+)?_T(_|$)|^(IRX?|FLIR)_?\d+(_R)?$|[_-]IR([_-]|$)|(?<![A-Z])(THRM|THERMAL|LWIR)([_-]?\d|$)|^IRX_",
    re.IGNORECASE,
)


class Kind(Enum):
    PHOTO = auto()
    VIDEO = auto()
    LIVE = auto()
    THERMAL = auto()
    TWIN = auto()
    """A raw file beside its JPEG, or a proxy beside its video."""
    UNSUPPORTED = auto()
    FOLDER = auto()
    """One that couldn't be opened."""


def is_media(path: Path) -> bool:
    return path.suffix.lower() in _MEDIA_SUFFIXES and not path.name.startswith(".")


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def kind_of(name: Path, twin_suffixes: set[str]) -> Kind:
    """`twin_suffixes` are those of the files beside it with the same stem."""
    suffix = name.suffix.lower()
    if not is_media(name):
        return Kind.FOLDER
    if _THERMAL_NAME.search(name.stem):
        return Kind.THERMAL
    if suffix in UNSUPPORTED_SUFFIXES:
        return Kind.TWIN if twin_suffixes & PHOTO_SUFFIXES else Kind.UNSUPPORTED
    if suffix in PROXY_SUFFIXES and twin_suffixes & VIDEO_SUFFIXES - PROXY_SUFFIXES:
        return Kind.TWIN
    return Kind.VIDEO if is_video(name) else Kind.PHOTO


def is_thermal(name: Path, metadata: Metadata) -> bool:
    """A bare `_T` may as well mean a top view, so it needs a thermal sensor's size too."""
    return metadata.is_thermal or (name.stem.upper().endswith("_T") and metadata.size in THERMAL_SIZES)
