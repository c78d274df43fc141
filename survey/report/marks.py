"""Close-ups of the damage that reviewers marked, cut from the report's own images."""

import hashlib
import itertools
from pathlib import Path

from ...utils.console import log
from ...utils.photos import UnreadablePhotoError, read_photo, resize
from ..flight.crops import FULL_SIZE, image_name, write_close_up
from ..records import Record
from ..worklist.assembly import WorkList
from ..worklist.finding import Finding


def close_up_name(record: Record, finding: Finding) -> str:
    """Below the run folder; empty if the run has no images. A mark's id is a user's text, so its box names it."""
    if not record.image_stem:
        return ""
    of_mark = "m" + hashlib.sha256(repr(finding.box).encode()).hexdigest()[:8]
    return image_name(record.image_stem, of_mark if finding.detection is None else finding.detection)


def write_close_ups_of_marks(folder: Path, work: WorkList) -> None:
    marks = sorted((each for each in work.findings if each.detection is None), key=lambda each: each.record)
    for number, own in itertools.groupby(marks, lambda each: each.record):
        record = work.records[number]
        wanted = {folder / close_up_name(record, each): each.box for each in own}
        if not record.image_stem or all(path.is_file() for path in wanted):
            continue
        full = folder / image_name(record.image_stem, FULL_SIZE)
        try:
            image = resize(read_photo(full if full.is_file() else folder / image_name(record.image_stem)), record.size)
        except UnreadablePhotoError as error:
            log.warning(f"a mark on {record.file} has no close-up: {error}")
            continue
        for path, box in wanted.items():
            write_close_up(path, image, box)
