"""Finding, reading and safely writing the project's small files."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from .console import log
from .errors import InputError

PACKAGE_ROOT = Path(__file__).resolve().parent.parent
MAX_TEXT_BYTES = 256 << 20
_HIDDEN_FOLDERS = (".", "__MACOSX", "$RECYCLE", "System Volume Information", "lost+found")
_DIGEST_BLOCKS, _DIGEST_BLOCK_BYTES = 8, 16 << 10
HELD_OPEN = ".csv", ".xlsx", ".pdf"


def check_size(path: Path, most_bytes: int) -> None:
    if path.stat().st_size > most_bytes:
        raise InputError(f"{path}: a file of this kind may hold at most {most_bytes >> 20:,} MiB")


def read_bytes(path: Path, most_bytes: int = MAX_TEXT_BYTES) -> bytes:
    check_size(path, most_bytes)
    return path.read_bytes()


def read_text(path: Path, most_bytes: int = MAX_TEXT_BYTES) -> str:
    check_size(path, most_bytes)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None


def file_digest(path: Path) -> str:
    """Identifies a file's content, by its size and blocks from end to end. Empty if it can't be opened."""
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            digest = hashlib.sha256(str(size).encode())
            for block in range(_DIGEST_BLOCKS):
                file.seek(max(size - _DIGEST_BLOCK_BYTES, 0) * block // (_DIGEST_BLOCKS - 1))
                digest.update(file.read(_DIGEST_BLOCK_BYTES))
    except OSError:
        return ""
    return digest.hexdigest()[:20]


def read_json(path: Path, newest_version: int) -> dict[str, Any]:
    """One of the project's own JSON files, less its `format_version`."""
    try:
        content = json.loads(read_text(path))
        version = content.pop("format_version")
        is_newer = float(version) > newest_version
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    except (AttributeError, KeyError, TypeError):
        raise InputError(f"{path}: no file of YOLOv5-KE, since it has no format_version") from None
    if is_newer:
        raise InputError(f"{path}: format version {version} is newer than this release reads; upgrade YOLOv5-KE")
    return dict(content)


def write_json(path: Path, content: object, indent: int | None = 2) -> None:
    write_atomic(path, f"{json.dumps(content, indent=indent)}\n".encode())


def write_atomic(path: Path, content: bytes) -> None:
    with atomic_file(path) as file:
        file.write(content)


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """Replace `path` only once all is on disk, so a kill or a full disk leaves the old file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        replace_file(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def replace_file(new: Path, path: Path) -> None:
    """Excel and PDF viewers keep an open file from being replaced, so then the new one goes beside it."""
    try:
        new.replace(path)
    except PermissionError:
        if path.suffix not in HELD_OPEN:
            raise
        new.replace(beside(path))
        log.warning(f"{path} is open in another program and is now out of date; see {beside(path).name}")
    else:
        with suppress(PermissionError):
            if path.suffix in HELD_OPEN:
                beside(path).unlink(missing_ok=True)


def beside(path: Path) -> Path:
    return path.with_suffix(f".new{path.suffix}")


def _raise(error: OSError) -> None:
    raise error


def walk_files(folder: Path, on_error: Callable[[OSError], None] = _raise, follow_links: bool = True) -> Iterator[Path]:
    """Every file below `folder` in a stable order, less hidden ones such as macOS's `._*` twins."""
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=follow_links, onerror=on_error):
        real = os.path.realpath(parent)
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(_HIDDEN_FOLDERS))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


@contextmanager
def error_context(context: object) -> Iterator[None]:
    """Put `context` in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{context}: {error}") from None
