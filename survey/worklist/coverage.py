"""How many of a tower's strings were read. Where strings can't be told apart, it counts the fewest that there can be.

`report/page/verdict.js` counts in the same way.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..assets.strings import WHOLE
from ..assets.structures import NOWHERE

FEWEST_STRINGS = 3
"""One for each phase, where the tower list doesn't say."""


class StringView(NamedTuple):
    """One string on one photo."""

    record: int
    string: int
    """Which of the placed strings it is, or NOWHERE."""
    ends: int
    """The ends that it shows legibly, as bits."""
    is_certain: bool
    """Whether there is little doubt that it is a string."""
    is_doubtful: bool
    """Whether it may be another tower's."""


class Coverage(NamedTuple):
    read: int
    unread: int
    """Seen, but never legibly from end to end."""
    doubtful: int
    """Sightings that were not counted, since they may be another tower's."""
    unplaced: int
    """Photos whose strings could be any of the others."""


def whole_strings(views: Iterable[StringView]) -> set[int]:
    ends: dict[int, int] = {}
    for view in views:
        if view.string != NOWHERE and not view.is_doubtful:
            ends[view.string] = ends.get(view.string, 0) | view.ends
    return {string for string, bits in ends.items() if bits == WHOLE}


def coverage_of(views: Sequence[StringView]) -> Coverage:
    whole, certain, doubtful, read_on, seen_on = whole_strings(views), set(), 0, Counter[int](), Counter[int]()
    for view in views:
        if view.is_doubtful:
            doubtful += 1
        elif view.string == NOWHERE:
            read_on[view.record] += view.ends == WHOLE
            seen_on[view.record] += view.ends == WHOLE or view.is_certain
        elif view.is_certain:
            certain.add(view.string)
    read = max([len(whole & certain), *read_on.values()])
    return Coverage(read, len(certain - whole) + max([read, *seen_on.values()]) - read, doubtful, len(seen_on))
