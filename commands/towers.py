"""The tower list that `detect` and `report` are given."""

from pathlib import Path

from ..survey.worklist.towers import Tower, read_towers
from ..utils.errors import InputError
from .options import TowerOptions


def given_towers(options: TowerOptions) -> list[Tower] | None:
    if options.towers:
        return read_towers(Path(options.towers).expanduser(), options.tower_id, str(options.tower_crs))
    if options.tower_id or options.tower_crs:
        raise InputError("--tower-id and --tower-crs say how a tower list is read, so give --towers too")
    return None
