"""YOLO labels: a text file a photo, with rows of `class cx cy w h` as fractions of the photo."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from ...utils.boxes import Detections, to_centred
from ...utils.errors import InputError
from ...utils.files import read_text
from ...utils.names import clean_name
from ...utils.photos import photo_size
from ..samples import MAX_LABEL_FILE_BYTES, MAX_LABELS_PER_PHOTO, Sample, make_sample, report_left_out
from ..subsets import Subsets
from .pairing import PHOTO_FOLDERS

_NAME_FILES = ("classes.txt", "classes.names", "obj.names", "_darknet.labels")
_MAX_UNNAMED_CLASSES = 1000
_CVAT_FOLDER = re.compile("obj_(.+)_data")
# Labelling tools let a box stray a little over the edge; a value beyond this is in pixels.
_LOWEST, _HIGHEST = -0.5, 1.5


def label_path(photo: Path) -> Path | None:
    """Under `labels` in place of `images`, as YOLOv5 has it; or else beside the photo or in `labels` there."""
    parts = photo.parent.parts
    indices = [index for index, part in enumerate(parts) if part.lower() in PHOTO_FOLDERS][::-1]
    twins = [Path(*parts[:index], name, *parts[index + 1 :]) for index in indices for name in ("labels", "Labels")]
    folders = [*twins[:2], photo.parent, photo.parent / "labels", *twins[2:]]
    candidates = (folder / f"{photo.stem}{suffix}" for folder in folders for suffix in (".txt", ".TXT"))
    return next((path for path in candidates if path.is_file()), None)


def read_folder(photos: Sequence[Path], files: Sequence[Path]) -> tuple[list[str], list[Sample]]:
    listings = [path for path in files if path.name.lower() in _NAME_FILES]
    names = _read_names(listings[0]) if listings else []
    for other in listings[1:]:
        if _read_names(other) != names:
            raise InputError(f"{listings[0]} and {other} list different classes; give each folder to --data apart")
    samples = read_samples(photos, len(names) or _MAX_UNNAMED_CLASSES)
    report_unused(files, photos, "for want of a photo of the same name")
    highest = max(int(sample.labels.class_id.max(initial=0)) for sample in samples)
    return names or [f"class{i}" for i in range(highest + 1)], samples


def _read_names(path: Path) -> list[str]:
    return [clean_name(line) for line in read_text(path, MAX_LABEL_FILE_BYTES).splitlines() if line.strip()]


def cvat_subsets(folder: Path, photos: Sequence[Path]) -> Subsets:
    """CVAT's YOLO 1.1 has a folder a subset. A lone `obj_train_data` is what it calls a task that has none."""
    subsets: dict[str, list[Path]] = {}
    for photo in photos:
        for match in filter(None, map(_CVAT_FOLDER.fullmatch, photo.parent.relative_to(folder).parts)):
            subsets.setdefault(match[1], []).append(photo)
    return {} if subsets.keys() == {"train"} else subsets


def report_unused(files: Iterable[Path], photos: Iterable[Path], why: str) -> None:
    """Count the files that hold labels, but not for any of these photos."""
    used = {path.resolve() for path in map(label_path, photos) if path}
    unused = []
    for path in {path.resolve() for path in files if path.suffix.lower() == ".txt"} - used:
        with suppress(InputError, OSError):
            unused += [path] if read_rows(path, _MAX_UNNAMED_CLASSES) else []
    report_left_out(unused, why, "label file")


def read_samples(photos: Sequence[Path], classes: int, has_keypoints: bool = False) -> list[Sample]:
    """A photo with no label file, or an empty one, is background."""
    samples = []
    for photo in photos:
        width, height = size = photo_size(photo)
        labels = label_path(photo)
        rows = read_rows(labels, classes, has_keypoints) if labels else []
        pixels = [(c, x1 * width, y1 * height, x2 * width, y2 * height) for c, x1, y1, x2, y2 in rows]
        samples.append(make_sample(photo, size, pixels))
    return samples


def read_rows(path: Path, classes: int, has_keypoints: bool = False) -> list[tuple[float, ...]]:
    rows: list[tuple[float, ...]] = []
    for number, line in enumerate(read_text(path, MAX_LABEL_FILE_BYTES).splitlines(), 1):
        if fields := _fields(line):
            if len(rows) == MAX_LABELS_PER_PHOTO:
                raise InputError(f"{path}: a photo may have at most {MAX_LABELS_PER_PHOTO:,} labels")
            try:
                rows.append(_parse_row(fields[:5] if has_keypoints else fields, classes))
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
    return rows


def _fields(line: str) -> list[str]:
    spaced = line.partition("#")[0].replace(";", " ").replace(", ", " ").split()
    # Between spaces a comma is a decimal mark; with no spaces it is the separator.
    return [f for f in spaced[0].split(",") if f] if len(spaced) == 1 else [f.replace(",", ".") for f in spaced]


def _parse_row(fields: list[str], classes: int) -> tuple[float, ...]:
    is_polygon = len(fields) >= 7 and len(fields) % 2 == 1
    try:
        label, *values = map(float, fields if is_polygon else fields[:5])
    except ValueError:
        values = []
    if not values or not (is_polygon or len(fields) in (5, 6)) or not all(map(math.isfinite, [label, *values])):
        raise ValueError(f"expected 'class cx cy w h' in numbers, not '{' '.join(fields)[:80]}'")
    if not (label.is_integer() and 0 <= label < classes):
        raise ValueError(f"class {fields[0]} is out of range: the data has classes 0 to {classes - 1}")
    if not all(_LOWEST <= value <= _HIGHEST for value in values):
        raise ValueError("coordinates must be fractions of the photo, from 0 to 1; these look like pixels")
    if is_polygon:
        return label, min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])
    x, y, width, height = values
    if width < 0 or height < 0:
        raise ValueError("a box's width and height can't be negative")
    return label, x - width / 2, y - height / 2, x + width / 2, y + height / 2


def format_rows(boxes: Detections, size: tuple[int, int], with_confidence: bool = False) -> str:
    columns = np.column_stack([to_centred(boxes.xyxy) / (size * 2), boxes.confidence])[:, : 4 + with_confidence]
    rows = zip(boxes.class_id, columns, strict=True)
    return "".join(f"{class_id} {' '.join(f'{value:.6f}' for value in row)}\n" for class_id, row in rows)
