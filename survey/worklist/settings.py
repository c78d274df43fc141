"""What a run was told about its report. It keeps that for later rebuilds."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, field, replace
from pathlib import Path
from typing import Any

from ...utils.earth import SITE_METRES
from ...utils.files import error_context, read_json, write_json
from ...utils.validation import validated
from ..records import FORMAT_VERSION, RECORDS
from .severity import USUAL_SEVERITIES
from .towers import Tower

_TOWERS_FILE, _SETTINGS_FILE = Path(RECORDS, "towers.json"), Path(RECORDS, "settings.json")


@dataclass(frozen=True)
class ReportSettings:
    towers: Sequence[Tower] = ()
    reach: float = SITE_METRES
    severities: dict[str, float] = field(default_factory=USUAL_SEVERITIES.copy)
    language: str = "en"
    client: str = ""
    inspector: str = ""
    since: str = ""
    """The earlier run's folder."""

    @classmethod
    def load(cls, folder: Path, given: Mapping[str, Any] | None = None) -> "ReportSettings":
        """`given` replaces what the run has."""
        settings = cls()
        if (folder / _SETTINGS_FILE).is_file():
            content = read_json(folder / _SETTINGS_FILE, FORMAT_VERSION)
            with error_context(f"{folder / _SETTINGS_FILE} is damaged"):
                settings = validated(content, cls)
        if (folder / _TOWERS_FILE).is_file():
            content = read_json(folder / _TOWERS_FILE, FORMAT_VERSION)
            settings = replace(
                settings, towers=tuple(Tower(*values) for values in content["towers"]), reach=content["reach"]
            )
        return replace(settings, **given or {})

    def save(self, folder: Path) -> None:
        towers = {"reach": self.reach, "towers": [astuple(tower) for tower in self.towers]}
        others = {key: value for key, value in asdict(replace(self, towers=())).items() if key not in towers}
        for name, content in ((_TOWERS_FILE, towers), (_SETTINGS_FILE, others)):
            write_json(folder / name, {"format_version": FORMAT_VERSION, **content}, indent=None)
