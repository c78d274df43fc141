"""What several verbs do with their options."""

from pathlib import Path

from ...utils.runs import new_run_folder
from ..options import RunOptions


def project_folder(options: RunOptions, verb: str) -> Path:
    return Path(options.project or Path("runs", verb)).expanduser()


def run_folder(options: RunOptions, verb: str) -> Path:
    return new_run_folder(project_folder(options, verb), options.name, options.exist_ok)
