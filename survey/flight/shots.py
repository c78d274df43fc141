"""Sources as one stream of images. A photo is only named here, so that reader threads can decode it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

import cv2
import numpy as np

from ...utils.boxes import Array
from ...utils.metadata import Capture, read_capture
from ...utils.photos import UnreadablePhotoError, fitted_size, read_photo, resize, size_of
from .sources import Kind, Source
from .telemetry import telemetry_beside

_MOTION_SIDE = 256


@dataclass(frozen=True)
class Shot:
    source: Source
    image: Array | None = None
    capture: Capture = field(default_factory=Capture)
    frame: int | None = None
    second: float | None = None
    rate: float = 0.0
    shift: tuple[float, float] = (0, 0)
    fault: str = ""
    ends_video: bool = False

    @property
    def stem(self) -> str:
        return self.source.stem if self.frame is None else f"{self.source.stem}_{self.frame}"


def shots_of(sources: Iterable[Source], stride: int | None, must_stop: Callable[[], bool]) -> Iterator[Shot]:
    for source in sources:
        for shot in _frames(source, stride) if source.kind in (Kind.VIDEO, Kind.LIVE) else [Shot(source)]:
            if must_stop():
                return
            yield shot


def decoded(shot: Shot) -> Shot:
    if shot.source.kind != Kind.PHOTO:
        return shot
    try:
        # Position first, so that a photo that is cut short still says which tower to fly again.
        shot = replace(shot, capture=read_capture(shot.source.path))
        return replace(shot, image=read_photo(shot.source.path))
    except UnreadablePhotoError as error:
        return replace(shot, fault=str(error))


def _frames(source: Source, stride: int | None) -> Iterator[Shot]:
    # Late, since FFmpeg is slow to load.
    from .live import LiveSource
    from .video import read_frames

    is_live, before, fault = source.kind == Kind.LIVE, None, ""
    frames = LiveSource(source.address, source.stem).frames(stride) if is_live else read_frames(source.path, stride)
    telemetry = None if is_live else telemetry_beside(source.path)
    try:
        for frame in frames:
            capture = (
                telemetry.at(frame.second) if telemetry else Capture(time=datetime.now().isoformat("T", "seconds"))
            )
            small = resize(frame.image, fitted_size(size_of(frame.image), _MOTION_SIDE))[..., 1].astype(np.float32)
            shift = _shift(before, small, max(frame.image.shape) / _MOTION_SIDE)
            yield Shot(source, frame.image, capture, frame.number, frame.second, frame.rate, shift)
            before = small
    except UnreadablePhotoError as error:
        fault = str(error)
    yield Shot(source, fault=fault, ends_video=True)


def _shift(before: Array | None, now: Array, scale: float) -> tuple[float, float]:
    if before is None or before.shape != now.shape or min(now.shape) < 2:
        return 0, 0
    window = cv2.createHanningWindow(size_of(now), cv2.CV_32F)
    x, y = np.nan_to_num(cv2.phaseCorrelate(before.copy(), now.copy(), window)[0]).tolist()
    return round(x * scale, 1), round(y * scale, 1)
