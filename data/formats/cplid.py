"""CPLID as its authors publish it, with the three splits that the project reports on."""

import csv
from pathlib import Path

from ...utils.console import log
from ...utils.files import PACKAGE_ROOT, read_text, walk_files
from ...utils.photos import find_photos
from ..samples import Dataset
from ..splits import split_at_random
from . import voc
from .pairing import PhotoIndex

NAMES = ["insulator", "defect"]
_FOLDERS = ("Defective_Insulators", "Normal_Insulators")
_PAPER_B_VALIDATION_SHARE = 0.6


def is_cplid(folder: Path) -> bool:
    return all((folder / name / "images").is_dir() for name in _FOLDERS)


def read_dataset(folder: Path, split: str) -> Dataset:
    samples = []
    for name in _FOLDERS:
        labels = [path for path in walk_files(folder / name / "labels") if path.suffix.lower() == ".xml"]
        samples += voc.read_labels(PhotoIndex(find_photos(folder / name / "images")), labels).samples(NAMES)
    if split == "paper-b":
        return Dataset(NAMES, split_at_random(samples, _PAPER_B_VALIDATION_SHARE), split)
    listing = csv.DictReader(read_text(PACKAGE_ROOT / "data" / "cplid-splits.csv").splitlines())
    part_of = {row["image"]: row[split] for row in listing}
    dataset = Dataset(NAMES, {"train": [], "val": []}, split)
    names = [sample.path.relative_to(folder).as_posix() for sample in samples]
    for sample, name in zip(samples, names, strict=True):
        dataset.parts[part_of.get(name, "train")].append(sample)
    if added := sorted(set(names) - part_of.keys()):
        log.warning(f"{len(added)} photos such as {added[0]} are not CPLID's own; they join the training part")
    return dataset
