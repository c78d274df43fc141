"""Following damage from frame to frame, so that what is seen for seconds is one finding."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ...data.classes import Classes, Role
from ...inspection.columns import DISC
from ...utils.boxes import Array, centres, sides
from ..records import Record
from .matcher import pair_up

_LONGEST_GAP_SECONDS, _LONGEST_GAP_FRAMES = 3.0, 2
_REACH = 0.9
"""In box lengths, from where the damage was expected."""
_LARGEST_GROWTH = 2.5


@dataclass
class _Track:
    sightings: list[tuple[int, int]]
    class_id: int
    second: float
    centre: Array
    length: float
    string: Array | None
    velocity: Array
    drift: Array
    """How far the view has moved since it was last seen."""
    disc: float | None


def follow(frames: Sequence[Record], classes: Classes, followed: Collection[int]) -> list[list[tuple[int, int]]]:
    """The sightings of each object of the `followed` class ids, as indices of a frame and of its detection."""
    tracks: list[_Track] = []
    current: list[_Track] = []
    for number, frame in enumerate(frames):
        second = frame.second or 0.0
        current = [
            track
            for track in current
            if second - track.second <= _LONGEST_GAP_SECONDS or number - track.sightings[-1][0] <= _LONGEST_GAP_FRAMES
        ]
        for track in current:
            track.drift = track.drift + frame.shift
        strings = {
            each.string_id: np.array(each.box, np.float32)
            for each in frame.detections
            if classes[each.class_id].role == Role.STRING
        }
        seen = [
            _Track(
                [(number, index)],
                each.class_id,
                second,
                centres(box := np.array(each.box, np.float32)),
                float(sides(box).max()),
                strings.get(each.string_id),
                np.zeros(2),
                np.zeros(2),
                each.data.get(DISC),
            )
            for index, each in enumerate(frame.detections)
            if each.class_id in followed
        ]
        costs = np.array([[_cost(track, new) for new in seen] for track in current]).reshape(len(current), len(seen))
        unmatched = set(range(len(seen)))
        unmatched = set(range(len(seen)))
        for old, new in pair_up(_REACH - costs):
            _extend(current[old], seen[new])
            unmatched.remove(new)
        started = [seen[new] for new in sorted(unmatched)]
        tracks += started
        current += started
    return [track.sightings for track in tracks]


def _cost(track: _Track, new: _Track) -> float:
    """The ground and a near string move differently, so the best of several guesses counts."""
    if track.class_id != new.class_id or not 1 / _LARGEST_GROWTH < new.length / track.length < _LARGEST_GROWTH:
        return np.inf
    if track.disc and new.disc and abs(track.disc - new.disc) > 1:
        return np.inf
    guesses = [track.centre + move for move in (0, track.drift, track.velocity * (new.second - track.second))]
    if track.string is not None and new.string is not None:
        expected = centres(track.string) + track.drift
        # It may ride on its string, but not across to the next one, which looks the same.
        if np.hypot(*(centres(new.string) - expected)) < min(sides(track.string).max() / 4, 2 * track.length):
            guesses.append(new.string[:2] + (track.centre - track.string[:2]) / sides(track.string) * sides(new.string))
    return float(min(np.hypot(*(new.centre - guess)) for guess in guesses) / max(track.length, new.length))


def _extend(track: _Track, new: _Track) -> None:
    track.velocity = (new.centre - track.centre) / max(new.second - track.second, 1e-3)
    track.sightings += new.sightings
    track.disc = new.disc or track.disc
    track.second, track.centre, track.length, track.string, track.drift = (
        new.second,
        new.centre,
        new.length,
        new.string,
        new.drift,
    )
