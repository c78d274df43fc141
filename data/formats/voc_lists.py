"""Pascal VOC's subsets: the lists of photos in `ImageSets/Main`."""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ...utils.console import log
from ...utils.files import read_text
from ..samples import report_left_out
from ..subsets import Subsets, part_named_in, parts_of

_CLASS_LIST_LINE = re.compile(r".*\s(-1|0|1)")


def apply_lists(folder: Path, files: Sequence[Path], photos: Sequence[Path]) -> tuple[list[Path], Subsets]:
    """The photos that the lists keep, and their subsets. With no validation part, a test list takes its place."""
    subsets: dict[str, set[Path]] = defaultdict(set)
    unlisted: set[Path] = set()
    by_root, photos_under = _lists_by_root(folder, files), defaultdict(list)
    for photo in photos if by_root else ():
        for root in by_root.keys() & photo.parents:
            photos_under[root].append(photo)
    for root, own in photos_under.items():
        lists = _read_lists(by_root[root], _by_entry(root, own))
        if any(listed and part_named_in([name]) for name, listed in lists.items()):
            unlisted |= set(own).difference(*lists.values())
        for name, listed in lists.items():
            subsets[name] |= listed
    report_left_out(unlisted, "since no list in ImageSets/Main has them")
    kept = [photo for photo in photos if photo not in unlisted]
    tests = [name for name, listed in subsets.items() if listed and part_named_in([name]) == "test"]
    if tests and "val" not in parts_of(kept, subsets, folder).values():
        log.info(f"{folder} has no validation list, so its test list is validated on.")
        subsets["val"] = {photo for name in tests for photo in subsets[name]}
    return kept, subsets


def _lists_by_root(folder: Path, files: Sequence[Path]) -> dict[Path, list[Path]]:
    """A set that lies in a folder such as `valid` belongs to that part whole, whatever its lists say."""
    lists = defaultdict(list)
    for path in files:
        parts = path.relative_to(folder).parts
        is_list = [part.lower() for part in (*parts[-3:-1], path.suffix)] == ["imagesets", "main", ".txt"]
        if is_list and not part_named_in(parts[:-3]):
            lists[path.parents[2]].append(path)
    return lists


def _by_entry(root: Path, photos: Sequence[Path]) -> dict[str, list[Path]]:
    """An entry is a photo's path inside `JPEGImages`, or failing that any end of its path, with or without a suffix."""
    whole: dict[str, list[Path]] = defaultdict(list)
    ends: dict[str, list[Path]] = defaultdict(list)
    for photo in photos:
        *folders, _ = photo.relative_to(root).parts
        for name, start in itertools.product((photo.stem, photo.name), range(len(folders) + 1)):
            (whole if start == 1 else ends)["/".join([*folders[start:], name]).casefold()].append(photo)
    return {**ends, **whole}


def _read_lists(paths: Sequence[Path], by_entry: dict[str, list[Path]]) -> dict[str, set[Path]]:
    lists = {}
    for path in paths:
        lines = [line.strip().replace("\\", "/").casefold() for line in read_text(path).splitlines()]
        entries = [line.rpartition("jpegimages/")[2].removeprefix("./") for line in lines if line]
        lists[path.stem] = {photo for entry in entries for photo in by_entry.get(entry, ())}
        # A list such as defect_train.txt is no subset: it says of each photo whether the class is on it.
        if lists[path.stem] or not ("_" in path.stem and all(map(_CLASS_LIST_LINE.fullmatch, entries))):
            missing = [entry for entry in entries if entry not in by_entry]
            report_left_out(missing, f"since {path} lists them but they are not there")
    return lists
