"""YOLOv5's data YAML: `path`, `train`, `val`, `test` and `names`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..utils.console import log
from ..utils.errors import InputError
from ..utils.files import read_text
from ..utils.names import clean_name, distinct_names
from ..utils.photos import find_photos, is_photo
from .formats import yolo
from .samples import PARTS, Dataset

KEYS = ("path", *PARTS, "names", "nc", "roles", "download")


def find_root(yaml_path: Path, content: Mapping[str, Any]) -> Path:
    """YOLOv5 reads `path` from its checkout, which is the working folder or the one above the YAML's."""
    given = str(content.get("path") or ".")
    root = _first_existing(given, [yaml_path.parent, Path.cwd(), yaml_path.parent.parent])
    if root is None and isinstance(content.get("train"), str) and _first_existing(content["train"], [yaml_path.parent]):
        log.warning(f"{yaml_path}: the folder {given} doesn't exist, so the photos beside this file are used")
        return yaml_path.parent
    if root is None:
        how = f". Get it with: {str(content['download']).strip().splitlines()[0]}" if content.get("download") else ""
        raise InputError(f"the folder {given} doesn't exist{how}")
    return root


def read_dataset(root: Path, content: Mapping[str, Any]) -> Dataset:
    dataset = Dataset(_names(content))
    for part in PARTS:
        given = content.get(part) or []
        entries = [str(entry) for entry in (given if isinstance(given, list) else [given])]
        # Roboflow names a test folder whether or not it exports one.
        entries = [entry for entry in entries if part != "test" or _locate(entry, root)]
        if photos := list(dict.fromkeys(photo for entry in entries for photo in _photos(part, entry, root))):
            dataset.parts[part] = yolo.read_samples(photos, len(dataset.names))
    return dataset


def _names(content: Mapping[str, Any]) -> list[str]:
    given, count = content.get("names"), content.get("nc")
    if isinstance(given, dict):
        by_id = {str(key): name for key, name in given.items()}
        if by_id.keys() != {str(i) for i in range(len(given))}:
            raise InputError(f"'names' must be numbered from 0 to {len(given) - 1}")
        given = [by_id[str(i)] for i in range(len(given))]
    if not given or not isinstance(given, list):
        raise InputError("'names' must list the classes")
    names = [clean_name(name) for name in given]
    if count is not None and str(count) != str(len(names)):
        raise InputError(f"'nc' is {count} but 'names' lists {len(names)} classes")
    if len(distinct_names(names)) < len(names):
        raise InputError("'names' lists a class twice")
    return names


def _first_existing(entry: str, bases: Sequence[Path]) -> Path | None:
    relative = Path(entry.strip().replace("\\", "/")).expanduser()
    return next(((base / relative).absolute() for base in bases if (base / relative).exists()), None)


def _locate(entry: str, root: Path) -> Path | None:
    # Roboflow writes ../train/images for a folder that is beside the YAML.
    inside = entry.replace("\\", "/").removeprefix("../")
    return _first_existing(entry, [root]) or _first_existing(inside, [root]) or _first_existing(entry, [Path.cwd()])


def _photos(part: str, entry: str, root: Path) -> list[Path]:
    path = _locate(entry, root)
    if path is None:
        raise InputError(f"'{part}' names {entry}, which is not in {root}")
    if path.is_dir():
        return find_photos(path)
    if is_photo(path):
        return [path]
    photos = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if line.strip():
            photo = _first_existing(line, [path.parent, root, Path.cwd()])
            if photo is None:
                raise InputError(f"{path}, line {number}: no such photo: {line.strip()}")
            photos.append(photo)
    return photos
