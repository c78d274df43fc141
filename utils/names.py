"""Matching classes by name, whatever their letter case."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from .boxes import Array
from .errors import InputError


def clean_name(given: object) -> str:
    """A class name from a file, as one printable line."""
    name = " ".join("".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", str(given))).split())
    if given is None or not name:
        raise InputError("a class has no name")
    return name


def safe_file_name(name: str) -> str:
    return re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$', "_", name) or "_"


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip()).casefold()  # macOS may spell é as e and an accent


def distinct_names(names: Iterable[str]) -> list[str]:
    """Each name once, in its first spelling and place."""
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(_key(name), name.strip())
    return list(first.values())


def ids_by_name(names: Sequence[str], among: Sequence[str]) -> Array:
    """For each of `names`, its place in `among`, or -1."""
    indices = {_key(name): index for index, name in reversed(list(enumerate(among)))}
    return np.array([indices.get(_key(name), -1) for name in names], np.int64)


def unknown_names(names: Sequence[str], among: Sequence[str]) -> list[str]:
    return [name for name, index in zip(names, ids_by_name(names, among), strict=True) if index < 0]


def printable(text: str) -> str:
    """Without what XML and PDF can't hold, such as the bytes of a file name that is no valid Unicode."""
    return (
        text if text.isprintable() else re.sub("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]", "\ufffd", text)
    )
