"""Finding, reading and safely writing the project's small files."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import yaml

from .errors import InputError, suggestion

PACKAGE_ROOT = Path(__file__).resolve().parent.parent
MAX_YAML_BYTES = 1 << 20
MAX_YAML_VALUES = 200_000


def find_yaml(name: str | Path, shipped_in: str) -> Path:
    """The file at `name`, or the shipped one, so that `models/yolov5s.yaml` also works outside a checkout."""
    path = Path(name).expanduser()
    if path.is_file():
        return path
    shipped = {file.name: file for file in sorted((PACKAGE_ROOT / shipped_in).glob("*.yaml"))}
    wanted = path.name if path.suffix == ".yaml" else f"{path.name}.yaml"
    if path.parent not in (Path(), Path(shipped_in)):
        raise InputError(f"{name}: no such file")
    if wanted not in shipped:
        raise InputError(f"{name}: no such file; {suggestion(wanted, shipped)}")
    return shipped[wanted]


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None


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


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML file, with its top-level keys in lower case."""
    if path.stat().st_size > MAX_YAML_BYTES:
        raise InputError(f"{path}: a YAML file may hold at most {MAX_YAML_BYTES:,} bytes")
    try:
        content = yaml.safe_load(path.read_bytes())
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected lines of the form 'key: value'")
    _refuse_alias_blowup(path, content)
    return {str(key).strip().lower(): value for key, value in content.items()}


def _refuse_alias_blowup(path: Path, content: object) -> None:
    waiting, seen = [content], 0
    while waiting:
        value = waiting.pop()
        children = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
        seen += len(children)
        if seen > MAX_YAML_VALUES:
            raise InputError(f"{path}: its aliases expand to over {MAX_YAML_VALUES:,} values")
        waiting += children


def write_yaml(path: Path, content: Mapping[str, Any], flow: bool | None = None) -> None:
    text = yaml.safe_dump(dict(content), sort_keys=False, allow_unicode=True, default_flow_style=flow, width=120)
    write_whole(path, text.encode())


def write_json(path: Path, content: object, indent: int | None = 2) -> None:
    write_whole(path, f"{json.dumps(content, indent=indent)}\n".encode())


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Replace `path` only once all is on disk, so a kill or a full disk leaves the old file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def walk_files(folder: Path) -> Iterator[Path]:
    """Every file below `folder` in a stable order, less hidden ones such as macOS's `._*` twins."""
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True, onerror=_raise):
        real = os.path.realpath(parent)
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX", "$RECYCLE")))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _raise(error: OSError) -> None:
    raise error


@contextmanager
def blaming(place: object) -> Iterator[None]:
    """Put `place` in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
