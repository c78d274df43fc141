"""Where a file with no position was probably taken: beside the files taken just before and after it."""

import bisect
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from ..records import Record

_SAME_STOP_SECONDS, _SAME_FLIGHT_SECONDS = 60, 1800


class Neighbours:
    """Finds them among the records that have a position, as indices."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._records, self._by_folder = records, defaultdict(list)
        placed = [(number, record) for number, record in enumerate(records) if record.capture.position]
        self._by_time = sorted((_seconds(each.capture.time), number) for number, each in placed if each.capture.time)
        for number, record in placed:
            self._by_folder[_folder(record)].append(number)

    def in_time(self, number: int) -> list[int]:
        """The nearest by the camera's clock, and the one on its other side if that is about as near."""
        if not (time := self._records[number].capture.time):
            return []
        index = bisect.bisect(self._by_time, (second := _seconds(time), 0))
        gaps = [(abs(at - second), other) for at, other in self._by_time[max(index - 1, 0) : index + 1]]
        reach = min(max(2 * min(gaps)[0], _SAME_STOP_SECONDS), _SAME_FLIGHT_SECONDS) if gaps else 0
        return [other for gap, other in gaps if gap <= reach]

    def by_name(self, number: int) -> list[int]:
        """Cameras number their files in the order of time."""
        others = self._by_folder[_folder(self._records[number])]
        index = bisect.bisect(others, number)
        return others[max(index - 1, 0) : index + 1]


def _seconds(time: str) -> float:
    return (datetime.fromisoformat(time) - datetime.min).total_seconds()


def _folder(record: Record) -> str:
    return record.file.rpartition("/")[0]
