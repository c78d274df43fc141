"""What all formats but YOLO's share: named boxes in pixels, on a photo of a stated size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...utils.errors import InputError
from ...utils.names import distinct_names, ids_by_name
from ...utils.photos import photo_size
from ..samples import Sample, make_sample, report_left_out

_TOLERANCE = 0.03


@dataclass(frozen=True)
class Annotation:
    """One label file's account of one photo."""

    source: Path
    stated_size: tuple[float, float]
    boxes: list[tuple[str, list[float]]]
    boxless: int = 0
    """How many of its shapes, such as points, give no box."""


@dataclass(frozen=True)
class Labelling:
    """What one format's files say of a folder's photos."""

    annotations: dict[Path, list[Annotation]] = field(default_factory=dict)
    listed_names: list[str] = field(default_factory=list)
    subsets: dict[str, list[Path]] = field(default_factory=dict)
    orphans: list[Path] = field(default_factory=list)
    """Label files whose photo is missing."""

    def add(self, photo: Path, annotation: Annotation, subset: str) -> None:
        self.annotations.setdefault(photo, []).append(annotation)
        self.subsets.setdefault(subset, []).append(photo)

    def photos_with_boxes(self) -> set[Path]:
        return {photo for photo, found in self.annotations.items() if any(each.boxes for each in found)}

    def names(self) -> list[str]:
        """Those that no file lists are alphabetical, so that ids don't depend on the order of files."""
        used = {name for found in self.annotations.values() for each in found for name, _ in each.boxes}
        return distinct_names([*self.listed_names, *sorted(used, key=lambda name: (name.casefold(), name.swapcase()))])

    def samples(self, names: Sequence[str]) -> list[Sample]:
        boxless = [photo for photo, found in self.annotations.items() for each in found for _ in range(each.boxless)]
        report_left_out(boxless, "as points or regions to ignore", "shape")
        report_left_out(self.orphans, "for want of a photo of the same name", "label file")
        return [_to_sample(photo, found, names) for photo, found in self.annotations.items()]


def _to_sample(photo: Path, annotations: Sequence[Annotation], names: Sequence[str]) -> Sample:
    size = photo_size(photo)
    rows = []
    for annotation in annotations:
        x, y = _scale(annotation, size) if annotation.boxes else (1, 1)
        ids = ids_by_name([name for name, _ in annotation.boxes], names)
        for class_id, (name, (x1, y1, x2, y2)) in zip(ids, annotation.boxes, strict=True):
            if class_id < 0:
                raise InputError(f"{annotation.source}: class '{name}' is not among {', '.join(names)}")
            if not math.isfinite(x1 + y1 + x2 + y2):
                raise InputError(f"{annotation.source}: a box of {photo.name} has a corner that is no number")
            rows.append((class_id, x1 * x, y1 * y, x2 * x, y2 * y))
    return make_sample(photo, size, rows)


def _scale(annotation: Annotation, size: tuple[int, int]) -> tuple[float, float]:
    """Photos are often shrunk after labelling, and the boxes follow. A size that the boxes overflow is a wrong one."""
    stated = np.array(annotation.stated_size)
    reach = np.array([box for _, box in annotation.boxes]).reshape(-1, 2).max(0) / (1 + _TOLERANCE)
    if not (stated > 0).all() or ((reach > stated).any() and (reach <= size).all()):
        return 1, 1
    x, y = size / stated
    if not math.isclose(x, y, rel_tol=_TOLERANCE):
        raise InputError(
            f"{annotation.source}: its boxes are for a {stated[0]:g}×{stated[1]:g} photo, but upright the photo is "
            f"{size[0]}×{size[1]}; either that size is wrong, or the photo was turned or cropped after labelling"
        )
    return x, y
