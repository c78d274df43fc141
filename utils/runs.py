"""Run folders: `runs/VERB/exp`, `exp2`, and so on."""

import itertools
from pathlib import Path


def new_run_folder(project: str | Path, name: str, exist_ok: bool = False) -> Path:
    for number in itertools.count(1):
        folder = Path(project) / (name if number == 1 else f"{name}{number}")
        folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            # mkdir itself is the test, so two runs that start together get two folders.
            folder.mkdir(exist_ok=exist_ok)
        except FileExistsError:
            continue
        break
    return folder
