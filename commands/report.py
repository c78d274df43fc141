"""`report`: rebuilds a run's report from its records."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..survey.flight.crops import REPORT_FILES
from ..survey.records import RECORDS, RunPlan
from ..survey.report.tables import finding_row
from ..survey.report.training_set import locate_photos, reviewed_labels, write_training_set
from ..survey.report.writing import write_report
from ..survey.worklist.assembly import assemble, keep_towers
from ..survey.worklist.towers import read_towers
from ..utils.errors import InputError
from ..utils.runs import new_run_folder
from .common import run_folder
from .options import IN_THE_RUN, as_list
from .report_options import ReportOptions


@dataclass(frozen=True)
class ReportResult:
    folder: Path
    report: Path | None
    findings: list[dict[str, Any]]
    """Those that stand, worst first, with the columns of findings.csv."""
    dataset: Path | None = None


def run(options: ReportOptions) -> ReportResult:
    folder = Path(options.run).expanduser()
    folder = folder.parent if folder.is_file() else folder
    RunPlan.load(folder)
    towers = read_towers(Path(options.towers).expanduser()) if options.towers else None
    own_folder = (
        None if options.to_dataset in ("", False, True, IN_THE_RUN) else Path(str(options.to_dataset)).expanduser()
    )
    if own_folder and own_folder.exists() and any(own_folder.iterdir()):
        raise InputError(f"--to-dataset: {own_folder} is not empty, and nothing is written over; name a new folder")
    if options.project or options.name != ReportOptions.name:
        folder = _copied(folder, run_folder(options, "report"))
    keep_towers(folder, towers, options.tower_distance)
    work = assemble(folder, [Path(path).expanduser() for path in as_list(options.review)])
    page, dataset = write_report(folder, work), None
    if options.to_dataset:
        labels = reviewed_labels(work)
        wanted = locate_photos(work, labels, Path(options.source or work.plan.base).expanduser())
        dataset = write_training_set(own_folder or new_run_folder(folder, "dataset"), work, labels, wanted)
    return ReportResult(folder, page, [finding_row(work, finding) for finding in work.open_findings], dataset)


def _copied(source: Path, target: Path) -> Path:
    if not target.samefile(source):
        if (target / RECORDS).exists() and RunPlan.load(target).id != RunPlan.load(source).id:
            raise InputError(f"{target} holds another run; choose another --name")
        for name in (RECORDS, REPORT_FILES):
            if (source / name).is_dir():
                shutil.copytree(source / name, target / name, dirs_exist_ok=True)
    return target
