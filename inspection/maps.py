"""A reader's output for one image, as maps in that image's pixels."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..models.reader_layout import HEAT_CHANNELS, LOGIT_FIELDS, STRIDE, SUBCELLS, Field, Heatmap
from ..utils.boxes import Array

SUBCELL_SIZE = STRIDE / np.array(SUBCELLS[::-1])
"""A heat map cell's (width, height) in pixels."""


def to_heatmaps(channels: Array) -> Array:
    """HEAT_CHANNELS × rows × columns, as one finer map for each `Heatmap`."""
    _, rows, columns = channels.shape
    spread = channels.reshape(len(Heatmap), *SUBCELLS, rows, columns).transpose(0, 3, 1, 4, 2)
    return spread.reshape(len(Heatmap), rows * SUBCELLS[0], columns * SUBCELLS[1])


def from_heatmaps(heatmaps: Array) -> Array:
    count, height, width = heatmaps.shape
    cells = heatmaps.reshape(count, height // SUBCELLS[0], SUBCELLS[0], width // SUBCELLS[1], SUBCELLS[1])
    return cells.transpose(0, 2, 4, 1, 3).reshape(HEAT_CHANNELS, *cells.shape[1::2])


def cell_centres(rows: int, columns: int) -> Array:
    """rows × columns × (x, y)."""
    return (np.indices((rows, columns), np.float32)[::-1].transpose(1, 2, 0) + 0.5) * STRIDE


@dataclass(frozen=True)
class ReaderMaps:
    heat: Array
    fields: Array
    """Both hold probabilities where the network gave logits."""

    @classmethod
    def decode(cls, output: Array) -> "ReaderMaps":
        logits = HEAT_CHANNELS + LOGIT_FIELDS
        chances = 0.5 + 0.5 * np.tanh(output[:logits] / 2)
        return cls(to_heatmaps(chances[:HEAT_CHANNELS]), np.concatenate([chances[HEAT_CHANNELS:], output[logits:]]))

    def averaged_with_turned(self, turned: "ReaderMaps") -> "ReaderMaps":
        """`turned` are the maps of the same image upside down."""
        fields = turned.fields[:, ::-1, ::-1].copy()
        fields[Field.PINS_RIGHT] = 1 - fields[Field.PINS_RIGHT]
        return ReaderMaps((self.heat + turned.heat[:, ::-1, ::-1]) / 2, (self.fields + fields) / 2)

    def fields_at(self, points: Array) -> Array:
        """Fields × points."""
        columns, rows = (points // STRIDE).astype(int).clip(0, np.array(self.fields.shape[:0:-1]) - 1).T
        return self.fields[:, rows, columns]

    def heat_at(self, heatmap: Heatmap, points: Array) -> Array:
        """The most within a cell of each point."""
        heat = cv2.dilate(self.heat[heatmap], np.ones((3, 3)))
        columns, rows = (points // SUBCELL_SIZE).astype(int).clip(0, np.array(heat.shape[::-1]) - 1).T
        return heat[rows, columns]


def peaks(heat: Array, least: float, apart: tuple[float, float]) -> tuple[Array, Array]:
    """The points and heights of the local maxima that are at least `apart` (x, y) pixels from any higher one."""
    reach = np.maximum(apart // SUBCELL_SIZE, 1).astype(int)
    ranks = heat + np.arange(heat.size).reshape(heat.shape) * 1e-12  # so that of equal cells, one is the highest
    rows, columns = np.nonzero((heat >= least) & (ranks == cv2.dilate(ranks, np.ones(2 * reach[::-1] + 1))))
    padded = np.log(np.pad(heat, 1, mode="edge") + 1e-6)
    middle, shifts = padded[rows + 1, columns + 1], []
    for before, after in (
        (padded[rows + 1, columns], padded[rows + 1, columns + 2]),
        (padded[rows, columns + 1], padded[rows + 2, columns + 1]),
    ):
        # A Gaussian's log is a parabola, whose top lies between the cells.
        shifts.append((after - before) / np.maximum(2 * (2 * middle - before - after), 1e-6))
    return (np.column_stack([columns, rows]) + 0.5 + np.transpose(shifts)) * SUBCELL_SIZE, heat[rows, columns]
