"""What a run shows of itself: console lines, results.csv, TensorBoard and images."""

import csv
import importlib.util
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...data.batches import Batch, DenseBatch
from ...models.network import Network
from ...models.sparsity import gamma_magnitudes, sparse_share
from ...utils import plots
from ...utils.boxes import Array, Detections, to_corners
from ...utils.console import log
from ...utils.drawing import contact_sheet, draw_detections
from ...utils.files import write_atomic
from ...utils.photos import write_photo
from ..metrics import Metrics

_METRIC_HEADINGS = {
    "metrics/precision": "P",
    "metrics/recall": "R",
    "metrics/mAP_0.5": "mAP@0.5",
    "metrics/mAP_0.5:0.95": "@0.5:0.95",
}
_SPARSE_COLUMN = "train/sparse_share"


class TrainingLogger:
    def __init__(
        self, folder: Path, loss_names: Sequence[str], with_plots: bool, is_rank_zero: bool, prefix: str
    ) -> None:
        self.folder, self.with_plots = folder, with_plots and is_rank_zero
        self.prefix = prefix
        self._losses = {f"train/{name}_loss": name for name in loss_names}
        self._headings = {**self._losses, **_METRIC_HEADINGS, _SPARSE_COLUMN: "near zero"}
        self._board: Any = None
        if is_rank_zero and importlib.util.find_spec("tensorboard"):
            from torch.utils.tensorboard import SummaryWriter

            self._board = SummaryWriter(str(folder))
        log.info("epoch" + "".join(f"{heading:>10}" for heading in (*self._headings.values(), "seconds")))

    def row(self, epoch: int, losses: Sequence[float], metrics: Metrics | None, network: Network) -> dict[str, float]:
        row = {"epoch": epoch, **dict(zip(self._losses, losses, strict=True)), _SPARSE_COLUMN: sparse_share(network)}
        if metrics:
            row |= zip(_METRIC_HEADINGS, (metrics.precision, metrics.recall, metrics.map50, metrics.map), strict=True)
        return row

    def record(self, rows: Sequence[Mapping[str, float]]) -> None:
        """Show the newest row. The file is written whole, so a resumed run can't repeat or lose a row."""
        row = rows[-1]
        cells = "".join(f"{row[column]:10.4f}" if column in row else " " * 10 for column in self._headings)
        log.info(f"{row['epoch']:5}{cells}{row['seconds']:10.0f}")
        text = io.StringIO()
        writer = csv.DictWriter(text, ["epoch", *self._headings, "x/lr0", "seconds"], lineterminator="\n")
        writer.writeheader()
        writer.writerows({column: f"{value:.6g}" for column, value in each.items()} for each in rows)
        write_atomic(self.folder / f"{self.prefix}results.csv", text.getvalue().encode())
        if self._board:
            for column in row.keys() - {"epoch"}:
                self._board.add_scalar(self.prefix + column, row[column], row["epoch"])

    def show_batch(self, batch: Batch, names: Sequence[str]) -> None:
        if not self.with_plots:
            return
        images = (batch.images[:16] * 255).byte().permute(0, 2, 3, 1).cpu().numpy()
        targets = np.zeros((0, 6)) if isinstance(batch, DenseBatch) else batch.targets.cpu().numpy()
        owned = (targets[(targets[:, 0] == number) & (targets[:, 4] > 0)] for number in range(len(images)))
        labels = (Detections.of(to_corners(rows[:, 2:]), rows[:, 1]) for rows in owned)
        marked = [draw_detections(*pair, names, show_confidence=False) for pair in zip(images, labels, strict=True)]
        write_photo(self.folder / f"{self.prefix}train_batch0.jpg", contact_sheet(marked))

    def close(self, rows: Sequence[Mapping[str, float]], network: Network, first_gammas: Array | None) -> None:
        if self._board:
            self._board.close()
        if self.with_plots and rows:
            series = {
                column: np.array([(r["epoch"], r[column]) for r in rows if column in r]) for column in self._headings
            }
            plots.training_curves(self.folder / f"{self.prefix}results.png", series)
            if first_gammas is not None:
                stages = {"at the start": first_gammas, "at the end": gamma_magnitudes(network)}
                plots.gamma_histogram(self.folder / f"{self.prefix}gamma_histogram.png", stages)
