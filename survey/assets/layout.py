"""How a tower's strings lie: on which side, at which level, and towards what. What is unsure is left out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...utils.boxes import Array

COMPASS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")
_LEVELS_APART, _COLUMNS_APART, _SIDES_APART, _CLEAR_OF_THE_TOWER = 1.8, 2.2, 6.0, 6.0
"""In metres."""
_LEVEL_STRING, _ALONG_THE_LINE = 0.55, 0.6
"""A tension string's greatest sine of slope, and the least cosine between it and the span that it holds."""


class Neighbour(NamedTuple):
    id: str
    direction: Array
    """East and north, of length 1."""


@dataclass(frozen=True)
class Mounting:
    """Where one string is on its tower."""

    number: int
    side: str
    """One of COMPASS, or "middle"."""
    level: int
    """From 1 at the top, of those that were seen; 0 if they were all at one."""
    towards: str
    """The id of the tower that a tension string points to."""
    heading: str
    """Or else the direction in which it does."""
    ends: tuple[float, float, float, float]
    """On the diagram, in metres right and down."""


@dataclass(frozen=True)
class Layout:
    mountings: list[Mounting]
    levels: int
    is_plan: bool
    """Whether the diagram is from above. Otherwise it looks along the line, from a little above and to the right."""
    ahead: str
    right: str
    left: str


def lay_out(
    points: Array, spans: Array, is_oriented: Array, is_solid: Array, neighbours: Sequence[Neighbour], is_listed: bool
) -> Layout:
    """`points` are in metres from the tower's position. Only strings that are `is_solid` make a level or a side."""
    directions = spans / (np.linalg.norm(spans, axis=1, keepdims=True) + 1e-9)
    is_tension = abs(directions[:, 2]) < _LEVEL_STRING
    ahead, knows_line = _line_direction(points[is_solid], directions[is_tension & is_solid], neighbours)
    right = np.array([ahead[1], -ahead[0]])
    across, along = points[:, :2] @ right, points[:, :2] @ ahead
    nearest = abs(points[:, None, 2] - points[is_solid, 2]).argmin(1)
    levels = _clusters(-points[is_solid, 2], _LEVELS_APART)[nearest]
    is_plan = bool(not levels.any() and is_tension[is_solid].mean() > 0.5)
    sides = np.full(len(points), np.nan)
    if knows_line:
        sides[is_solid] = _sides(across[is_solid], is_listed)
    names = {-1: compass(-right), 0: "middle", 1: compass(right)}

    view = np.array([[*right, 0], [*-ahead, 0]] if is_plan else [[*(right + 0.3 * ahead), 0], [*(-0.22 * ahead), -1]])
    ends = np.hstack([(points + half * spans) @ view.T for half in (-0.5, 0.5)])
    numbers = np.lexsort((along, _clusters(across, _COLUMNS_APART), levels)).argsort() + 1
    mountings = []
    for index, flat in enumerate(directions[:, :2] * (is_oriented & is_tension)[:, None]):
        towards = next((each.id for each in neighbours if flat @ each.direction > _ALONG_THE_LINE), "")
        heading = compass(ahead * np.sign(flat @ ahead)) if abs(flat @ ahead) > _ALONG_THE_LINE else ""
        level = int(levels[index]) + 1 if levels.any() and is_solid[index] else 0
        corners = tuple(ends[index].round(2).tolist())
        mountings.append(Mounting(int(numbers[index]), names.get(sides[index], ""), level, towards, heading, corners))
    return Layout(mountings, int(levels.max()) + 1, is_plan, compass(ahead), names[1], names[-1])


def compass(direction: Array) -> str:
    return COMPASS[round(math.atan2(direction[0], direction[1]) / (math.pi / 4)) % len(COMPASS)]


def _line_direction(points: Array, tension: Array, neighbours: Sequence[Neighbour]) -> tuple[Array, bool]:
    """Towards the list's next tower. Failing all else, one from which the strings are well spread, and False."""
    if neighbours:
        ahead = neighbours[-1].direction - (neighbours[0].direction if len(neighbours) > 1 else 0)
        if (length := np.linalg.norm(ahead)) > 0.5:
            return ahead / length, True
    flat = tension[:, :2] if len(tension) >= 3 else (points - points.mean(0))[:, 1::-1] * (-1, 1)
    spreads, axes = np.linalg.eigh(flat.T @ flat)
    return axes[:, 1] * (1 if axes[:, 1].sum() > 0 else -1), bool(len(tension) >= 3 and spreads[1] > 4 * spreads[0])


def _clusters(values: Array, gap: float) -> Array:
    """Numbered from 0, from the least values up."""
    order = np.argsort(values)
    return np.asarray(np.cumsum(np.diff(values[order], prepend=values.min()) > gap)[order.argsort()])


def _sides(across: Array, is_listed: bool) -> Array:
    """-1, 0 or 1, or NaN. GPS can't tell a middle phase from an outer one, so both outer ones must have been seen."""
    width, middle = np.ptp(across), (across.max() + across.min()) / 2
    if width > _SIDES_APART and (not is_listed or abs(middle) < width / 2):
        share = (across - middle) / (width / 2)
        return np.select([abs(share) > 0.4, abs(share) < 0.25], [np.sign(share), 0], np.nan)
    return np.where(is_listed & (abs(across) > _CLEAR_OF_THE_TOWER), np.sign(across), np.nan)
