"""What is known of each file before it is inspected, and whether it is still the same file."""

import os
from collections.abc import Sequence

from ...utils.errors import InputError
from ...utils.files import file_digest
from ...utils.metadata import read_capture
from ...utils.threads import prefetch_map
from ..records import Record, Status
from .kinds import Kind, is_video
from .sources import Source
from .telemetry import read_telemetry


def pending_record(source: Source) -> Record:
    """It stands for the file until that is done, so that a stopped run knows which towers it has not finished."""
    file, status = source.name.as_posix(), Status.NOT_RUN
    if source.kind in (Kind.LIVE, Kind.FOLDER):
        return Record(file, status)
    digest = file_digest(source.path)
    if source.kind == Kind.PHOTO or not (is_video(source.name) or source.kind == Kind.UNSUPPORTED):
        return Record(file, status, capture=read_capture(source.path), digest=digest)
    telemetry = read_telemetry(source.path)
    capture = telemetry.at(0) if telemetry or is_video(source.name) else read_capture(source.path)
    return Record(file, status, capture=capture, digest=digest, route=telemetry.route())


def check_same_flight(sources: Sequence[Source], known: Sequence[Sequence[Record]], workers: int) -> None:
    """`known` has each source's records. Cards reuse their file names, so a name proves nothing."""
    present = [pair for pair in zip(sources, known, strict=True) if os.path.exists(pair[0].path)]
    if not present:
        raise InputError(f"{sources[0].path} is not there, nor any other file of the run; connect the card, and resume")
    for (source, _), is_same in zip(present, prefetch_map(lambda pair: _is_same(*pair), present, workers), strict=True):
        if not is_same:
            raise InputError(f"{source.path} is not the file that this run began with; start a new run for this flight")


def _is_same(source: Source, records: Sequence[Record]) -> bool:
    first, digest = records[0], file_digest(source.path)
    if not digest or digest == first.digest:
        return True
    if first.digest and records[-1].status != Status.UNREADABLE:
        return False
    # A damaged file may have been copied afresh, and 0.3.0 kept no digests.
    now, then = pending_record(source).capture, first.capture
    return then.time in (None, now.time) and then.position in (None, now.position)
