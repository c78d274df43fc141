"""Which files a run wrote. They are never inspected as photos, and they alone may be replaced."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ...utils.errors import InputError
from ...utils.files import beside, walk_files
from ...utils.photos import has_exif
from ..records import PLAN_FILE, RECORDS, RunPlan
from .crops import REPORT_FILES
from .kinds import Kind
from .sources import as_sources

REPORTS = (
    *("findings.csv", "photos.csv", "tower_status.csv", "predictions.csv"),
    *("findings.geojson", "findings.kml", "report.html"),
)
LOCK_FILE = Path(RECORDS, "lock")
_OF_OTHER_VERBS = ("weights/last.safetensors", "metrics.json", "prune.json")


class RunFiles:
    """The paths, relative to its folder, that a run with this plan may write."""

    def __init__(self, plan: RunPlan) -> None:
        sources = [each for each in as_sources(Path(), plan.files) if each.kind in (Kind.PHOTO, Kind.VIDEO, Kind.LIVE)]
        self._options = plan.options
        self._copies = set() if plan.options["nosave"] else {each.copy_name for each in sources}
        self._stems = {each.name.with_name(each.stem) for each in sources}

    def __contains__(self, name: Path) -> bool:
        top = name.parts[0]
        if name in self._copies or top in (RECORDS, REPORT_FILES) or str(name) in REPORTS:
            return True
        if top == "labels" and self._options["save_txt"] and name.suffix == ".txt":
            return self._is_named_after_a_source(name.parts[1:])
        is_crop = top == "crops" and self._options["save_crop"] and name.suffix == ".jpg"
        return is_crop and self._is_named_after_a_source(name.parts[2:])

    def _is_named_after_a_source(self, parts: Sequence[str]) -> bool:
        """The numbers of a frame and of a crop may follow its stem."""
        stem = Path(*parts).with_suffix("").as_posix() if parts else ""
        return any(Path(re.sub(rf"(_\d+){{{count}}}$", "", stem)) in self._stems for count in range(3))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    (folder / RECORDS).mkdir(exist_ok=True)
    try:
        lock = FileLock(folder / LOCK_FILE).acquire(blocking=False)
    except Timeout:
        raise InputError(f"another run is writing to {folder}; wait for it, or choose another --name") from None
    with lock:
        yield


def written_by_its_run(folder: Path) -> Callable[[Path], bool]:
    """A test for the files in a folder. A run's images have no EXIF, so one that has is a user's, whatever its name."""
    if not (folder / PLAN_FILE).is_file():
        return lambda path: path == folder / LOCK_FILE
    own = RunFiles(RunPlan.load(folder))
    return lambda path: path.relative_to(folder) in own and not has_exif(path)


def check_nothing_is_lost(folder: Path, plan: RunPlan) -> None:
    wanted, is_replaceable = RunFiles(plan), written_by_its_run(folder)
    for path in walk_files(folder, on_error=lambda _: None):
        if path.relative_to(folder) in wanted and not is_replaceable(path):
            raise InputError(f"{path} would be written over, and no run wrote it; choose another --name")


def remove_earlier_run(folder: Path) -> None:
    """Its plan goes last, so that after a kill what is left is still known to be a run's."""
    is_own, kept = written_by_its_run(folder), (folder / PLAN_FILE, folder / LOCK_FILE)
    doomed = [
        path for path in walk_files(folder, lambda _: None, follow_links=False) if path not in kept and is_own(path)
    ]
    for path in (*doomed, *(beside(folder / name) for name in REPORTS)):
        with suppress(PermissionError if path.suffix == ".csv" else FileNotFoundError):  # open in Excel
            path.unlink(missing_ok=True)
    for parent in sorted({each for path in doomed for each in path.parents if folder in each.parents}, reverse=True):
        with suppress(OSError):
            parent.rmdir()


def without_results(root: Path, files: Sequence[Path]) -> list[Path]:
    """Less what runs wrote at or below `root`. A run is known by its records, whatever its folder is called."""

    @functools.cache
    def tests_for(folder: Path) -> list[Callable[[Path], bool]]:
        above = tests_for(folder.parent) if root in folder.parents else []
        try:
            if folder != root and any((folder / name).is_file() for name in _OF_OTHER_VERBS):
                return [lambda _: True]
            if not (folder / PLAN_FILE).is_file():
                return above
            is_own = written_by_its_run(folder)
        except (InputError, OSError):
            return above
        return [*above, is_own, lambda path: bool(re.fullmatch(r"dataset\d*", path.relative_to(folder).parts[0]))]

    return [path for path in files if not any(test(path) for test in tests_for(path.parent))]
