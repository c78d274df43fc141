"""What YOLOv5's options ask for, for one image: its marked-up copy, its labels and its crops."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from ...data.formats.yolo import format_rows
from ...utils.boxes import Array, Detections
from ...utils.drawing import draw_detections
from ...utils.errors import InputError, suggestion
from ...utils.names import ids_by_name, safe_file_name
from ...utils.photos import size_of, write_photo
from .shots import Shot

_CROP_MARGIN = 10


class OutputOptions(Protocol):
    """Those of `detect`'s options that say what is written for each image."""

    @property
    def classes(self) -> Sequence[str | int]: ...
    @property
    def save_txt(self) -> bool: ...
    @property
    def save_conf(self) -> bool: ...
    @property
    def save_crop(self) -> bool: ...
    @property
    def nosave(self) -> bool: ...
    @property
    def noreport(self) -> bool: ...
    @property
    def line_thickness(self) -> int | None: ...
    @property
    def hide_labels(self) -> bool: ...
    @property
    def hide_conf(self) -> bool: ...


def class_ids(wanted: Sequence[str | int], names: Sequence[str]) -> list[int]:
    """`--classes`, by name or number."""
    ids = []
    for given in map(str, [wanted] if isinstance(wanted, str) else wanted):
        ids.append(int(given) if given.isdecimal() and int(given) < len(names) else int(ids_by_name([given], names)[0]))
        if ids[-1] < 0:
            raise InputError(f"--classes: the weights have no class '{given}'; {suggestion(given, names)}")
    return ids


def asked_for(detections: Detections, names: Sequence[str], classes: Sequence[str | int]) -> Detections:
    return detections[np.isin(detections.class_id, class_ids(classes, names))] if classes else detections


def write_labels_and_crops(
    folder: Path, shot: Shot, image: Array, detections: Detections, names: Sequence[str], options: OutputOptions
) -> None:
    name = shot.source.name
    if options.save_txt:
        # An image with no detections gets an empty file, which tells it from one that was never read.
        path = folder / "labels" / name.with_name(f"{shot.stem}.txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(format_rows(detections, size_of(image), options.save_conf))
    if options.save_crop:
        windows = (detections.xyxy + _CROP_MARGIN * np.array([-1, -1, 1, 1])).round().clip(0, size_of(image) * 2)
        for number, (x1, y1, x2, y2) in enumerate(windows.astype(int)):
            class_folder = safe_file_name(names[detections.class_id[number]])
            crop = folder / "crops" / class_folder / name.with_name(f"{shot.stem}_{number + 1}.jpg")
            write_photo(crop, image[y1:y2, x1:x2])


def mark_up(image: Array, detections: Detections, names: Sequence[str], options: OutputOptions) -> Array:
    """It draws on `image` itself."""
    return draw_detections(
        image, detections, names, options.line_thickness, not options.hide_labels, not options.hide_conf, in_place=True
    )
