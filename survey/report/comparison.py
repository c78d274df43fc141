"""`--since`: the changes as rows, each with its pictures from both flights."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..flight.crops import REPORT_FILES, image_name
from ..worklist.assembly import WorkList, assemble
from ..worklist.changes import Change, compare
from ..worklist.finding import Finding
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
        now, before = _side(work, change.now, change.view), _side(self.earlier, change.before, change.view)
        return {
            **site_columns(change.site),
            "change": change.kind.value,
            **{key: (now if change.now else before)[key] for key in _OF_EITHER},
            **{key: now.get(key) for key in _OF_BOTH},
            **{f"earlier_{key}": before.get(key) for key in _OF_BOTH},
            "earlier_crop": self._copy_name(before.get("crop", "")),
        }

    def copy_pictures(self, folder: Path, earlier_folder: Path) -> None:
        """So that the report still has them when it is sent on."""
        for change in self.changes:
            name = _side(self.earlier, change.before, change.view).get("crop")
            if name and (earlier_folder / name).is_file():
                (folder / _EARLIER).mkdir(parents=True, exist_ok=True)
                shutil.copyfile(earlier_folder / name, folder / self._copy_name(name))

    def _copy_name(self, name: str) -> str:
        return name and f"{_EARLIER}/{self.earlier.plan.flight}-{Path(name).name}"


def _side(work: WorkList, finding: Finding | None, view: int | None) -> dict[str, Any]:
    """One flight's finding or, where it has none, its view of that string."""
    if finding or view is None:
        return finding_row(work, finding) if finding else {}
    record, index = work.records[work.inventory.seen.record[view]], int(work.inventory.seen.index[view])
    crop = record.image_stem and image_name(record.image_stem, index)
    return {"file": record.file, "time": record.capture.time, "crop": crop}
