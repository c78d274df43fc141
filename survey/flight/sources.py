"""A flight's files, or a live source, with names for their outputs that can't collide."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...utils.errors import InputError
from ...utils.photos import WRITABLE_SUFFIXES, is_photo
from .kinds import Kind, kind_of

_ADDRESS = re.compile(r"(?:rtsps?|rtmps?|https?|udp|tcp)://", re.IGNORECASE)
_LIVE_NAME = re.compile(r"stream|webcam\d+")


@dataclass(frozen=True, slots=True)
class Source:
    kind: Kind
    path: Path
    name: Path
    """Its path below the source."""
    stem: str
    """What its label file and crops are named after: the whole file name where a.jpg lies beside a.png."""
    address: str = ""
    """A live source's. It may hold a password, so it is written nowhere."""

    @property
    def copy_name(self) -> Path:
        """Its marked-up copy's path below the run folder."""
        if self.kind != Kind.PHOTO:
            return self.name.with_name(f"{self.stem}.mp4")
        return self.name if self.name.suffix.lower() in WRITABLE_SUFFIXES else Path(f"{self.name}.jpg")


def live_source(given: Sequence[str]) -> Source | None:
    live = [each for each in given if _ADDRESS.match(each) or (each.isdecimal() and not Path(each).exists())]
    if not live:
        return None
    if len(given) > 1:
        raise InputError("a webcam or a stream must be the only --source")
    name = f"webcam{live[0]}" if live[0].isdecimal() else "stream"
    return Source(Kind.LIVE, Path(name), Path(name), name, live[0])


def as_sources(base: Path, files: Sequence[str]) -> list[Source]:
    """A live source comes back without its address."""
    names = [Path(file) for file in files]
    if len(files) == 1 and _LIVE_NAME.fullmatch(files[0]):
        return [Source(Kind.LIVE, names[0], names[0], files[0])]
    keys, suffixes = [(name.parent, name.stem.casefold()) for name in names], defaultdict(set)
    for key, name in zip(keys, names, strict=True):
        suffixes[key].add(name.suffix.lower())
    kinds = [kind_of(name, suffixes[key]) for key, name in zip(keys, names, strict=True)]
    written = Counter(key for key, kind in zip(keys, kinds, strict=True) if kind in (Kind.PHOTO, Kind.VIDEO))
    # A video's frames are STEM_1, STEM_2 and so on, which a photo beside it may be called too.
    numbered = {
        (name.parent, re.sub(r"_\d+$", "", name.stem.casefold()))
        for name in names
        if "_" in name.stem and name.stem[-1].isdigit() and is_photo(name)
    }
    sources = []
    for key, name, kind in zip(keys, names, kinds, strict=True):
        clashes = written[key] > 1 or (kind == Kind.VIDEO and key in numbered)
        sources.append(Source(kind, base / name, name, name.name if clashes else name.stem))
    return sources
