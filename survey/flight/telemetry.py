"""The subtitles that DJI drones write beside a video, in their many dialects."""

import bisect
import re
from pathlib import Path

from ...utils.console import log
from ...utils.metadata import Capture, find_time, make_capture

MAX_SRT_BYTES = 256 << 20
_LONGEST_GAP_SECONDS = 2.0
_NUMBER = r"([-+]?\d+(?:\.\d+)?)"
_CLOCK = r"(\d+):(\d\d):(\d\d)(?:[,.](\d{1,3}))?"
_TIMING = re.compile(rf"{_CLOCK}\s*-->\s*{_CLOCK}")
_NEXT_CUE = re.compile(r"^\s*\d+[ \t]*$", re.MULTILINE)
# Each ends in a delimiter, so that a file cut off within a number gives no wrong one.
_LATITUDE, _LONGITUDE, _ALTITUDE, _HEIGHT, _YAW = (
    re.compile(rf"\b(?:{key})\s*:?\s*{_NUMBER}m?[\s\],)]", re.IGNORECASE)
    for key in (
        "latitude",
        "longt?itude",
        "abs_alt|altitude",
        "rel_alt|barometer|H(?= )",
        r"gb_yaw|G\.PRY\s*\([^,]*,[^,]*,",
    )
)
_PAIR = re.compile(
    rf"\b(?:GPS|RTK)\s*\(\s*{_NUMBER}\s*([NSEW]?)\s*,\s*{_NUMBER}\s*([NSEW]?)\s*(?:,([^)]*))?\)", re.IGNORECASE
)


class Telemetry:
    def __init__(self, text: str = "") -> None:
        self._cues: list[tuple[float, float, str]] = []
        first_time = None
        for cue in _NEXT_CUE.split(text):
            if timing := _TIMING.search(cue):
                self._cues.append((_seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:]), cue))
            elif time := find_time(cue):  # one dialect has the clock alone
                first_time = first_time or time
                start = (time - first_time).total_seconds()
                self._cues.append((start, start + 1, cue))
        self._cues.sort(key=lambda cue: cue[0])

    def at(self, second: float) -> Capture:
        """From the cue on show at that time in the video, or else one very near."""
        index = bisect.bisect_right(self._cues, second + 1e-3, key=lambda cue: cue[0])
        near = self._cues[max(index - 1, 0) : index + 1]
        gaps = [max(start - second - 1e-3, second - end, 0) for start, end, _ in near]
        return _capture(near[gaps.index(min(gaps))][2]) if near and min(gaps) <= _LONGEST_GAP_SECONDS else Capture()


def telemetry_beside(video: Path) -> Telemetry:
    wanted = f"{video.stem}.srt".casefold()
    path = next((path for path in video.parent.iterdir() if path.name.casefold() == wanted), None)
    if path and path.stat().st_size > MAX_SRT_BYTES:
        log.warning(f"{path} is over {MAX_SRT_BYTES >> 20} MiB and is not read, so its video has no positions")
    elif path:
        return Telemetry(path.read_text(encoding="utf-8-sig", errors="replace"))
    return Telemetry()


def _seconds(hours: str, minutes: str, seconds: str, fraction: str | None) -> float:
    return 3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{fraction or 0}")


def _capture(cue: str) -> Capture:
    def number(pattern: re.Pattern[str]) -> float | None:
        return float(match[1]) if (match := pattern.search(cue.replace("°", ""))) else None

    latitude, longitude = number(_LATITUDE), number(_LONGITUDE)
    position = _from_pair(cue) if latitude is None or longitude is None else (latitude, longitude)
    return make_capture(position, number(_ALTITUDE), number(_HEIGHT), number(_YAW), find_time(cue))


def _from_pair(cue: str) -> tuple[float, float] | None:
    """Longitude comes first, except where the third value is in metres and not satellites, as on the Matrice 300."""
    if not (pair := _PAIR.search(cue)):
        return None
    first, second = (float(pair[n]) * (-1 if pair[n + 1].upper() in ("S", "W") else 1) for n in (1, 3))
    if pair[2]:
        latitude_leads = pair[2].upper() in "NS"
    else:
        latitude_leads = abs(second) > 90 or (abs(first) <= 90 and (pair[5] or "").strip().endswith("M"))
    return (first, second) if latitude_leads else (second, first)
