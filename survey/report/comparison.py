"""`--since`: the changes as rows, each with its pictures from both flights."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..flight.crops import REPORT_FILES, image_name
from ..worklist.assembly import WorkList, assemble
from ..worklist.changes import Change, compare
from .marks import close_up_name
from .tables import finding_row, site_columns

CHANGES_FILE = "changes.csv"
_EARLIER = f"{REPORT_FILES}/earlier"
_OF_EITHER = ["class", "label", "severity", "disc", "discs", "location", "damage_latitude", "damage_longitude"]
_OF_BOTH = ["id", "file", "time", "crop"]
CHANGE_COLUMNS = [
    "tower",
    "change",
    "tower_name",
    "line",
    "site",
    *_OF_EITHER,
    *_OF_BOTH,
    *(f"earlier_{key}" for key in _OF_BOTH),
]


@dataclass(frozen=True)
class Comparison:
    earlier: WorkList
    changes: Sequence[Change]

    @classmethod
    def of(cls, work: WorkList, earlier_folder: Path) -> "Comparison":
        earlier = assemble(earlier_folder, settings=work.settings)
        return cls(earlier, compare(work, earlier))

    def row(self, work: WorkList, change: Change) -> dict[str, Any]:
        now = finding_row(work, change.now) if change.now else {}
        before = finding_row(self.earlier, change.before) if change.before else {}
        if change.view is not None:
            record, index = (
                work.records[work.inventory.seen.record[change.view]],
                int(work.inventory.seen.index[change.view]),
            )
            crop = image_name(record.image_stem, index) if record.image_stem else ""
            now = {"file": record.file, "time": record.capture.time, "crop": crop}
        return {
            **site_columns(change.site),
            "change": change.kind.value,
            **{key: (now if change.now else before)[key] for key in _OF_EITHER},
            **{key: now.get(key) for key in _OF_BOTH},
            **{f"earlier_{key}": before.get(key) for key in _OF_BOTH},
            "earlier_crop": self._picture(change),
        }

    def copy_pictures(self, folder: Path, earlier_folder: Path) -> None:
        """So that the report still has them when it is sent on."""
        for change in self.changes:
            if change.before and (name := self._picture(change)):
                source = earlier_folder / close_up_name(self.earlier.records[change.before.record], change.before)
                if source.is_file():
                    (folder / _EARLIER).mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(source, folder / name)

    def _picture(self, change: Change) -> str:
        name = close_up_name(self.earlier.records[change.before.record], change.before) if change.before else ""
        return name and f"{_EARLIER}/{self.earlier.plan.flight}-{Path(name).name}"
