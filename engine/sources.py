"""`--source`: from photos, folders, globs and lists to photos with names that can't collide."""

import glob
import itertools
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..utils.console import log
from ..utils.errors import InputError
from ..utils.files import read_text, walk_files
from ..utils.photos import PHOTO_SUFFIXES, is_photo

_UNSUPPORTED_MEDIA = frozenset({".avi", ".dng", ".gif", ".heic", ".heif", ".mkv", ".mov", ".mp4", ".m4v", ".ts"})


@dataclass(frozen=True, slots=True)
class SourcePhoto:
    path: Path
    name: Path
    """Its path below the source, which its marked-up copy also has below the run folder."""
    stem: str
    """What its label file and crops are named after: the whole file name where a.jpg lies beside a.png."""


def list_photos(sources: Sequence[str], results: Path) -> list[SourcePhoto]:
    """Where `results` lies inside a source, the pictures of earlier runs there are passed over."""
    results = Path(os.path.abspath(results))
    roots, files = [], []
    for source in sources:
        root, found = _expand(source)
        roots.append(root)
        earlier = {path for path in found if results in path.parent.parents} if root in results.parents else set()
        if earlier:
            log.info(f"Passing over the results of earlier runs in {results}")
        files += [path for path in found if path not in earlier]
    photos = list(dict.fromkeys(filter(is_photo, files)))
    kinds = ", ".join(sorted(PHOTO_SUFFIXES))
    if not photos:
        raise InputError(f"no photos in {', '.join(sources)}; these are read: {kinds}")
    if unread := [path for path in files if path.suffix.lower() in _UNSUPPORTED_MEDIA]:
        log.warning(f"{len(unread)} files such as {unread[0].name} are not inspected; these are read: {kinds}")
    try:
        base = Path(os.path.commonpath(roots))
    except ValueError:
        raise InputError("the sources are on different drives; run them one at a time") from None
    stems = Counter((path.parent, path.stem.casefold()) for path in photos)
    return [
        SourcePhoto(
            path, path.relative_to(base), path.name if stems[path.parent, path.stem.casefold()] > 1 else path.stem
        )
        for path in photos
    ]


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
        if odd := [line for line, photo in zip(lines, listed, strict=True) if not is_photo(photo)]:
            raise InputError(f"{source}: '{odd[0]}' is no photo's name")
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
