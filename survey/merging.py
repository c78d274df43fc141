"""Several runs as one, such as the days of one campaign."""

import os
import shutil
import uuid
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..utils.errors import InputError
from .flight.crops import REPORT_FILES, image_stem
from .flight.run_files import check_nothing_is_lost
from .records import PLAN_FILE, Record, RunPlan, read_records, record_writer
from .worklist.assembly import assemble
from .worklist.edits import EDIT_RULES, Edit
from .worklist.review import Review
from .worklist.settings import ReportSettings

Names = dict[str, str]
"""A run's files, by their names in it, as the merged run names them."""


def check_can_merge(folders: Sequence[Path]) -> None:
    """Otherwise one run's silence on a class would pass for a sound tower."""
    plans = [RunPlan.load(folder) for folder in folders]
    for folder, plan in zip(folders[1:], plans[1:], strict=True):
        if plan.names != plans[0].names or plan.kept_classes != plans[0].kept_classes:
            raise InputError(f"{folder} and {folders[0]} looked for different classes, so they can't be merged")


def merged_settings(folders: Sequence[Path]) -> ReportSettings:
    """The last run's, with the towers of all."""
    kept = [ReportSettings.load(folder) for folder in folders]
    towers = {(tower.line, tower.id): tower for each in kept for tower in each.towers}
    return replace(kept[-1], towers=list(towers.values()), since="")


def merge_runs(folders: Sequence[Path], target: Path) -> tuple[RunPlan, list[Names]]:
    """A file that is in two runs is taken from the later one, if that judged it."""
    if (target / PLAN_FILE).exists():
        raise InputError(f"{target} holds another run; choose another --name")
    plans = [RunPlan.load(folder) for folder in folders]
    base, names = _new_names(folders, plans)
    chosen: dict[str, tuple[Path, str, list[Record]]] = {}
    for folder, plan, own in zip(folders, plans, names, strict=True):
        for file, records in read_records(folder, plan).items():
            key = plan.digests.get(file) or own[file]
            if key in chosen:
                own[file] = chosen[key][1]
            if key not in chosen or all(records[-1].size) or not all(chosen[key][2][-1].size):
                chosen[key] = folder, own[file], records
    options = {
        "nosave": True,
        "save_txt": False,
        "save_crop": False,
        "noreport": all(p.options["noreport"] for p in plans),
    }
    plan = replace(
        plans[-1],
        id=uuid.uuid4().hex,
        base=base,
        files=[name for _, name, _ in chosen.values()],
        options=plans[-1].options | options,
        digests={name: records[0].digest for _, name, records in chosen.values() if records[0].digest},
        records_all_classes=all(each.records_all_classes for each in plans),
    )
    check_nothing_is_lost(target, plan)
    images = {folder: _images_by_stem(folder) for folder in folders}
    with record_writer(target, 0) as add:
        for folder, name, records in chosen.values():
            add([_moved(record, name, images[folder], target) for record in records])
    plan.save(target)
    return plan, names


def _new_names(folders: Sequence[Path], plans: Sequence[RunPlan]) -> tuple[str, list[Names]]:
    """From the sources' common folder. Cards that were read at one path are told apart by their runs' names."""
    bases = [Path(plan.base) for plan in plans]
    if len({each.anchor for each in bases}) == 1 and len(set(bases)) == len(bases):
        base = os.path.commonpath(bases)
        prefixes = [each.relative_to(base) for each in bases]
    else:
        base, labels = "", [folder.resolve().name for folder in folders]
        prefixes = [Path(name if labels.count(name) == 1 else f"{name}-{n}") for n, name in enumerate(labels, 1)]
    return base, [
        {file: (prefix / file).as_posix() for file in plan.files} for prefix, plan in zip(prefixes, plans, strict=True)
    ]


def _images_by_stem(folder: Path) -> dict[str, list[Path]]:
    images = defaultdict(list)
    for path in (folder / REPORT_FILES).glob("?/*.jpg"):
        images[f"{path.parent.name}/{path.stem.partition('-')[0]}"].append(path)
    return images


def _moved(record: Record, name: str, images: Mapping[str, Sequence[Path]], target: Path) -> Record:
    stem = record.image_stem and image_stem(name, record.frame)
    for path in images.get(record.image_stem, ()):
        copy = target / REPORT_FILES / f"{stem}{''.join(path.stem.partition('-')[1:])}.jpg"
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return replace(record, file=name, image_stem=stem)


def moved_review(folder: Path, names: Names, plan: RunPlan) -> Review:
    """One run's review, as one of the merged run."""
    review = assemble(folder).as_review()

    def renamed(key: str) -> str:
        """A photo's key is a file's name, and then perhaps a frame's number."""
        file, _, frame = key.rpartition("#")
        return names.get(key) or (f"{names[file]}#{frame}" if file in names else key)

    def moved(edit: Edit) -> Edit:
        def string(key: str) -> str:
            photo, at, box = key.rpartition("@")
            return renamed(photo) + at + box

        target = {"photo": renamed, "string": string}.get(EDIT_RULES[edit.kind].target, str)(edit.target)
        return replace(edit, target=target, photo=renamed(edit.photo), string=string(edit.string))

    boxes = [replace(each, photo=renamed(each.photo)) for each in review.boxes]
    return Review(list(map(moved, review.edits)), plan.flight, plan.id, boxes)
