"""`report`: rebuilds a run's report from its records."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..survey.flight.crops import REPORT_FILES
from ..survey.flight.run_files import LOCK_FILE, check_nothing_is_lost, locked
from ..survey.merging import check_can_merge, merge_runs, merged_settings, moved_review
from ..survey.records import PLAN_FILE, RECORDS, RunPlan
from ..survey.report.tables import finding_row
from ..survey.report.training_set import locate_photos, reviewed_labels, write_training_set
from ..survey.report.writing import write_report
from ..survey.worklist.assembly import REVIEW_FILE, assemble
from ..survey.worklist.earlier_reviews import read_reviews
from ..survey.worklist.settings import ReportSettings
from ..utils.errors import InputError
from ..utils.runs import new_run_folder
from .common import run_folder
from .options import IN_THE_RUN, as_list
from .report_options import ReportOptions
from .reporting import given_settings


@dataclass(frozen=True)
class ReportResult:
    folder: Path
    report: Path | None
    findings: list[dict[str, Any]]
    """Those that stand, worst first, with the columns of findings.csv."""
    dataset: Path | None = None


def run(options: ReportOptions) -> ReportResult:
    folder, *others = dict.fromkeys(map(_run_at, [options.run, *as_list(options.merge)]))
    given = given_settings(options) | _since(options, folder)
    reviews = [Path(path).expanduser() for path in as_list(options.review)]
    own_folder = (
        None if options.to_dataset in ("", False, True, IN_THE_RUN) else Path(str(options.to_dataset)).expanduser()
    )
    if own_folder and own_folder.exists() and any(own_folder.iterdir()):
        raise InputError(f"--to-dataset: {own_folder} is not empty, and nothing is written over; name a new folder")
    if others:
        folder = _merged([folder, *others], options, given)
    elif options.project or options.name != ReportOptions.name:
        folder = _copied(folder, run_folder(options, "report"))
    with locked(folder):
        settings = ReportSettings.load(folder, given)
        work = assemble(folder, read_reviews(reviews, folder), settings)
        page, dataset = write_report(folder, work), None
        settings.save(folder)
    if options.to_dataset:
        labels = reviewed_labels(work)
        wanted = locate_photos(work, labels, Path(options.source or work.plan.base).expanduser())
        dataset = write_training_set(own_folder or new_run_folder(folder, "dataset"), work, labels, wanted)
    return ReportResult(folder, page, [finding_row(work, finding) for finding in work.open_findings], dataset)


def _run_at(path: str | Path) -> Path:
    """A run may be named by one of its files, such as its page."""
    folder = Path(path).expanduser()
    folder = folder.parent if folder.is_file() else folder
    RunPlan.load(folder)
    return folder


def _since(options: ReportOptions, folder: Path) -> dict[str, str]:
    if not options.since:
        return {}
    if (earlier := _run_at(options.since)).samefile(folder):
        raise InputError("--since names this run itself; give the run of an earlier flight")
    return {"since": str(earlier.resolve())}


def _merged(folders: Sequence[Path], options: ReportOptions, given: Mapping[str, Any]) -> Path:
    check_can_merge(folders)
    target, settings = run_folder(options, "report"), replace(merged_settings(folders), **given)
    with locked(target):
        plan, names = merge_runs(folders, target)
        settings.save(target)
        reviewed = [
            (folder, own) for folder, own in zip(folders, names, strict=True) if (folder / REVIEW_FILE).is_file()
        ]
        if reviewed:
            assemble(target, {folder: moved_review(folder, own, plan) for folder, own in reviewed})
    return target


def _copied(source: Path, target: Path) -> Path:
    if not target.samefile(source):
        if (target / PLAN_FILE).exists() and RunPlan.load(target).id != RunPlan.load(source).id:
            raise InputError(f"{target} holds another run; choose another --name")
        check_nothing_is_lost(target, RunPlan.load(source))
        for name in (RECORDS, REPORT_FILES):
            if (source / name).is_dir():
                shutil.copytree(
                    source / name, target / name, dirs_exist_ok=True, ignore=shutil.ignore_patterns(LOCK_FILE.name)
                )
    return target
