"""`anchors`: fit anchors to the training labels, and compare them with the default ones."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from ..data.anchors import AnchorFit, fit_anchors, measure_fit, size_iou
from ..data.dataset import load_dataset
from ..data.samples import label_sizes
from ..models.config import DEFAULT_IMGSZ, DEFAULT_MODEL, anchor_rows, read_config
from ..utils import plots
from ..utils.console import log, table
from ..utils.files import read_text, write_atomic
from ..utils.yaml_files import find_yaml
from .anchors_options import AnchorsOptions
from .common import run_folder
from .options import as_list

_PLOTTED_LABELS = 5000
# The key's line, and the indented, listed or blank lines under it.
_ANCHORS_ENTRY = re.compile(r"^anchors *:.*\n(?:(?:[ \t#-].*)?\n)*?(?=(?:\n|#.*\n)*(?:\w|\Z))", re.MULTILINE | re.I)


@dataclass(frozen=True)
class AnchorsResult:
    folder: Path
    anchors: list[list[float]]
    """One row of w, h pairs for each level, from the finest."""
    fit: AnchorFit
    default_fit: AnchorFit


def run(options: AnchorsOptions) -> AnchorsResult:
    defaults = read_config(options.cfg or DEFAULT_MODEL).anchors
    imgsz = options.imgsz or DEFAULT_IMGSZ
    sizes = label_sizes(load_dataset(as_list(options.data), options.split).part("train"), imgsz)
    anchors = fit_anchors(sizes, options.metric, (len(defaults), defaults.shape[1]), options.seed)
    rows, fits = anchor_rows(anchors), {"default": measure_fit(sizes, defaults), "fitted": measure_fit(sizes, anchors)}

    folder = run_folder(options, "anchors")
    entry = f"anchors:  # K-means++ ({options.metric}) at {imgsz} pixels\n" + "".join(f"  - {row}\n" for row in rows)
    write_atomic(folder / "anchors.yaml", entry.encode())
    if options.cfg:
        source = find_yaml(options.cfg, "models")
        is_taken = source.name == "anchors.yaml" or source.parent.resolve() == folder.resolve()
        write_atomic(
            folder / f"{source.stem}{'-fitted' * is_taken}.yaml", _with_entry(read_text(source), entry).encode()
        )
    shown = sizes[:: max(1, len(sizes) // _PLOTTED_LABELS)]
    offsets = shown[:, None] - anchors.reshape(-1, 2)
    distances = (offsets**2).sum(-1) if options.metric == "euclidean" else -size_iou(shown, anchors)
    plots.anchor_clusters(folder / "anchors.png", shown, distances.argmin(1), anchors, defaults)

    figures = [[name, f"{fit.mean_iou:.4f}", f"{fit.best_possible_recall:.4f}"] for name, fit in fits.items()]
    log.info(f"{entry}\n{table([[f'{len(sizes):,} labels', 'mean IoU', 'best possible recall'], *figures])}")
    log.info(f"Results are in {folder}")
    return AnchorsResult(folder, rows, fits["fitted"], fits["default"])


def _with_entry(text: str, entry: str) -> str:
    """Swap the anchors in the text itself, to keep its comments; a layout that defeats that is written anew."""
    wanted = {key: value for key, value in yaml.safe_load(text).items() if str(key).lower() != "anchors"}
    wanted |= yaml.safe_load(entry)
    edited = _ANCHORS_ENTRY.sub(entry, f"{text.rstrip()}\n", count=1)
    try:
        if yaml.safe_load(edited) == wanted:
            return edited
    except yaml.YAMLError:
        pass
    return yaml.safe_dump(wanted, sort_keys=False, default_flow_style=None, allow_unicode=True)
