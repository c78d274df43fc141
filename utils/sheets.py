"""CSV files that are safe to open in a spreadsheet."""

import codecs
import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .files import atomic_file

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


@contextmanager
def sheet(path: Path, columns: Sequence[str]) -> Iterator[Callable[[Iterable[object]], None]]:
    """Yields a function that adds a row. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    with atomic_file(path) as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel garbles names that are not English
        writer = csv.writer(codecs.getwriter("utf-8")(file, "backslashreplace"))
        writer.writerow(columns)
        yield lambda row: writer.writerow(map(_as_text, row))
