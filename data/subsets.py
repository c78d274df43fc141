"""Which part a photo belongs to, by the name of its subset or its folders."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from ..utils.console import log
from .samples import counted_with_example

PART_WORDS = {
    **dict.fromkeys(("train", "training", "trainval", "训练集"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "验证集"), "val"),
    **dict.fromkeys(("test", "testing", "测试集"), "test"),
}
Subsets = Mapping[str, Collection[Path]]
"""Photos, by the name that a labelling tool or a person gave to their subset."""


def part_named_in(names: Iterable[str]) -> str | None:
    """The part that a folder or file name such as `valid` or `instances_train2017` stands for; the last one wins."""
    words = [word for name in names for word in re.findall("[a-z]+|..集", _spelled(name))]
    return next((PART_WORDS[word] for word in reversed(words) if word in PART_WORDS), None)


def _spelled(name: str) -> str:
    # CVAT gives this folder name to any task that has no subset.
    return "" if name == "obj_train_data" else re.sub("train[^a-z]val(?![a-z])", "trainval", name.lower())


def parts_of(photos: Iterable[Path], subsets: Subsets, root: Path | None = None) -> dict[Path, str | None]:
    """A photo's subset decides, or else its folders below `root`. None where neither names a part."""
    parts = {
        photo: part for name in sorted(subsets, key=_rank) if (part := part_named_in([name])) for photo in subsets[name]
    }
    return {
        photo: parts.get(photo) or (part_named_in(photo.parent.relative_to(root).parts) if root else None)
        for photo in photos
    }


def _rank(name: str) -> tuple[bool, bool, int]:
    """Of a photo's subsets the highest decides: `val` beats `train`, which beats `val_old` and `trainval`."""
    order = None, "test", "train", "val"
    return "trainval" not in _spelled(name), name.lower() in PART_WORDS, order.index(part_named_in([name]))


def report_unassigned(parts: Mapping[Path, str | None]) -> None:
    photos = [photo for photo, part in parts.items() if not part]
    if 0 < len(photos) < len(parts):
        log.info(
            f"In no subset named train, val or test, so added to the training part: {counted_with_example(photos)}"
        )
