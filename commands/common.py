"""What several verbs do with their options."""

import glob
import os
from pathlib import Path

from ..engine.distributed import init_distributed
from ..utils.errors import InputError
from ..utils.runs import new_run_folder
from .options import LATEST_RUN, RunOptions


def absolute(name: str | Path) -> str:
    """So that a run resumes from any folder. A shipped file's name stays as it is."""
    return os.path.abspath(name) if name and Path(name).exists() else str(name)


def project_folder(options: RunOptions, verb: str) -> Path:
    return Path(options.project or Path("runs", verb)).expanduser()


def run_folder(options: RunOptions, verb: str) -> Path:
    return init_distributed().on_rank_zero(
        lambda: new_run_folder(project_folder(options, verb), options.name, options.exist_ok)
    )


def find_run(resume: str | Path | bool, options: RunOptions, verb: str, marker: Path) -> Path:
    """The run that `--resume` means: a folder, a file within it, or else the named or the latest run."""
    if resume in (True, LATEST_RUN):
        project = project_folder(options, verb)
        files = list(project.glob(f"{'*' if options.name == 'exp' else glob.escape(options.name)}/{marker.as_posix()}"))
        if not files:
            raise InputError(f"there is no run to resume in {project}")
        return max(files, key=lambda file: file.stat().st_mtime).parents[len(marker.parts) - 1]
    path = Path(str(resume)).expanduser()
    for folder in (path, *path.absolute().parents[:2]) if path.exists() else ():
        if (folder / marker).is_file():
            return folder
    raise InputError(f"{resume}: no run to resume here, since there is no {marker}")
