"""The files that `detect` writes for one photo: its marked-up copy, its labels, its crops and its rows."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..data.formats.yolo import format_rows
from ..utils.boxes import Array, Detections
from ..utils.drawing import mark_up
from ..utils.names import string_id
from ..utils.photos import size_of, write_photo
from .options import DetectOptions
from .sources import SourcePhoto
from .zoom.owners import NO_STRING, string_of_each

_CROP_MARGIN = 10
_NOT_IN_A_FOLDER_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$')


def needs_pixels(options: DetectOptions) -> bool:
    return options.save_crop or not options.nosave


def write_pictures(
    folder: Path, photo: SourcePhoto, picture: Array, found: Detections, names: Sequence[str], options: DetectOptions
) -> None:
    if not options.nosave:
        marked = mark_up(picture, found, names, options.line_thickness, not options.hide_labels, not options.hide_conf)
        write_photo(folder / photo.name, marked)
    if options.save_crop:
        windows = (found.xyxy + _CROP_MARGIN * np.array([-1, -1, 1, 1])).round().clip(0, size_of(picture) * 2)
        for number, (x1, y1, x2, y2) in enumerate(windows.astype(int)):
            class_folder = _NOT_IN_A_FOLDER_NAME.sub("_", names[found.class_id[number]]) or "_"
            name = photo.name.with_name(f"{photo.stem}_{number + 1}.jpg")
            write_photo(folder / "crops" / class_folder / name, picture[y1:y2, x1:x2])


def write_labels(folder: Path, photo: SourcePhoto, size: tuple[int, int], found: Detections, confidence: bool) -> None:
    """A photo with no finds gets an empty file, which tells it from one that was never read."""
    path = folder / "labels" / photo.name.with_name(f"{photo.stem}.txt")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(format_rows(found, size, confidence))


def find_rows(found: Detections, names: Sequence[str]) -> list[list[object]]:
    """Class, confidence, corners and the number of the find's string on its photo, from 1."""
    numbers = np.cumsum(found.class_id == string_id(names))
    strings = ["" if owner == NO_STRING else int(numbers[owner]) for owner in string_of_each(found, string_id(names))]
    return [
        [names[class_id], round(float(confidence), 4), *(round(value, 1) for value in box), string]
        for box, class_id, confidence, string in zip(
            found.xyxy.tolist(), found.class_id, found.confidence, strings, strict=True
        )
    ]
