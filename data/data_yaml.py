"""YOLOv5's data YAML: `path`, `train`, `val`, `test` and `names`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

from ..utils.console import log
from ..utils.errors import InputError
from ..utils.files import read_text, walk_files
from ..utils.names import clean_name, distinct_names
from ..utils.photos import find_photos, is_photo
from ..utils.yaml_files import read_yaml
from .formats import yolo
from .samples import PARTS, Dataset
from .subsets import PART_WORDS, parts_of, report_unassigned

KEYS = ("path", *PARTS, "names", "nc", "roles", "download")


def subset_entries(yaml_path: Path, content: Mapping[str, Any]) -> dict[str, list[str]]:
    """Each subset's folders and lists."""
    return {
        key: [str(entry) for entry in (given if isinstance(given, list) else [given])]
        for key, given in content.items()
        if given and (key in PARTS or _is_other_subset(key, given, yaml_path.parent))
    }


def _is_other_subset(key: str, given: object, folder: Path) -> bool:
    """CVAT gives a subset of any name a key, a list and a folder of that name."""
    if key in PART_WORDS:
        return isinstance(given, str | list)
    listing = folder / str(given)
    is_list = str(given).lower() == f"{key}.txt" and os.path.isfile(listing)
    return is_list and (key == "default" or f"images/{key}/" in read_text(listing).lower())


def describes_a_set(yaml_path: Path) -> bool:
    content = read_yaml(yaml_path)
    return bool({"train", "val"} & content.keys() or ("names" in content and subset_entries(yaml_path, content)))


def find_root(yaml_path: Path, content: Mapping[str, Any]) -> Path:
    """YOLOv5 reads `path` from its checkout, which is the working folder or the one above the YAML's."""
    given, here = str(content.get("path") or "."), yaml_path.parent
    stated = _first_existing(given, [here, Path.cwd(), here.parent])
    entries = [entry for subset in subset_entries(yaml_path, content).values() for entry in subset]
    if stated and any(_first_existing(entry, [stated, Path.cwd()]) for entry in entries):
        return stated
    # A set from another machine lies beside its YAML, and a folder such as /data may be on both machines.
    for root in filter(None, [stated, _first_existing(PureWindowsPath(given).name, [here]), here]):
        if any(_locate(entry, [root]) for entry in entries):
            if root != stated:
                log.warning(f"{yaml_path}: the photos are not in {given}, so those in {root} are used")
            return root
    if stated is None:
        how = f". Get it with: {str(content['download']).strip().splitlines()[0]}" if content.get("download") else ""
        raise InputError(f"the folder {given} doesn't exist{how}")
    return stated


def read_dataset(root: Path, content: Mapping[str, Any], given: Mapping[str, list[str]]) -> Dataset:
    dataset = Dataset(_names(content))
    # Roboflow names all three folders, whichever it exports.
    optional = ("val", "test") if "roboflow" in content else ("test",)
    subsets = {
        name: [photo for entry in entries for photo in _photos(name, entry, root, name in optional)]
        for name, entries in given.items()
    }
    # The usual keys are taken as they stand, even where they overlap. Other subsets add what these lack.
    chosen = {part: dict.fromkeys(subsets.get(part, ())) for part in PARTS}
    parts = parts_of((photo for photos in subsets.values() for photo in photos), subsets)
    report_unassigned(parts)
    for photo, part in parts.items():
        if not any(photo in photos for photos in chosen.values()):
            chosen[part or "train"][photo] = None
    for part, photos in chosen.items():
        if photos:
            dataset.parts[part] = yolo.read_samples(list(photos), len(dataset.names), "kpt_shape" in content)
    yolo.report_unused(_label_files(root, list(parts)), parts, "since no part of the YAML has a photo of that name")
    return dataset


def _label_files(root: Path, photos: Sequence[Path]) -> Iterator[Path]:
    """From the usual folders only, since `root` may hold much else."""
    for folder in (*root.glob("labels"), *root.glob("*/labels")):
        yield from walk_files(folder, on_error=lambda _: None)
    for folder in {photo.parent for photo in photos}:
        yield from folder.glob("[!.]*.txt")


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
    relative = os.path.expanduser(entry.strip().replace("\\", "/"))
    return next(((base / relative).absolute() for base in bases if os.path.exists(base / relative)), None)


def _locate(entry: str, bases: Sequence[Path]) -> Path | None:
    found = (_first_existing(spelling, bases) for spelling in (entry, *_ends(entry, bases[0].name)))
    return next(filter(None, found), None)


def _ends(entry: str, root_name: str) -> Iterator[str]:
    """Longest first, for another machine's path, Roboflow's `../train/images` and CVAT's `data/images/a.jpg`."""
    path = PureWindowsPath(entry.strip())
    if root_name in path.parts[:-1]:
        yield "/".join(path.parts[path.parts.index(root_name) + 1 :])
    if path.anchor or path.parts[:1] in (("..",), ("~",), ("data",)):
        # Without the folder that names its part, the path could be another part's.
        named = [index for index, name in enumerate(path.parts) if name.lower() in PART_WORDS]
        for start in range(1, max(named, default=len(path.parts) - 1) + 1):
            yield "/".join(path.parts[start:])


def _photos(subset: str, entry: str, root: Path, is_optional: bool) -> list[Path]:
    path = _locate(entry, [root]) or _first_existing(entry, [Path.cwd()])
    if path is None:
        if is_optional:
            return []
        raise InputError(f"'{subset}' names {entry}, which is not in {root}")
    if PureWindowsPath(entry).anchor and not os.path.exists(entry):
        log.warning(f"{entry} doesn't exist, so {path} is used")
    if path.is_dir():
        return find_photos(path)
    if is_photo(path):
        return [path]
    photos = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if line.strip():
            photo = _first_existing(line, [path.parent, root, Path.cwd()]) or _locate(line, [root, path.parent])
            if photo is None:
                raise InputError(f"{path}, line {number}: no such photo: {line.strip()}")
            photos.append(photo)
    return photos
