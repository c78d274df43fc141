"""Where on its string each piece of damage is, and which sightings are of one piece.

A wrong join hides damage, so whatever is in doubt stays apart.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...utils.boxes import Array, centres
from .matcher import NEVER, SURE, pair_up
from .sightings import Sightings
from .strings import Strings
from .structures import NOWHERE

_ALONG_ERRORS = 0.035, 0.1, 0.14
"""As a share of the string: with both ends in view, with one hidden, and with one beyond the frame."""
_MOST_COMPARED, _DOUBT_COST = 8, 0.75
_SUGGESTED_METRES = 7
_SIGHT_RADIANS, _DEPTH_SHARE, _UNALIGNED_METRES = 0.015, 0.15, 0.2


@dataclass(frozen=True, slots=True, eq=False)
class Spot:
    """A point on a placed string, as one photo shows it."""

    string: int
    along: float
    """From 0 to 1 along the string's span."""
    error: float
    margin: float
    """By how much the photo's string matched."""
    eye: Array
    ray: Array
    """From the camera to the point itself, which holds even where the string's axis was badly measured."""


class DamageView(NamedTuple):
    records: frozenset[int]
    """Its photo, or all the frames that it was followed through."""
    spot: Spot | None
    disc: int | None
    discs: int | None
    is_gap: bool
    """A missing disc shows from every side, unlike a mark on a shell."""


def spots_of(
    seen: Sightings, strings: Strings, rows: Sequence[int], boxes: Sequence[Sequence[float]]
) -> list[Spot | None]:
    """`rows` are the sightings of the strings that the boxes are on, or NOWHERE."""
    spots: list[Spot | None] = [None] * len(rows)
    placed = np.flatnonzero(np.append(strings.of_sighting, NOWHERE)[np.array(rows, int)] != NOWHERE)
    own = np.array(rows, int)[placed]
    points = centres(np.reshape(boxes, (-1, 4))[placed])
    along, string = seen.shares_along(own, points), strings.of_sighting[own]
    sizes = seen.axis[own, 0, 2] + along * (seen.axis[own, -1, 2] - seen.axis[own, 0, 2])
    rays = seen.cameras.rays(seen.record[own], np.column_stack([points, sizes])) * strings.scale[own, None]
    first, last = seen.ends_in_frame[own].T
    # Of a string that the frame cuts, only a part shows, so measure from the end that does.
    part = (np.linalg.norm(seen.span[own], axis=1) / (np.linalg.norm(strings.span[string], axis=1) + 1e-9)).clip(0, 1)
    along = np.select([first == last, first], [along, along * part], 1 - (1 - along) * part)
    errors = np.select(
        [
            first & last & seen.ends_show[own] & ~(abs(seen.discs[own] - strings.discs[string]) > 1),
            first & last,
            first | last,
        ],
        _ALONG_ERRORS,
        1,
    )
    columns = string, np.where(strings.is_reversed[own], 1 - along, along), errors, strings.margin[own]
    for index, *values in zip(
        placed.tolist(), *(each.tolist() for each in columns), strings.eye[own], rays, strict=True
    ):
        spots[index] = Spot(*values)
    return spots


def same_disc(first: DamageView, second: DamageView) -> float:
    """The score for two sightings of one class, given that they are on one string."""
    assert first.spot and second.spot
    error = math.hypot(first.spot.error, second.spot.error)
    by_place = 3.5 - 7 * error - ((first.spot.along - second.spot.along) / error) ** 2 / 2
    if not (first.disc and second.disc):
        return by_place - 2 * (not first.is_gap)
    apart, miscount = first.disc - second.disc, (first.discs or 0) - (second.discs or 0)
    if apart and apart * miscount > 0 and abs(apart) <= abs(miscount):  # one photo lost count before it
        return max(by_place, 1.0) if first.is_gap else by_place
    # Two gaps side by side would both show on each photo, so a gap that is one disc off was misread.
    if abs(apart) > first.is_gap:
        return min(by_place, 0) - 1
    return 2.5 + max(by_place, -2) / 2 if not apart else by_place


def _score(view: DamageView, group: Sequence[DamageView], records: set[int]) -> float:
    if not view.records.isdisjoint(records):
        return NEVER
    scores = []
    for other in group[:_MOST_COMPARED]:
        assert view.spot and other.spot
        doubt = SURE - min(view.spot.margin, other.spot.margin, SURE)
        scores.append(same_disc(view, other) - _DOUBT_COST * min(doubt, SURE))
    # The mean as well, so that a row of neighbouring marks can't creep together.
    return max(scores) if sum(scores) > -3 * len(scores) else NEVER


def join_views(views: Sequence[DamageView]) -> list[list[int]]:
    """The views of one class on one string, the most confident first, as groups of indices."""
    by_photo = defaultdict(list)
    for index, view in enumerate(views):
        by_photo[view.records].append(index)
    groups: list[tuple[list[int], list[DamageView], set[int]]] = []
    for indices in by_photo.values():
        rivals = groups[: _MOST_COMPARED**2]
        scores = np.array([[_score(views[index], *group[1:]) for group in rivals] for index in indices])
        hosts = {row: groups[column] for row, column in pair_up(scores)} if groups else {}
        for row, index in enumerate(indices):
            if row not in hosts:
                groups.append(([], [], set()))
            members, own, records = hosts.get(row, groups[-1])
            members.append(index)
            own.append(views[index])
            records |= views[index].records
    return [sorted(members) for members, _, _ in groups]


def sight_misfit(spots: Sequence[Spot], others: Sequence[Spot]) -> float:
    """By how many standard errors two groups' lines of sight miss each other."""
    (first, first_doubt), (second, second_doubt) = _crossing(spots), _crossing(others)
    covariance = first_doubt + second_doubt + _UNALIGNED_METRES**2 * np.eye(3)
    return math.sqrt((first - second) @ np.linalg.solve(covariance, first - second))


def _crossing(spots: Sequence[Spot]) -> tuple[Array, Array]:
    """The point that the lines of sight meet at, and its covariance."""
    eyes, rays = np.array([(each.eye, each.ray) for each in spots[:_MOST_COMPARED]]).swapaxes(0, 1)
    squares = (rays**2).sum(1)[:, None, None]
    along = rays[:, None] * rays[..., None] / squares
    weights = ((np.eye(3) - along) / _SIGHT_RADIANS**2 + along / _DEPTH_SHARE**2) / squares
    covariance = np.linalg.inv(weights.sum(0))
    return covariance @ np.einsum("nij,nj->i", weights, eyes + rays), covariance


def likeness(first: DamageView, second: DamageView, strings: Strings) -> float:
    """Above 0 for two sightings of one class at one tower that a reviewer should compare."""
    if not first.records.isdisjoint(second.records):
        return NEVER
    score = 1.0
    if first.disc and second.disc:
        score += (2, 0, -9)[min(abs(first.disc - second.disc), 2)]
    if first.spot and second.spot:
        if first.spot.string == second.spot.string:
            return score + 3 + same_disc(first, second)
        metres = math.dist(strings.point[first.spot.string], strings.point[second.spot.string])
        is_settled = min(first.spot.margin, second.spot.margin) >= SURE
        from_middle = abs(abs(first.spot.along - 0.5) - abs(second.spot.along - 0.5))
        score -= metres / _SUGGESTED_METRES + 2 * is_settled + from_middle / (first.spot.error + second.spot.error) / 2
    return score
