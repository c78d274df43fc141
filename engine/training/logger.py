"""What a run shows of itself: console lines, results.csv, TensorBoard and images."""

import csv
import importlib.util
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...data.batches import Batch
from ...models.network import Network
from ...models.sparsity import gamma_magnitudes, sparse_share
from ...utils import plots
from ...utils.boxes import Array, Detections, to_corners
from ...utils.console import log
from ...utils.drawing import contact_sheet, draw_detections
from ...utils.files import write_atomic
from ...utils.photos import write_photo
from ..metrics import Metrics
from .loss import LOSS_NAMES

_LOSS_COLUMNS = [f"train/{name}_loss" for name in LOSS_NAMES]
_METRIC_COLUMNS = ["metrics/precision", "metrics/recall", "metrics/mAP_0.5", "metrics/mAP_0.5:0.95"]
_SPARSE_COLUMN = "train/sparse_share"
_HEADINGS = dict(
    zip(
        [*_LOSS_COLUMNS, *_METRIC_COLUMNS, _SPARSE_COLUMN],
        [*LOSS_NAMES, "P", "R", "mAP@0.5", "@0.5:0.95", "near zero"],
        strict=True,
    )
)
_COLUMNS = ["epoch", *_HEADINGS, "x/lr0", "seconds"]


def epoch_row(epoch: int, losses: Sequence[float], metrics: Metrics | None, network: Network) -> dict[str, float]:
    row = {"epoch": epoch, **dict(zip(_LOSS_COLUMNS, losses, strict=True)), _SPARSE_COLUMN: sparse_share(network)}
    if metrics:
        row |= zip(_METRIC_COLUMNS, (metrics.precision, metrics.recall, metrics.map50, metrics.map), strict=True)
    return row


class TrainingLogger:
    def __init__(self, folder: Path, with_plots: bool, is_silent: bool = False) -> None:
        self.folder, self.with_plots = folder, with_plots and not is_silent
        self._board: Any = None
        if not is_silent and importlib.util.find_spec("tensorboard"):
            from torch.utils.tensorboard import SummaryWriter

            self._board = SummaryWriter(str(folder))
        log.info("epoch" + "".join(f"{heading:>10}" for heading in (*_HEADINGS.values(), "seconds")))

    def record(self, rows: Sequence[Mapping[str, float]]) -> None:
        """Show the newest row. The file is written whole, so a resumed run can't repeat or lose a row."""
        row = rows[-1]
        cells = "".join(f"{row[column]:10.4f}" if column in row else " " * 10 for column in _HEADINGS)
        log.info(f"{row['epoch']:5}{cells}{row['seconds']:10.0f}")
        text = io.StringIO()
        writer = csv.DictWriter(text, _COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows({column: f"{value:.6g}" for column, value in each.items()} for each in rows)
        write_atomic(self.folder / "results.csv", text.getvalue().encode())
        if self._board:
            for column in row.keys() - {"epoch"}:
                self._board.add_scalar(column, row[column], row["epoch"])

    def show_batch(self, batch: Batch, names: Sequence[str]) -> None:
        if not self.with_plots:
            return
        images = (batch.images[:16] * 255).byte().permute(0, 2, 3, 1).cpu().numpy()
        targets = batch.targets.cpu().numpy()
        owned = (targets[(targets[:, 0] == number) & (targets[:, 4] > 0)] for number in range(len(images)))
        labels = (Detections.of(to_corners(rows[:, 2:]), rows[:, 1]) for rows in owned)
        marked = [draw_detections(*pair, names, show_confidence=False) for pair in zip(images, labels, strict=True)]
        write_photo(self.folder / "train_batch0.jpg", contact_sheet(marked))

    def close(self, rows: Sequence[Mapping[str, float]], network: Network, first_gammas: Array | None) -> None:
        if self._board:
            self._board.close()
        if self.with_plots and rows:
            series = {column: np.array([(r["epoch"], r[column]) for r in rows if column in r]) for column in _HEADINGS}
            plots.training_curves(self.folder / "results.png", series)
            if first_gammas is not None:
                stages = {"at the start": first_gammas, "at the end": gamma_magnitudes(network)}
                plots.gamma_histogram(self.folder / "gamma_histogram.png", stages)
