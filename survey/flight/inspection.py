"""Reading, the network and writing run side by side, with only a few images in memory."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...data.classes import Role, has_role
from ...engine.predictor import Prepared
from ...inspection.inspector import Inspector
from ...utils.boxes import Array, Detections
from ...utils.console import progress
from ...utils.files import file_digest
from ...utils.photos import size_of, write_photo
from ...utils.threads import prefetch_map
from ..records import Record, as_rows
from . import outputs
from .appearance import with_colours
from .crops import context_of, copy_quality, image_stem, write_crops, write_whole
from .kinds import Kind
from .quality import judge
from .shots import Shot, decoded, shots_of
from .sources import Source


@dataclass(frozen=True)
class _Done:
    shot: Shot
    record: Record | None
    marked: Array | None = None


@dataclass(frozen=True)
class Inspection:
    inspector: Inspector
    options: outputs.OutputOptions
    folder: Path
    workers: int
    vid_stride: int | None

    def run(self, sources: Sequence[Source], must_stop: Callable[[], bool]) -> Iterator[list[Record]]:
        """Each file's records once it is done, and a live source's frame by frame."""
        workers, shots = self.workers, shots_of(sources, self.vid_stride, must_stop)
        predicted = self.inspector.predict_each(prefetch_map(self._read, shots, workers), lambda pair: pair[1])
        done = prefetch_map(lambda pair: self._write(pair[0][0], pair[1]), predicted, workers)
        are_stills = all(source.kind not in (Kind.VIDEO, Kind.LIVE) for source in sources)
        return self._by_file(progress(done, "Detecting", len(sources) if are_stills else None))

    def _read(self, shot: Shot) -> tuple[Shot, Prepared | None]:
        shot = decoded(shot)
        return shot, None if shot.image is None else self.inspector.prepare(shot.image)

    def _write(self, shot: Shot, detections: Detections) -> _Done:
        file, image, names = shot.source.name.as_posix(), shot.image, self.inspector.names
        if image is None:
            return _Done(shot, shot.unseen)
        options, asked = self.options, outputs.asked_for(detections, names, self.options.classes)
        outputs.write_labels_and_crops(self.folder, shot, image, asked, names, options)
        context, string_classes = context_of(image), has_role(self.inspector.classes, Role.STRING)
        is_string, is_photo = string_classes[detections.class_id], shot.frame is None
        status = judge(image, context, detections[is_string] if string_classes.any() else None)
        stem = "" if options.noreport else image_stem(file, shot.frame)
        quality = functools.cache(lambda: copy_quality(image, shot.source.path if is_photo else None))
        if stem:
            write_whole(self.folder, stem, image, context, quality(), is_photo or bool(len(detections)))
        windows = write_crops(self.folder, stem, image, detections, is_string) if stem else ()
        rows = as_rows(with_colours(detections, image), windows)
        record = Record(file, status, shot.frame, shot.second, "", size_of(image), shot.capture, rows, stem, shot.shift)
        # Last, since it draws on the image. A video's frame must be written in its turn.
        marked = None if options.nosave else outputs.mark_up(image, asked, names, options)
        if marked is not None and is_photo:
            write_photo(self.folder / shot.source.copy_name, marked, quality())
        return _Done(replace(shot, image=None), record, None if is_photo else marked)

    def _by_file(self, results: Iterable[_Done]) -> Iterator[list[Record]]:
        records: list[Record] = []
        copy: Any = None
        with ExitStack() as open_copy:
            for done in results:
                shot = done.shot
                records += [done.record] if done.record else []
                if done.marked is not None:
                    from .video import VideoCopy

                    if copy is None:
                        copy = VideoCopy(self.folder / shot.source.copy_name, done.marked, shot.rate)
                        open_copy.callback(copy.close)
                    copy.add(done.marked)
                if shot.ends_video:
                    open_copy.close()
                    copy = None
                if records and (shot.ends_video or shot.source.kind != Kind.VIDEO):
                    digest = "" if shot.source.kind == Kind.LIVE else file_digest(shot.source.path)
                    yield [replace(record, digest=digest) for record in records]
                    records = []
