"""Frames from video files, and a marked-up copy."""

from collections.abc import Iterator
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


def read_frames(path: Path, stride: int | None) -> Iterator[Frame]:
    """Upright frames. After the last that can be read, a video that is damaged or ends early raises."""
    count, second = 0, 0.0
    try:
        with path.open("rb") as file, av.open(file, "r", options=_LOCAL_ONLY) as container:
            if not container.streams.video:
                raise UnreadablePhotoError(f"{path} can't be read: it holds no video")
            stream = container.streams.video[0]
            stream.cctx.thread_type = "AUTO"
            rate, first, spoilt = float(stream.average_rate or stream.guessed_rate or 30), None, 0
            stride = stride or max(1, round(rate / FRAMES_A_SECOND))
            for count, frame in enumerate(container.decode(stream), 1):
                first = frame.time if first is None else first
                second = (count - 1) / rate if frame.time is None or first is None else frame.time - first
                spoilt += frame.is_corrupt
                if (count - 1) % stride == 0:
                    upright = np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
                    yield Frame(count, round(second, 3), np.ascontiguousarray(upright), rate / stride)
            promised, listed = _promised_seconds(container, stream, rate), stream.frames
    except (av.FFmpegError, OSError) as error:
        fault = f"ends early, at {second:.1f} s" if count else "can't be read"
        raise UnreadablePhotoError(f"{path} {fault}: {error.strerror or error}") from None
    if not count or (promised - second > _MISSING_FRAMES_ALLOWED / rate and count != listed):
        raise UnreadablePhotoError(f"{path} ends early, at {second:.1f} s of {promised:.1f}")
    if spoilt:
        raise UnreadablePhotoError(f"{path} is damaged in {spoilt} frames")


def _promised_seconds(container: av.container.InputContainer, stream: av.VideoStream, rate: float) -> float:
    if container.format.name == "avi":  # its duration is worked out from what is left of the file
        return stream.frames / rate
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    # Sound may run on a little after the last frame.
    return (container.duration or 0) / av.time_base - 0.5 * bool(container.streams.audio)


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
