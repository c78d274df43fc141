"""Which files a run wrote. They are never inspected as photos, and they alone may be replaced."""

import functools
import hashlib
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ...utils.console import log
from ...utils.errors import InputError
from ...utils.files import HELD_OPEN, beside, read_json, walk_files, write_json
from ...utils.photos import has_exif
from ..records import FORMAT_VERSION, PLAN_FILE, RECORDS, RunPlan
from .crops import REPORT_FILES
from .kinds import Kind
from .sources import as_sources

WORK_ORDERS = "work_order.pdf", "work_order.xlsx"
_LATER_REPORTS = (*WORK_ORDERS, "findings.kmz", "tower_status.geojson", "changes.csv")
"""A folder from 0.3.0 may hold a user's own files of these names, and people fill in the work order."""
_WRITTEN_FILE = Path(RECORDS, "written.json")
_REPORTS = ("findings.csv", "photos.csv", "tower_status.csv", "findings.geojson", "findings.kml", *_LATER_REPORTS)
VISUALIZE_FOLDER = "visualize"
LOCK_FILE = Path(RECORDS, "lock")
_OF_OTHER_VERBS = ("weights/last.safetensors", "metrics.json", "prune.json")


class RunFiles:
    """The paths, relative to its folder, that a run with this plan may write, as `spelled` makes them comparable."""

    def __init__(self, plan: RunPlan, spelled: Callable[[str], str] = str) -> None:
        sources = [each for each in as_sources(Path(), plan.files) if each.kind in (Kind.PHOTO, Kind.VIDEO, Kind.LIVE)]
        self._options, self._spelled = plan.options, spelled
        asked = {"predictions.csv": plan.options["save_csv"], "report.html": not plan.options["noreport"]}
        self._names = {*_REPORTS, *filter(asked.get, asked)}
        if not plan.options["nosave"]:
            self._names |= {spelled(each.copy_name.as_posix()) for each in sources}
        self._stems = {
            (spelled(each.name.with_name(each.stem).as_posix()), each.kind != Kind.PHOTO) for each in sources
        }

    def __contains__(self, path: Path) -> bool:
        name = self._spelled(path.as_posix())
        if name in self._names or name.startswith((f"{RECORDS}/", f"{REPORT_FILES}/")):
            return True
        if re.fullmatch(rf"{VISUALIZE_FOLDER}/.+/(stage\d+_\w+_features|gradcam_[^/]+)\.jpg", name):
            return bool(self._options.get("visualize") or self._options.get("cam_layers"))
        if self._options["save_txt"] and (label := re.fullmatch(r"labels/(.+)\.txt", name)):
            return self._is_a_shot(label[1])
        crop = re.fullmatch(r"crops/[^/]+/(.+)_\d+\.jpg", name)
        return bool(self._options["save_crop"] and crop and self._is_a_shot(crop[1]))

    def _is_a_shot(self, stem: str) -> bool:
        """A photo's stem, or a video's with a frame's number."""
        video, _, frame = stem.rpartition("_")
        return (stem, False) in self._stems or (frame.isdecimal() and (video, True) in self._stems)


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
    own, crops = RunFiles(RunPlan.load(folder)), folder / REPORT_FILES
    return lambda path: path.is_relative_to(crops) or (path.relative_to(folder) in own and not has_exif(path))


def check_nothing_is_lost(folder: Path, plan: RunPlan) -> None:
    """Letter case is ignored, as it is by most disks: a.mp4 would replace A.MP4."""
    wanted, is_replaceable = RunFiles(plan, str.casefold), written_by_its_run(folder)
    for path in walk_files(folder, on_error=lambda _: None):
        if path.relative_to(folder) in wanted and not is_replaceable(path):
            raise InputError(f"{path} would be written over, and no run wrote it; choose another --name")


def note_written_files(folder: Path, written: Path) -> None:
    """Those in `written`, which are about to be moved into the folder."""
    digests = {name: _digest(written / name) for name in _LATER_REPORTS if (written / name).is_file()}
    write_json(folder / _WRITTEN_FILE, {"format_version": FORMAT_VERSION, "digests": _written(folder) | digests})


def set_edited_files_aside(folder: Path) -> None:
    written = _written(folder)
    for path in (folder / name for name in _LATER_REPORTS):
        if path.is_file() and _digest(path) != written.get(path.name):
            names = (path.with_stem(f"{path.stem}-edited{count if count > 1 else ''}") for count in itertools.count(1))
            with suppress(PermissionError):  # it is open, so the new one goes beside it
                aside = path.rename(next(each for each in names if not each.exists()))
                log.warning(f"{path} is not as this run wrote it, so it is kept as {aside.name}")


def _written(folder: Path) -> dict[str, str]:
    return read_json(folder / _WRITTEN_FILE, FORMAT_VERSION)["digests"] if (folder / _WRITTEN_FILE).is_file() else {}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def remove_earlier_run(folder: Path) -> None:
    """Its plan goes last, so that after a kill what is left is still known to be a run's."""
    set_edited_files_aside(folder)
    is_own, kept = written_by_its_run(folder), (folder / PLAN_FILE, folder / LOCK_FILE)
    doomed = [
        path for path in walk_files(folder, lambda _: None, follow_links=False) if path not in kept and is_own(path)
    ]
    for path in (*doomed, *(beside(folder / name) for name in _REPORTS)):
        with suppress(PermissionError if path.suffix in HELD_OPEN else FileNotFoundError):  # open in Excel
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
