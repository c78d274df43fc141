"""`--data`: YAMLs and folders in, one data set out. Nothing is cached, and nothing is written beside the photos."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..utils.console import counted, log
from ..utils.errors import reject_typos
from ..utils.files import error_context
from ..utils.yaml_files import find_yaml, read_yaml
from . import data_yaml
from .classes import parse_roles
from .folders import read_folder
from .formats import cplid
from .samples import PARTS, Dataset, merge
from .splits import split_by_group

DEFAULT_SPLIT = "unseen"


def load_dataset(
    sources: Sequence[str], split: str | None = None, single_class: bool = False, hold_out: bool = True
) -> Dataset:
    """Several sources become one set, with classes matched by name. `split` chooses among CPLID's splits.

    With `hold_out`, a source that has no validation part is given one.
    """
    datasets = [_read(source, split or DEFAULT_SPLIT) for source in sources]
    dataset = _with_validation(sources, datasets) if hold_out else merge(datasets)
    return dataset.renumbered(["item"], np.zeros(len(dataset.names), np.int64)) if single_class else dataset


def _read(source: str, split: str) -> Dataset:
    path = Path(source).expanduser().absolute()
    if not path.is_dir():
        return _read_yaml(find_yaml(source, "data").absolute(), split)
    described = _own_yamls(path)
    return _read_yaml(described[0], split) if len(described) == 1 else _read_folder(path, split)


def _own_yamls(folder: Path) -> list[Path]:
    """The data YAMLs in a folder, or in its only subfolder, as unpacking an archive often leaves them."""
    inside = [path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "__MACOSX"))]
    if len(inside) == 1 and inside[0].is_dir():
        return _own_yamls(inside[0])
    return [path for path in inside if path.match("*.y*ml") and data_yaml.describes_a_set(path)]


def _read_folder(folder: Path, split: str) -> Dataset:
    return cplid.read_dataset(folder, split) if cplid.is_cplid(folder) else read_folder(folder)


def _read_yaml(path: Path, split: str) -> Dataset:
    content = read_yaml(path)
    with error_context(path):
        subsets = data_yaml.subset_entries(path, content)
        reject_typos([key for key in content if key in PARTS or key not in subsets], data_yaml.KEYS)
        root = data_yaml.find_root(path, content)
        dataset = data_yaml.read_dataset(root, content, subsets) if subsets else _read_folder(root, split)
        return replace(dataset, roles=parse_roles(content.get("roles") or {}, dataset.names))


def _with_validation(sources: Sequence[str], datasets: Sequence[Dataset]) -> Dataset:
    """The sets with no validation part are split together, since two flights may show the same tower."""
    dataset, pairs = merge(datasets), zip(sources, datasets, strict=True)
    unsplit = {source: each for source, each in pairs if each.parts.get("train") and not each.parts.get("val")}
    if not unsplit:
        return dataset
    free = {sample.path for each in unsplit.values() for sample in each.parts["train"]}
    given = dataset.parts.get("val", [])
    parts = split_by_group(dataset.parts["train"], given, free)
    held, verb = len(parts["val"]) - len(given), "has" if len(unsplit) == 1 else "have"
    log.info(f"{', '.join(unsplit)} {verb} no validation part, so one is held out: {counted(held, 'photo')}.")
    return replace(dataset, parts={**dataset.parts, **parts})
