"""`--to-dataset`: the photos that a person has checked, as a YOLO set. What was rejected is left as background."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from ...data.classes import Role, id_of
from ...data.formats.yolo import format_rows
from ...data.splits import VALIDATION_SHARE
from ...utils.boxes import Array, Detections
from ...utils.console import counted, log
from ...utils.errors import InputError
from ...utils.files import file_digest, write_atomic
from ...utils.metadata import read_capture
from ...utils.names import distinct_names, ids_by_name
from ...utils.photos import photo_size, read_photo, write_photo
from ...utils.yaml_files import write_yaml
from ..flight.kinds import Kind
from ..flight.sources import Source, as_sources
from ..records import Record
from ..worklist.assembly import WorkList
from ..worklist.edits import CHECKED, CONFIRMED, REJECTED, UNREVIEWED, strings_of
from ..worklist.finding import Finding

_QUALITY = 90
Views = Sequence[tuple[Finding, Sequence[float]]]


def class_names(work: WorkList) -> list[str]:
    """The model's, and then those that reviewers added and used."""
    used = distinct_names(each.class_name for each in work.findings if each.review == CONFIRMED)
    added = (name for name, index in zip(used, ids_by_name(used, work.plan.names), strict=True) if index < 0)
    return [*work.plan.names, *sorted(added)]


def reviewed_labels(work: WorkList) -> dict[int, Detections]:
    """By record. Whatever has no label is taught as background, so a photo must be checked whole."""
    if not work.plan.records_all_classes:
        raise InputError("this run recorded only some classes, which makes no true labels; run detect.py again")
    on_record = defaultdict(list)
    for finding in work.findings:
        for number, box in finding.views(work.records):
            on_record[number].append((finding, box))
    touched = {finding.record for finding in work.findings if finding.review != UNREVIEWED}
    names, labels = class_names(work), {}
    for number, record in enumerate(work.records):
        checks = [work.review.latest("string", key) or UNREVIEWED for key in strings_of(record, work.plan.classes)]
        if set(checks) - {UNREVIEWED}:
            touched.add(number)
        if number in touched and _is_checked(work, record, checks, on_record[number]):
            labels[number] = _labels(work, record, on_record[number], names)
    if not labels:
        raise InputError(
            "no photo is fully reviewed; on the page, decide its findings and check its strings in the Strings tab, "
            "save, and give the file to --review"
        )
    if len(labels) < len(touched):
        log.warning(
            f"left out {counted(len(touched) - len(labels), 'photo')} with an unchecked string or an open decision"
        )
    return labels


def _is_checked(work: WorkList, record: Record, checks: Sequence[str], views: Views) -> bool:
    classes = work.plan.classes
    is_filtered = any(
        classes[each.class_id].is_finding and each.class_id not in work.plan.finding_classes
        for each in record.detections
    )
    # Confirmed damage on a photo with no string shows that the model missed the string.
    lacks_string = CHECKED not in checks and any(
        finding.review == CONFIRMED and finding.info.role == Role.DAMAGE for finding, _ in views
    )
    is_decided = all(finding.review in (CONFIRMED, REJECTED) for finding, _ in views) and UNREVIEWED not in checks
    return is_decided and not is_filtered and ((bool(checks) and not lacks_string) or id_of(classes, Role.STRING) < 0)


def _labels(work: WorkList, record: Record, views: Views, names: Sequence[str]) -> Detections:
    strings = strings_of(record, work.plan.classes).items()
    kept = [each for key, each in strings if work.review.latest("string", key) == CHECKED]
    kept += [each for each in record.detections if work.plan.classes[each.class_id].role == Role.OTHER]
    # Two joined boxes on one photo are one piece of damage.
    damage = {finding.lead: box for finding, box in reversed(views) if finding.review == CONFIRMED}
    boxes = np.reshape([*(each.box for each in kept), *damage.values()], (-1, 4)).clip(0, record.size * 2)
    class_ids = [*(each.class_id for each in kept), *ids_by_name([lead.class_name for lead in damage], names)]
    return Detections.of(boxes, class_ids).with_area()


def locate_photos(work: WorkList, labels: Mapping[int, Detections], base: Path) -> dict[Source, list[int]]:
    by_name = {source.name.as_posix(): source for source in as_sources(base, work.plan.files)}
    wanted = defaultdict(list)
    for number in labels:
        wanted[by_name[work.records[number].file]].append(number)
    for source, numbers in wanted.items():
        if not source.path.is_file():
            raise InputError(f"{source.path} is not there; if the photos have moved, give their folder to --source")
        if not _is_the_inspected_file(source, work.records[numbers[0]]):
            raise InputError(f"{source.path} is not the file that was inspected; give that flight's folder to --source")
    return wanted


def _is_the_inspected_file(source: Source, record: Record) -> bool:
    if record.digest:
        return file_digest(source.path) == record.digest
    # A run of 0.3.0 has no digests, but it knows each photo's size and time.
    if source.kind == Kind.VIDEO:
        return True
    time = record.capture.time
    return photo_size(source.path) == record.size and (not time or read_capture(source.path).time == time)


def write_training_set(
    folder: Path, work: WorkList, labels: Mapping[int, Detections], wanted: Mapping[Source, list[int]]
) -> Path:
    """The images are encoded anew, which leaves out the positions and the serial numbers in their metadata."""
    parts = _parts_by_site(work, labels)
    for source, numbers in wanted.items():
        for number, own_name, image in _images(work, source, numbers):
            name = parts.get(number, "") / own_name
            write_photo(folder / "images" / name, image, _QUALITY)
            rows = format_rows(labels[number], work.records[number].size)
            write_atomic(folder / "labels" / name.with_suffix(".txt"), rows.encode())
    note = "the strings' boxes are model-labelled and were checked; damage is as reviewed"
    folders = {part: f"images/{part}" for part in ("train", "val")} if parts else {"train": "images"}
    write_yaml(folder / "data.yaml", {**folders, "names": class_names(work), "note": note})
    log.info(f"Wrote {counted(len(labels), 'reviewed photo')}. Train on them with --data {folder}")
    return folder


def _parts_by_site(work: WorkList, labels: Mapping[int, Detections]) -> dict[int, str]:
    """Training can't keep a tower's photos together without their positions. Empty if there are too few towers."""
    sites, every = list(dict.fromkeys(work.site_of[number] for number in labels)), round(1 / VALIDATION_SHARE)
    held = set(sites[every - 1 :: every])
    return {number: "val" if work.site_of[number] in held else "train" for number in labels} if held else {}


def _images(work: WorkList, source: Source, numbers: list[int]) -> Iterator[tuple[int, Path, Array]]:
    if source.kind != Kind.VIDEO:
        yield numbers[0], source.name.with_name(f"{source.stem}.jpg"), read_photo(source.path)
        return
    from ..flight.video import read_frames

    left = {work.records[number].frame: number for number in numbers}
    for frame in read_frames(source.path, work.plan.options["vid_stride"]):
        if frame.number in left:
            yield left.pop(frame.number), source.name.with_name(f"{source.stem}_{frame.number}.jpg"), frame.image
        if not left:
            break
