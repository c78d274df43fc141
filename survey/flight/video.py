"""Frames from video files, and a marked-up copy."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from ...utils.boxes import Array
from ...utils.photos import UnreadablePhotoError, fitted_size, resize, size_of

FRAMES_A_SECOND = 3
_MISSING_FRAMES_ALLOWED = 2.5
_LARGEST_COPY = 1920
# A playlist under a video's name must not make FFmpeg open anything else.
_LOCAL_ONLY = {"protocol_whitelist": "none"}


@dataclass(frozen=True)
class Frame:
    number: int
    """From 1."""
    second: float
    image: Array
    rate: float
    """Sampled frames a second."""


class DamagedVideoError(UnreadablePhotoError):
    def __init__(self, message: str, second: float) -> None:
        super().__init__(message)
        self.second = second
        """From when on it can't be trusted."""


@contextmanager
def _opened(path: Path) -> Iterator[av.container.InputContainer]:
    with path.open("rb") as file, av.open(file, "r", options=_LOCAL_ONLY) as container:
        yield container


def read_frames(path: Path, stride: int | None) -> Iterator[Frame]:
    """Upright frames. After the last that can be read, a video that is damaged or ends early raises."""
    count, second, spoilt = 0, 0.0, []
    try:
        with _opened(path) as container:
            if not container.streams.video:
                raise DamagedVideoError(f"{path} can't be read: it holds no video", 0)
            stream = container.streams.video[0]
            stream.cctx.thread_type = "AUTO"
            rate, first, ending = float(stream.average_rate or stream.guessed_rate or 30), None, _Ending(container)
            stride = stride or max(1, round(rate / FRAMES_A_SECOND))
            for count, frame in enumerate(ending.frames(), 1):
                first = frame.time if first is None else first
                second = (count - 1) / rate if frame.time is None or first is None else frame.time - first
                spoilt += [second] * frame.is_corrupt
                if (count - 1) % stride == 0:
                    upright = np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
                    yield Frame(count, round(second, 3), np.ascontiguousarray(upright), rate / stride)
            missing = ending.missing_seconds()
    except (av.FFmpegError, OSError) as error:
        fault = f"ends early, at {second:.1f} s" if count else "can't be read"
        raise DamagedVideoError(f"{path} {fault}: {error.strerror or error}", min(spoilt, default=second)) from None
    if not count or missing > _MISSING_FRAMES_ALLOWED / rate:
        message = f"{path} ends early, at {second:.1f} s of {second + missing:.1f}"
        raise DamagedVideoError(message, min(spoilt, default=second))
    if spoilt:
        raise DamagedVideoError(f"{path} is damaged in {len(spoilt)} frames", spoilt[0])


class _Ending:
    """Compares where a file's packets end with where its header says that they do."""

    def __init__(self, container: av.container.InputContainer) -> None:
        self._container, self._video = container, container.streams.video[0]
        self._packets, self._video_end, self._end = 0, 0.0, 0.0

    def frames(self) -> Iterator[av.VideoFrame]:
        for packet in self._container.demux():
            stamps = [each for each in (packet.pts, packet.dts) if each is not None]
            end = float((max(stamps) + (packet.duration or 0)) * (packet.time_base or 0)) if stamps else 0.0
            self._end = max(self._end, end)
            if packet.stream_index == self._video.index:
                self._packets, self._video_end = self._packets + bool(packet.size), max(self._video_end, end)
                yield from self._video.decode(packet)

    def missing_seconds(self) -> float:
        video, tick = self._video, float(self._video.time_base or 0)
        if 0 < video.frames <= self._packets:
            return 0
        if self._container.format.name == "avi":  # its duration is worked out from what is left of the file
            return video.frames * tick - self._video_end
        if video.duration:
            return ((video.start_time or 0) + video.duration) * tick - self._video_end
        # Matroska gives only the time at which its longest stream ends, which may be the sound.
        return (self._container.duration or 0) / av.time_base - self._end


def subtitles_inside(path: Path) -> list[tuple[float, float, str]]:
    """Start, end and text of each cue, as far as the file can be read."""
    cues = []
    with suppress(av.FFmpegError, OSError), _opened(path) as container:
        for packet in container.demux(container.streams.subtitles[0]) if container.streams.subtitles else ():
            if packet.pts is not None and packet.time_base and packet.size:
                start = float(packet.pts * packet.time_base) - (container.start_time or 0) / av.time_base
                # An MP4's cue starts with its length, in two bytes.
                text = bytes(packet)[2 * ("mp4" in container.format.name) :].decode(errors="replace")
                cues += [(start, start + float((packet.duration or 0) * packet.time_base), f"{text}\n")] * bool(text)
    return cues


class VideoCopy:
    """Takes its size and rate from the first frame."""

    def __init__(self, path: Path, image: Array, rate: float) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        width, height = fitted_size(size_of(image), min(max(image.shape), _LARGEST_COPY))
        self._size = max(width // 2 * 2, 2), max(height // 2 * 2, 2)
        self._container = av.open(str(path.absolute()), "w", "mp4")
        self._stream = self._container.add_stream("mpeg4", Fraction(rate).limit_denominator(1001))
        self._stream.cctx.width, self._stream.cctx.height = self._size
        self._stream.cctx.bit_rate = int(width * height * rate)

    def add(self, image: Array) -> None:
        frame = av.VideoFrame.from_ndarray(resize(image, self._size), format="rgb24")
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        self._container.mux(self._stream.encode())
        self._container.close()
