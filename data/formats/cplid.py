"""CPLID as its authors publish it, with the three splits that the project reports on."""

import csv
from pathlib import Path

from ...utils.errors import InputError
from ...utils.files import PACKAGE_ROOT, read_text, walk_files
from ...utils.photos import photos_below
from ..samples import Dataset
from ..splits import split_at_random
from . import voc

NAMES = ["insulator", "defect"]
_FOLDERS = ("Defective_Insulators", "Normal_Insulators")
_PAPER_B_VALIDATION_SHARE = 0.6


def is_cplid(folder: Path) -> bool:
    return all((folder / name / "images").is_dir() for name in _FOLDERS)


def read_dataset(folder: Path, split: str) -> Dataset:
    samples = []
    for name in _FOLDERS:
        labels = [path for path in walk_files(folder / name / "labels") if path.suffix.lower() == ".xml"]
        samples += voc.read_samples(photos_below(folder / name / "images"), labels, NAMES)[1]
    if split == "paper-b":
        return Dataset(NAMES, split_at_random(samples, _PAPER_B_VALIDATION_SHARE), split)
    listing = csv.DictReader(read_text(PACKAGE_ROOT / "data" / "cplid-splits.csv").splitlines())
    part_of = {row["image"]: row[split] for row in listing}
    dataset = Dataset(NAMES, {"train": [], "val": []}, split)
    for sample in samples:
        name = sample.path.relative_to(folder).as_posix()
        if name not in part_of:
            raise InputError(f"{sample.path} is not one of CPLID's photos; give your own to --data as a second set")
        dataset.parts[part_of[name]].append(sample)
    return dataset
