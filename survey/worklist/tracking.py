"""Following damage from frame to frame, so that what is seen for seconds is one finding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...utils.boxes import NO_STRING, Array, centres, sides
from ..records import Record, string_of_each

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


def follow(frames: Sequence[Record], string_id: int) -> list[list[tuple[int, int]]]:
    """Each piece of damage's sightings, as (index among the frames, index among that frame's detections)."""
    tracks: list[_Track] = []
    current: list[_Track] = []
    for number, frame in enumerate(frames):
        detections, second = frame.found, frame.second or 0.0
        current = [
            track
            for track in current
            if second - track.second <= _LONGEST_GAP_SECONDS or number - track.sightings[-1][0] <= _LONGEST_GAP_FRAMES
        ]
        for track in current:
            track.drift = track.drift + frame.shift
        owners = string_of_each(detections, string_id)
        seen = [
            _Track(
                [(number, index)],
                int(detections.class_id[index]),
                second,
                centres(box),
                float(sides(box).max()),
                None if owners[index] == NO_STRING else detections.xyxy[owners[index]],
                np.zeros(2),
                np.zeros(2),
            )
            for index, box in enumerate(detections.xyxy)
            if detections.class_id[index] != string_id
        ]
        costs = np.array([[_cost(track, new) for new in seen] for track in current]).reshape(len(current), len(seen))
        unmatched = set(range(len(seen)))
        # Nearest first and one to one: two detections on one frame are never the same damage.
        while costs.size and costs.min() <= _REACH:
            old, new = divmod(int(costs.argmin()), len(seen))
            _extend(current[old], seen[new])
            costs[old], costs[:, new] = np.inf, np.inf
            unmatched.remove(new)
        started = [seen[new] for new in sorted(unmatched)]
        tracks, current = tracks + started if started else tracks, current + started
    return [track.sightings for track in tracks]


def _cost(track: _Track, new: _Track) -> float:
    """The ground and a near string move differently, so the best of several guesses counts."""
    if track.class_id != new.class_id or not 1 / _LARGEST_GROWTH < new.length / track.length < _LARGEST_GROWTH:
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
    track.second, track.centre, track.length, track.string, track.drift = (
        new.second,
        new.centre,
        new.length,
        new.string,
        new.drift,
    )
