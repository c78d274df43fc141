"""`--source`: from files, folders, globs, lists and addresses to sources with names that can't collide."""

import glob
import itertools
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from ...utils.console import log
from ...utils.errors import InputError
from ...utils.files import read_text, walk_files
from ...utils.photos import PHOTO_SUFFIXES, is_photo

VIDEO_SUFFIXES = frozenset({".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ts", ".webm", ".wmv"})
_UNSUPPORTED_MEDIA = frozenset({".arw", ".cr2", ".cr3", ".dng", ".gif", ".heic", ".heif", ".nef"})
_ADDRESS = re.compile(r"(?:rtsps?|rtmps?|https?|udp|tcp)://", re.IGNORECASE)


class Kind(Enum):
    PHOTO = auto()
    THERMAL = auto()
    VIDEO = auto()
    LIVE = auto()


@dataclass(frozen=True, slots=True)
class Source:
    kind: Kind
    path: Path
    name: Path
    """Its path below the source, which its marked-up copy also has below the run folder."""
    stem: str
    """What its label file and crops are named after: the whole file name where a.jpg lies beside a.png."""
    address: str = ""
    """A live source's. It may hold a password, so it is written nowhere."""


def live_source(given: Sequence[str]) -> Source | None:
    live = [each for each in given if _ADDRESS.match(each) or (each.isdecimal() and not Path(each).exists())]
    if not live:
        return None
    if len(given) > 1:
        raise InputError("a webcam or a stream must be the only --source")
    name = f"webcam{live[0]}" if live[0].isdecimal() else "stream"
    return Source(Kind.LIVE, Path(name), Path(name), name, live[0])


def list_files(sources: Sequence[str], results: Path) -> tuple[Path, list[str]]:
    """The folder that all start from, and their names below it. Earlier runs in `results` are passed over."""
    results = Path(os.path.abspath(results))
    roots, files = [], []
    for source in sources:
        root, found = _expand(source)
        roots.append(root)
        earlier = {path for path in found if results in path.parent.parents} if root in results.parents else set()
        if earlier:
            log.info(f"Passing over the results of earlier runs in {results}")
        files += [path for path in found if path not in earlier]
    media = list(dict.fromkeys(filter(_is_media, files)))
    kinds = ", ".join(sorted(PHOTO_SUFFIXES | VIDEO_SUFFIXES))
    if not media:
        raise InputError(f"no photos or videos in {', '.join(sources)}; these are read: {kinds}")
    if unread := [path for path in files if path.suffix.lower() in _UNSUPPORTED_MEDIA]:
        log.warning(f"{len(unread)} files such as {unread[0].name} are not inspected; these are read: {kinds}")
    try:
        base = Path(os.path.commonpath(roots))
    except ValueError:
        raise InputError("the sources are on different drives; run them one at a time") from None
    return base, [path.relative_to(base).as_posix() for path in media]


def as_sources(base: Path, files: Sequence[str]) -> list[Source]:
    names = [Path(file) for file in files]
    stems = Counter((name.parent, name.stem.casefold()) for name in names)
    # A video's frames are STEM_1, STEM_2 and so on, which a photo beside it may be called too.
    numbered = {
        (name.parent, re.sub(r"_\d+$", "", name.stem.casefold()))
        for name in names
        if "_" in name.stem and name.stem[-1].isdigit() and is_photo(name)
    }
    with_visible = {name.parent for name in names if not _has_thermal_name(name)}
    sources = []
    for name in names:
        is_video, key = not is_photo(name), (name.parent, name.stem.casefold())
        is_twin = _has_thermal_name(name) and name.parent in with_visible and _is_twin(name, stems)
        kind = Kind.THERMAL if is_twin else Kind.VIDEO if is_video else Kind.PHOTO
        clashes = stems[key] > 1 or (is_video and key in numbered)
        sources.append(Source(kind, base / name, name, name.name if clashes else name.stem))
    return sources


def _has_thermal_name(name: Path) -> bool:
    return name.stem.upper().endswith("_T") or bool(re.match(r"DJI_\d+_\d+_T_", name.stem.upper()))


def _is_twin(name: Path, stems: Counter[tuple[Path, str]]) -> bool:
    """DJI's twins may differ in their time and number. Any other `_T` needs its visible photo by name."""
    start = name.stem[:-2].casefold()
    return start.startswith("dji_") or any((name.parent, start + end) in stems for end in ("", "_w", "_z", "_v"))


def _is_media(path: Path) -> bool:
    return is_photo(path) or (path.suffix.lower() in VIDEO_SUFFIXES and not path.name.startswith("."))


def _expand(source: str) -> tuple[Path, list[Path]]:
    """The folder that a source's names start from, and its files."""
    path = Path(os.path.abspath(os.path.expanduser(source)))
    # A real path comes first, since brackets are glob characters too.
    if path.is_dir():
        return path, list(walk_files(path))
    if path.is_file() and path.suffix.lower() == ".txt":
        lines = [line.strip().strip('"').replace("\\", "/") for line in read_text(path).splitlines() if line.strip()]
        listed = [
            Path(os.path.abspath(path.parent / line if (path.parent / line).exists() else line)) for line in lines
        ]
        if odd := [line for line, photo in zip(lines, listed, strict=True) if not _is_media(photo)]:
            raise InputError(f"{source}: '{odd[0]}' is no photo's or video's name")
        return Path(os.path.commonpath([photo.parent for photo in listed] or [path])), listed
    if path.is_file():
        return path.parent, [path]
    root = Path(*itertools.takewhile(lambda part: "*" not in part and "?" not in part, path.parent.parts))
    while not root.is_dir():
        root = root.parent
    matches = [root / match for match in sorted(glob.glob(str(path.relative_to(root)), root_dir=root, recursive=True))]
    if not matches:
        raise InputError(f"{source}: no such photo or folder, and nothing matches it as a pattern")
    return root, [file for match in matches for file in (walk_files(match) if match.is_dir() else [match])]
