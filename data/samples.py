"""A labelled photo, and a set of them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..utils.boxes import Array, Detections, sides
from ..utils.console import counted, log
from ..utils.errors import InputError
from ..utils.names import distinct_names, ids_by_name
from .classes import ClassInfo

PARTS = ("train", "val", "test")
MAX_LABELS_PER_PHOTO = 10_000
MAX_LABEL_FILE_BYTES = 16 << 20


@dataclass(frozen=True)
class Sample:
    path: Path
    size: tuple[int, int]
    """Upright (width, height)."""
    labels: Detections


@dataclass(frozen=True)
class Dataset:
    names: list[str]
    parts: dict[str, list[Sample]] = field(default_factory=dict)
    split: str | None = None
    """The named split that chose the parts, where one did."""
    roles: list[ClassInfo] = field(default_factory=list)
    """Of those classes whose role a data YAML states."""

    def part(self, name: str) -> list[Sample]:
        if name == "all" and (everything := [sample for samples in self.parts.values() for sample in samples]):
            return everything
        if not self.parts.get(name):
            held = ", ".join(part for part, samples in self.parts.items() if samples) or "none"
            raise InputError(f"the data has no '{name}' photos (its parts: {held})")
        return self.parts[name]

    def labelled_names(self, samples: Sequence[Sample]) -> list[str]:
        used = {i for sample in samples for i in sample.labels.class_id.tolist()}
        return [name for i, name in enumerate(self.names) if i in used]

    def renumbered(self, names: Sequence[str], new_ids: Array | None = None) -> "Dataset":
        """The same labels under the ids of `names`, matched by name unless `new_ids` says otherwise."""
        ids = ids_by_name(self.names, names) if new_ids is None else new_ids
        parts = {
            part: [replace(sample, labels=sample.labels.renumbered(ids)) for sample in samples]
            for part, samples in self.parts.items()
        }
        return replace(self, names=list(names), parts=parts)


def merge(datasets: Sequence[Dataset]) -> Dataset:
    if len(datasets) == 1:
        return datasets[0]
    names = distinct_names(name for dataset in datasets for name in dataset.names)
    parts: dict[str, list[Sample]] = {}
    for dataset in datasets:
        for part, samples in dataset.renumbered(names).parts.items():
            parts.setdefault(part, []).extend(samples)
    split = next((dataset.split for dataset in datasets if dataset.split), None)
    return Dataset(names, parts, split, [role for dataset in datasets for role in dataset.roles])


def make_sample(path: Path, size: tuple[int, int], rows: Iterable[Sequence[float]]) -> Sample:
    """From rows of (class, x1, y1, x2, y2) in pixels: corners ordered and clipped, repeats and empty boxes dropped."""
    table = np.array(list(dict.fromkeys(map(tuple, rows))), np.float64).reshape(-1, 5)
    if len(table) > MAX_LABELS_PER_PHOTO:
        raise InputError(f"{path}: a photo may have at most {MAX_LABELS_PER_PHOTO:,} labels")
    corners = np.sort(table[:, 1:].reshape(-1, 2, 2), axis=1).clip(0, size).reshape(-1, 4)
    labels = Detections.of(corners, table[:, 0]).with_area()
    if len(labels) < len(table):
        log.warning(f"{path}: left out {len(table) - len(labels)} boxes that are empty or wholly outside the photo")
    return Sample(path, size, labels)


def counted_with_example(items: Collection[Path | str], noun: str = "photo") -> str:
    return f"{counted(len(items), noun)} ({min(map(str, items))}{', ...' * (len(items) > 1)})"


def report_left_out(items: Collection[Path | str], why: str, noun: str = "photo") -> None:
    if items:
        log.warning(f"left out {why}: {counted_with_example(items, noun)}")


def label_sizes(samples: Sequence[Sample], imgsz: int) -> Array:
    """Every label's (w, h) with its photo's long side scaled to `imgsz`."""
    return np.concatenate([sides(sample.labels.xyxy) * (imgsz / max(sample.size)) for sample in samples])
