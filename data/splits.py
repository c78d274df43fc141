"""Dividing photos between training and validation."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from .samples import Sample

VALIDATION_SHARE = 0.2
_PART_WORDS = {
    **dict.fromkeys(("train", "training", "trainval"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def part_named_in(names: Iterable[str]) -> str | None:
    """The part that a folder or file name such as `valid` or `instances_train2017` stands for; the last one wins."""
    words = [word for name in names for word in re.findall("[a-z]+", name.lower())]
    return next((_PART_WORDS[word] for word in reversed(words) if word in _PART_WORDS), None)


def split_at_random(samples: Sequence[Sample], share: float) -> dict[str, list[Sample]]:
    # RandomState, since NumPy promises that its stream never changes.
    held = set(np.random.RandomState(0).permutation(len(samples))[: round(share * len(samples))].tolist())
    return {
        "train": [sample for place, sample in enumerate(samples) if place not in held],
        "val": [sample for place, sample in enumerate(samples) if place in held],
    }
