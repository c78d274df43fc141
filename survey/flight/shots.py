"""Sources as one stream of images. A photo is only named here, so that reader threads can decode it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

import cv2
import numpy as np

from ...utils.boxes import Array
from ...utils.console import log
from ...utils.metadata import Capture, Metadata, read_metadata
from ...utils.photos import UnreadablePhotoError, fitted_size, read_photo, resize, size_of
from ..records import Record, Status
from .identity import pending_record
from .kinds import Kind, is_thermal
from .sources import Source
from .telemetry import Telemetry, read_telemetry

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
    unseen: Record | None = None
    """In place of an image: the record of a file that is passed over or can't be read."""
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
    source, file = shot.source, shot.source.name.as_posix()
    if source.kind in (Kind.VIDEO, Kind.LIVE):
        return shot
    if source.kind == Kind.FOLDER:
        return replace(shot, unseen=_unreadable(source, f"the folder {source.path} could not be opened"))
    if source.kind == Kind.UNSUPPORTED:
        note = f"{source.name.suffix.upper()} files can't be read; convert it to JPEG or MP4"
        return replace(shot, unseen=replace(pending_record(source), status=Status.UNSUPPORTED, note=note))
    if source.kind != Kind.PHOTO:
        status = Status.THERMAL if source.kind == Kind.THERMAL else Status.TWIN
        return replace(shot, unseen=replace(pending_record(source), status=status, route=()))
    metadata = read_metadata(source.path)
    if is_thermal(source.name, metadata):
        return replace(shot, unseen=Record(file, Status.THERMAL, capture=metadata.capture))
    try:
        return replace(shot, capture=metadata.capture, image=read_photo(source.path))
    except UnreadablePhotoError as error:
        return replace(shot, unseen=replace(_unreadable(source, str(error)), capture=metadata.capture))


def _unreadable(source: Source, fault: str) -> Record:
    log.warning(fault)
    return Record(source.name.as_posix(), Status.UNREADABLE, note=fault.replace(str(source.path), source.name.name))


def _frames(source: Source, stride: int | None) -> Iterator[Shot]:
    # Late, since FFmpeg is slow to load.
    from .live import LiveSource
    from .video import DamagedVideoError, read_frames

    is_live, before, unseen = source.kind == Kind.LIVE, None, None
    frames = LiveSource(source.address, source.stem).frames(stride) if is_live else read_frames(source.path, stride)
    telemetry = Telemetry() if is_live else read_telemetry(source.path)
    try:
        for frame in frames:
            capture = Capture(time=datetime.now().isoformat("T", "seconds")) if is_live else telemetry.at(frame.second)
            if not is_live and is_thermal(source.name, Metadata(size=size_of(frame.image))):
                unseen = Record(source.name.as_posix(), Status.THERMAL, capture=capture)
                break
            small = resize(frame.image, fitted_size(size_of(frame.image), _MOTION_SIDE))[..., 1].astype(np.float32)
            shift = _shift(before, small, max(frame.image.shape) / _MOTION_SIDE)
            yield Shot(source, frame.image, capture, frame.number, frame.second, frame.rate, shift)
            before = small
    except DamagedVideoError as error:
        unseen = _unreadable(source, str(error))
        unseen = replace(unseen, capture=telemetry.at(error.second), route=telemetry.route(error.second))
    yield Shot(source, unseen=unseen, ends_video=True)


def _shift(before: Array | None, now: Array, scale: float) -> tuple[float, float]:
    if before is None or before.shape != now.shape or min(now.shape) < 2:
        return 0, 0
    window = cv2.createHanningWindow(size_of(now), cv2.CV_32F)
    x, y = np.nan_to_num(cv2.phaseCorrelate(before.copy(), now.copy(), window)[0]).tolist()
    return round(x * scale, 1), round(y * scale, 1)
