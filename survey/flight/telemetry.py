"""The subtitles in which drones record a video's positions, beside it or inside it, in their many dialects."""

import bisect
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...utils.console import log
from ...utils.metadata import Capture, find_time, make_capture

MAX_SUBTITLE_BYTES = 256 << 20
_LONGEST_GAP_SECONDS = 2.0
_NUMBER = r"([-+]?\d+(?:\.\d+)?)"
_CLOCK = r"(\d+):(\d\d):(\d\d)(?:[,.](\d{1,3}))?"
_TIMING = re.compile(rf"{_CLOCK}\s*(?:-->|,)\s*{_CLOCK}")
_NEXT_CUE = re.compile(r"^[ \t]*\d+[ \t]*$|^Dialogue:", re.MULTILINE)
# Each ends in a delimiter, so that a file cut off within a number gives no wrong one.
_LATITUDE, _LONGITUDE, _ALTITUDE, _HEIGHT, _YAW, _PITCH, _FOCAL_LENGTH = (
    re.compile(rf"\b(?:{key})\s*:?\s*{_NUMBER}m?[\s\],)]", re.IGNORECASE)
    for key in (
        "latitude",
        "longt?itude",
        "abs_alt|altitude",
        "rel_alt|barometer|H(?= )",
        r"gb_yaw|G\.PRY\s*\([^,]*,[^,]*,",
        r"gb_pitch|G\.PRY\s*\(",
        "focal_len",
    )
)
_COORDINATE = rf"\s*(?:([NSEW])\s*:?\s*)?{_NUMBER}\s*([NSEW]?)\s*"
_PAIR = re.compile(rf"\b(?:GPS|RTK)\s*:?\s*\({_COORDINATE},{_COORDINATE}(?:,([^)]*))?\)", re.IGNORECASE)

Cue = tuple[float, float, str]
"""Its start and end in seconds, and its text."""


class Telemetry:
    def __init__(self, text: str = "", cues: Iterable[Cue] = ()) -> None:
        """From the text of an SRT or ASS file, or from cues."""
        self._cues = sorted([*_cues_in(text), *cues], key=lambda cue: cue[0])

    def __bool__(self) -> bool:
        return bool(self._cues)

    def at(self, second: float) -> Capture:
        """From the cue on show at that time in the video, or else one very near."""
        index = bisect.bisect_right(self._cues, second + 1e-3, key=lambda cue: cue[0])
        near = self._cues[max(index - 1, 0) : index + 1]
        gaps = [max(start - second - 1e-3, second - end, 0) for start, end, _ in near]
        return _capture(near[gaps.index(min(gaps))][2]) if near and min(gaps) <= _LONGEST_GAP_SECONDS else Capture()

    def route(self, start: float = 0) -> list[tuple[float, float]]:
        """Where the drone was from that time on, once a second."""
        texts = {int(begin): text for begin, end, text in self._cues if end > start}
        return list(dict.fromkeys(filter(None, (_capture(text).position for text in texts.values()))))


def read_telemetry(video: Path) -> Telemetry:
    """Never raises: a video whose subtitles can't be read has no positions."""
    from .video import subtitles_inside  # late, since FFmpeg is slow to load

    return telemetry_beside(video) or Telemetry(cues=subtitles_inside(video))


def telemetry_beside(video: Path) -> Telemetry:
    names = (
        video.stem + case(suffix) for suffix in (".srt", ".ass", ".ssa") for case in (str.upper, str.lower, str.title)
    )
    for path in (video.with_name(case(name)) for name in names for case in (str, str.lower, str.upper)):
        try:
            if path.stat().st_size > MAX_SUBTITLE_BYTES:
                log.warning(f"{path} is over {MAX_SUBTITLE_BYTES >> 20} MiB and is not read")
            elif telemetry := Telemetry(path.read_text(encoding="utf-8-sig", errors="replace")):
                return telemetry
        except FileNotFoundError:
            continue
        except OSError as error:
            log.warning(f"{path} can't be read: {error.strerror}")
    return Telemetry()


def _cues_in(text: str) -> Iterator[Cue]:
    first_time = None
    for cue in _NEXT_CUE.split(text):
        if timing := _TIMING.search(cue):
            yield _seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:]), cue
        elif time := find_time(cue):  # one dialect has the clock alone
            first_time = first_time or time
            start = (time - first_time).total_seconds()
            yield start, start + 1, cue


def _seconds(hours: str, minutes: str, seconds: str, fraction: str | None) -> float:
    return 3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{fraction or 0}")


def _capture(cue: str) -> Capture:
    cue = cue.replace("°", "").replace("\\N", "\n").replace("\\n", "\n")

    def number(pattern: re.Pattern[str]) -> float | None:
        return float(match[1]) if (match := pattern.search(cue)) else None

    latitude, longitude, altitude = number(_LATITUDE), number(_LONGITUDE), number(_ALTITUDE)
    position = None if latitude is None or longitude is None else _in_degrees(latitude, longitude)
    if not position and (pair := _PAIR.search(cue)):
        position = _from_pair(pair)
        if pair[1] and (metres := re.fullmatch(rf"\s*{_NUMBER}\s*m\s*", pair[7] or "")):  # Autel's
            altitude = float(metres[1])
    lens = _FOCAL_LENGTH.search(cue)
    # Without a decimal point it is in tenths of a millimetre.
    focal_length = float(lens[1]) / (1 if "." in lens[1] else 10) if lens else None
    return make_capture(position, altitude, number(_HEIGHT), number(_YAW), find_time(cue), number(_PITCH), focal_length)


def _in_degrees(latitude: float, longitude: float) -> tuple[float, float]:
    """The Mavic Air 2's early firmware wrote radians. As degrees they would all lie in the Gulf of Guinea."""
    is_radians = abs(latitude) <= math.pi / 2 and abs(longitude) <= math.pi
    return (math.degrees(latitude), math.degrees(longitude)) if is_radians else (latitude, longitude)


def _from_pair(pair: re.Match[str]) -> tuple[float, float]:
    """Longitude comes first, except where the third value is in metres and not satellites, as on the Matrice 300."""
    sides = [(pair[n] or pair[n + 2]).upper() for n in (1, 4)]
    first, second = (
        -abs(float(pair[n])) if side in ("S", "W") else float(pair[n]) for n, side in zip((2, 5), sides, strict=True)
    )
    if sides[0]:
        latitude_leads = sides[0] in "NS"
    else:
        latitude_leads = abs(second) > 90 or (abs(first) <= 90 and (pair[7] or "").strip().endswith("M"))
    return (first, second) if latitude_leads else (second, first)
