"""Dividing photos between training and validation."""

import itertools
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from ..utils.boxes import Array
from ..utils.console import log
from ..utils.graphs import groups_of
from .near_duplicates import near_duplicate_pairs, same_site_pairs
from .samples import Sample

VALIDATION_SHARE = 0.2


def split_at_random(samples: Sequence[Sample], share: float) -> dict[str, list[Sample]]:
    return _parts(samples, _hold_out(np.arange(len(samples)), round(share * len(samples))))


def split_by_group(
    train: Sequence[Sample], val: Sequence[Sample] = (), free: Collection[Path] | None = None
) -> dict[str, list[Sample]]:
    """Hold out about a fifth of the `free` training photos, which by default are all.

    Near-duplicates stay together, and each site too where there are enough sites.
    """
    samples = [*train, *val]
    photos, is_val = [sample.path for sample in samples], np.arange(len(samples)) >= len(train)
    is_free = np.array([free is None or photo in free for photo in photos]) & ~is_val
    wanted, alike = max(1, round(VALIDATION_SHARE * is_free.sum())), near_duplicate_pairs(photos)

    def held_with(*pairs: Array) -> Array:
        """A free photo follows the others of its group whose part was given."""
        groups = groups_of(len(photos), *pairs)
        held = is_free & np.isin(groups, groups[is_val])
        is_open = ~np.isin(groups, groups[~is_free])
        held[is_open] = _hold_out(np.unique(groups[is_open], return_inverse=True)[1], wanted - held.sum())
        return held

    held = held_with(alike, same_site_pairs(photos))
    if held.sum() < wanted / 2 and not val:
        held = held_with(alike)
        if held.sum() >= wanted / 2:
            log.warning("there are too few sites to hold one out, so validation will say little about other lines")
    return _parts(samples, held | is_val)


def count_leaks(train: Sequence[Sample], val: Sequence[Sample]) -> int:
    """How many validation photos have a copy, a flip, a near-duplicate or their site among the training photos."""
    photos = [sample.path for sample in (*train, *val)]
    groups = groups_of(len(photos), near_duplicate_pairs(photos), same_site_pairs(photos))
    return int(np.isin(groups[len(train) :], groups[: len(train)]).sum())


def _hold_out(groups: Array, wanted: int) -> Array:
    """A mask of whole groups with about `wanted` members in all, and never all of them."""
    sizes, chosen, total = np.bincount(groups), [], 0
    # RandomState, since NumPy promises that its stream never changes.
    for group in np.random.RandomState(0).permutation(len(sizes)):
        if total + sizes[group] / 2 < wanted and total + sizes[group] < len(groups):
            chosen.append(group)
            total += sizes[group]
    return np.isin(groups, chosen)


def _parts(samples: Sequence[Sample], held: Array) -> dict[str, list[Sample]]:
    return {"train": list(itertools.compress(samples, ~held)), "val": list(itertools.compress(samples, held))}
