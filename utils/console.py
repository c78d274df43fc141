"""Messages, tables and progress bars. Silence them through the `yolov5_ke` logger."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm


class _AboveBars(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tqdm.write(("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


log = logging.getLogger("yolov5_ke")
if not log.handlers:
    log.addHandler(_AboveBars())
    log.setLevel(log.level or logging.INFO)
    log.propagate = False


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


@contextmanager
def warnings_only(errors_only: bool = False) -> Iterator[None]:
    level = log.level
    log.setLevel(max(level, logging.ERROR if errors_only else logging.WARNING))
    try:
        yield
    finally:
        log.setLevel(level)


def progress(items: Iterable[Any] | None, title: str, total: int | None = None) -> "tqdm[Any]":
    """A bar that shows on a terminal only, so that log files stay readable."""
    hidden = None if log.isEnabledFor(logging.INFO) else True
    return tqdm(items, desc=title, total=total, leave=False, dynamic_ncols=True, disable=hidden)


def table(rows: Sequence[Sequence[object]]) -> str:
    """Align rows in columns: the first to the left, the rest to the right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in cells
    )
