"""`--to-dataset`: reviewed photos as a YOLO set. A rejected finding is left unlabelled, as background."""

import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from ...data.classes import Role, has_role
from ...data.formats.yolo import format_rows
from ...utils.boxes import Detections
from ...utils.console import log
from ...utils.errors import InputError
from ...utils.files import write_atomic
from ...utils.photos import write_photo
from ...utils.yaml_files import write_yaml
from ..flight.kinds import Kind
from ..flight.sources import Source, as_sources
from ..worklist.assembly import WorkList
from ..worklist.review import CONFIRMED, UNREVIEWED


def reviewed_labels(work: WorkList) -> dict[int, Detections]:
    """By record. One with an undecided finding is left out, since neither a label nor background would be safe."""
    if not work.plan.records_all_classes:
        raise InputError("this run recorded only some classes, which makes no true labels; run detect.py again")
    filtered = {index for index, each in enumerate(work.plan.classes) if each.is_finding} - work.plan.finding_classes
    on_record = defaultdict(list)
    for finding in work.findings:
        for number, box in finding.views(work.records):
            on_record[number].append((finding, box))
    labels, names = {}, work.plan.names
    touched = sorted({finding.record for finding in work.findings if finding.review != UNREVIEWED})
    for number in touched:
        is_all_shown = not any(each.class_id in filtered for each in work.records[number].detections)
        if is_all_shown and all(finding.review != UNREVIEWED for finding, _ in on_record[number]):
            kept = [(box, names.index(each.class_name)) for each, box in on_record[number] if each.review == CONFIRMED]
            detections = work.records[number].as_detections()
            damage = Detections.of([box for box, _ in kept], [class_id for _, class_id in kept])
            labels[number] = Detections.joined(
                [detections[has_role(work.plan.classes, Role.STRING, Role.OTHER)[detections.class_id]], damage]
            )
    if len(labels) < len(touched):
        log.warning(f"{len(touched) - len(labels)} photos are left out, since some damage on them has no decision")
    if not labels:
        raise InputError(
            "no photo is fully reviewed; confirm or reject its findings, save, and give the file to --review"
        )
    return labels


def locate_photos(work: WorkList, labels: Mapping[int, Detections], base: Path) -> dict[Source, list[int]]:
    by_name = {source.name.as_posix(): source for source in as_sources(base, work.plan.files)}
    wanted = defaultdict(list)
    for number in labels:
        wanted[by_name[work.records[number].file]].append(number)
    if lost := [source.path for source in wanted if not source.path.is_file()]:
        raise InputError(f"{lost[0]} is not there; if the photos have moved, give their folder to --source")
    return wanted


def write_training_set(
    folder: Path, work: WorkList, labels: Mapping[int, Detections], wanted: Mapping[Source, list[int]]
) -> Path:
    for source, numbers in wanted.items():
        for number, name in _write_images(folder / "images", work, source, numbers):
            width, height = work.records[number].size
            write_atomic(
                folder / "labels" / name.with_suffix(".txt"), format_rows(labels[number], (width, height)).encode()
            )
    note = "strings are model-labelled; damage is as reviewed"
    write_yaml(folder / "data.yaml", {"train": "images", "names": work.plan.names, "note": note})
    log.info(f"Wrote {len(labels)} reviewed photos. Train on them with --data {folder}")
    return folder


def _write_images(folder: Path, work: WorkList, source: Source, numbers: list[int]) -> Iterator[tuple[int, Path]]:
    (folder / source.name).parent.mkdir(parents=True, exist_ok=True)
    if source.kind == Kind.PHOTO:
        name = source.name.with_name(source.stem + source.name.suffix)
        shutil.copyfile(source.path, folder / name)
        yield numbers[0], name
        return
    from ..flight.video import read_frames

    left = {work.records[number].frame: number for number in numbers}
    for frame in read_frames(source.path, work.plan.options["vid_stride"]):
        if frame.number in left:
            name = source.name.with_name(f"{source.stem}_{frame.number}.jpg")
            write_photo(folder / name, frame.image)
            yield left.pop(frame.number), name
        if not left:
            break
