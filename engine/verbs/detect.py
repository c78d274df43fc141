"""`detect`: reading, the network and writing run side by side, with only a few photos in memory."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...models.weights import load_weights
from ...utils.boxes import Array, Detections
from ...utils.console import log, progress
from ...utils.errors import InputError, suggestion
from ...utils.names import ids_by_name
from ...utils.photos import UnreadablePhotoError, read_photo
from ...utils.sheets import sheet
from ...utils.threads import in_groups, map_ahead
from .. import outputs
from ..hardware import select_device
from ..looks import Thresholds
from ..options import DetectOptions, as_list
from ..predictor import Fitted, Predictor
from ..runtime import TorchRuntime
from ..sources import SourcePhoto, list_photos
from .common import project_folder, run_folder


@dataclass(frozen=True)
class DetectResult:
    folder: Path
    names: list[str]
    finds: dict[Path, Detections] = field(default_factory=dict)
    """For each photo that could be read."""
    unreadable: dict[Path, str] = field(default_factory=dict)
    """Why each of the others could not."""


@dataclass(frozen=True)
class _Job:
    photo: SourcePhoto
    fitted: Fitted | None = None
    picture: Array | None = None
    found: Detections = field(default_factory=Detections.of)
    fault: str = ""


def make_predictor(options: DetectOptions) -> Predictor:
    runtime = TorchRuntime(load_weights(options.weights).to(select_device(options.device)), options.half)
    classes = [_class_id(str(wanted), runtime.names) for wanted in options.classes] or None
    thresholds = Thresholds(options.conf_thres, options.iou_thres, options.max_det, classes, options.agnostic_nms)
    return Predictor(runtime, thresholds, options.imgsz, options.zoom, options.batch_size)


def _class_id(wanted: str, names: Sequence[str]) -> int:
    if wanted.isdecimal() and int(wanted) < len(names):
        return int(wanted)
    if (place := int(ids_by_name([wanted], names)[0])) < 0:
        raise InputError(f"--classes: the weights have no class '{wanted}'; {suggestion(wanted, names)}")
    return place


def run(options: DetectOptions) -> DetectResult:
    project = project_folder(options, "detect")
    photos = list_photos(as_list(options.source), project if options.project else project.parent)
    predictor = make_predictor(options)
    result = DetectResult(run_folder(options, "detect"), predictor.names)
    _refuse_to_overwrite(photos, result.folder)
    if options.save_txt:
        (result.folder / "labels").mkdir(exist_ok=True)

    def read(photo: SourcePhoto) -> _Job:
        try:
            picture = read_photo(photo.path)
        except UnreadablePhotoError as error:
            return _Job(photo, fault=str(error))
        return _Job(photo, predictor.fit(picture), picture if outputs.needs_pixels(options) else None)

    def write(job: _Job) -> _Job:
        if job.picture is not None:
            outputs.write_pictures(result.folder, job.photo, job.picture, job.found, result.names, options)
        if job.fitted and options.save_txt:
            outputs.write_labels(result.folder, job.photo, job.fitted.size, job.found, options.save_conf)
        return job

    began = time.perf_counter()
    predicted = _predict(predictor, map_ahead(read, photos, options.workers))
    _record(progress(map_ahead(write, predicted, options.workers), "Detecting", len(photos)), result, options.save_csv)
    _sum_up(result, time.perf_counter() - began)
    return result


def _refuse_to_overwrite(photos: Sequence[SourcePhoto], folder: Path) -> None:
    real = folder.resolve()
    for parent in {photo.path.parent for photo in photos}:
        if parent.resolve().is_relative_to(real):
            raise InputError(f"the results would be written over the photos in {parent}; choose another --name")


def _predict(predictor: Predictor, jobs: Iterable[_Job]) -> Iterator[_Job]:
    for group in in_groups(jobs, predictor.photos_at_once):
        finds = iter(predictor.predict([job.fitted for job in group if job.fitted]))
        yield from (replace(job, found=next(finds)) if job.fitted else job for job in group)


def _record(jobs: Iterable[_Job], result: DetectResult, save_csv: bool) -> None:
    with ExitStack() as files:
        add_photo = files.enter_context(sheet(result.folder / "photos.csv", ["file", "status", "finds"]))
        columns = ["file", "class", "confidence", "x1", "y1", "x2", "y2", "string"]
        add_find = files.enter_context(sheet(result.folder / "predictions.csv", columns)) if save_csv else None
        for job in jobs:
            name, found = job.photo.name.as_posix(), job.found
            if job.fault:
                log.warning(job.fault)
                result.unreadable[job.photo.path] = job.fault
                add_photo([name, "unreadable", ""])
                continue
            result.finds[job.photo.path] = found
            add_photo([name, "read", len(found)])
            if add_find:
                for row in outputs.find_rows(found, result.names):
                    add_find([name, *row])


def _sum_up(result: DetectResult, seconds: float) -> None:
    counts = Counter(result.names[i] for found in result.finds.values() for i in found.class_id)
    totals = ", ".join(f"{count} {name}" for name, count in counts.most_common()) or "nothing"
    each = 1000 * seconds / (len(result.finds) + len(result.unreadable))
    log.info(f"Found {totals} in {len(result.finds)} photos, {each:.0f} ms each. Results are in {result.folder}")
    if result.unreadable:
        log.warning(f"{len(result.unreadable)} photos could not be read and were not inspected; photos.csv lists them")
