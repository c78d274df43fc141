"""What several verbs do with their options."""

from pathlib import Path

from ...utils.runs import new_run_folder
from ..options import RunOptions
from ..team import join_team


def project_folder(options: RunOptions, verb: str) -> Path:
    return Path(options.project or Path("runs", verb)).expanduser()


def run_folder(options: RunOptions, verb: str) -> Path:
    return join_team().from_leader(
        lambda: new_run_folder(project_folder(options, verb), options.name, options.exist_ok)
    )
