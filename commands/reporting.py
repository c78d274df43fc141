"""What `detect` and `report` are told about the report."""

from pathlib import Path
from typing import Any

from ..survey.worklist.severity import read_severities
from ..survey.worklist.towers import read_towers
from ..utils.errors import InputError
from .options import ReportingOptions


def given_settings(options: ReportingOptions) -> dict[str, Any]:
    """The fields of `ReportSettings` that the options give."""
    if not options.towers and (options.tower_id or options.tower_crs):
        raise InputError("--tower-id and --tower-crs say how a tower list is read, so give --towers too")
    given = {
        "towers": options.towers
        and read_towers(Path(options.towers).expanduser(), options.tower_id, str(options.tower_crs)),
        "reach": options.tower_distance,
        "severities": options.severities and read_severities(Path(options.severities).expanduser()),
        "language": options.language,
        "client": options.client,
        "inspector": options.inspector,
    }
    return {key: value for key, value in given.items() if value}
