"""`--source`: from files, folders, globs and lists to the names of a flight's files."""

import glob
import itertools
import os
from collections.abc import Sequence
from pathlib import Path

from ...utils.console import log
from ...utils.errors import InputError
from ...utils.files import read_text, walk_files
from ...utils.photos import PHOTO_SUFFIXES
from .kinds import VIDEO_SUFFIXES, is_media
from .run_files import without_results


def list_files(sources: Sequence[str]) -> tuple[Path, list[str]]:
    """The folder that all start from, and their names below it. A subfolder that can't be opened is named too."""
    roots, media = zip(*map(_expand, sources), strict=True)
    if not any(media):
        kinds = ", ".join(sorted(PHOTO_SUFFIXES | VIDEO_SUFFIXES))
        raise InputError(f"no photos or videos in {', '.join(sources)}; these are read: {kinds}")
    try:
        base = Path(os.path.commonpath(roots))
    except ValueError:
        raise InputError("the sources are on different drives; run them one at a time") from None
    return base, [path.relative_to(base).as_posix() for path in dict.fromkeys(itertools.chain(*media))]


def _expand(source: str) -> tuple[Path, list[Path]]:
    """The folder that a source's names start from, and its photos and videos."""
    path = Path(os.path.abspath(os.path.expanduser(source)))
    # A real path comes first, since brackets are glob characters too.
    if path.is_dir():
        return path, _media_in(path, [path])
    if path.is_file() and path.suffix.lower() == ".txt":
        lines = [line.strip().strip('"').replace("\\", "/") for line in read_text(path).splitlines() if line.strip()]
        listed = [
            Path(os.path.abspath(path.parent / line if (path.parent / line).exists() else line)) for line in lines
        ]
        if odd := [line for line, photo in zip(lines, listed, strict=True) if not is_media(photo)]:
            raise InputError(f"{source}: '{odd[0]}' is no photo's or video's name")
        return Path(os.path.commonpath([photo.parent for photo in listed] or [path])), listed
    if path.is_file():
        return path.parent, [path] if is_media(path) else []
    root = Path(*itertools.takewhile(lambda part: "*" not in part and "?" not in part, path.parent.parts))
    while not root.is_dir():
        root = root.parent
    matches = [root / match for match in sorted(glob.glob(str(path.relative_to(root)), root_dir=root, recursive=True))]
    if not matches:
        raise InputError(f"{source}: no such photo or folder, and nothing matches it as a pattern")
    return root, _media_in(root, matches)


def _media_in(root: Path, paths: Sequence[Path]) -> list[Path]:
    closed = []

    def note(error: OSError) -> None:
        if Path(error.filename) == root:
            raise error
        closed.append(Path(error.filename))

    media = [file for path in paths for file in (walk_files(path, note) if path.is_dir() else [path]) if is_media(file)]
    own = without_results(root, media)
    if len(own) < len(media):
        log.info(f"Passing over {len(media) - len(own)} files that earlier runs wrote")
    return own + closed
