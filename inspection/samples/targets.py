"""What the reader should give for one training view, and how much each value counts."""

from enum import Enum, auto

import numpy as np

from ...models.reader_layout import DAMAGE_MAPS, FIELD_CHANNELS, STRIDE, SUBCELLS, USUAL_DISC, Field, Heatmap
from ...utils.boxes import Array, sides
from ..maps import SUBCELL_SIZE, cell_centres, from_heatmaps
from .strings import StringSample

_LEVEL = np.cos(np.radians(30))
_SIZE_RANGE = 1.6
_LEAST_VISIBLE = 0.4
_REAL_BACKGROUND_WEIGHT = 0.3


class ViewKind(Enum):
    CROP = auto()
    """At any angle and size, to find the axis."""
    DISCS = auto()
    SURFACE = auto()


class Targets:
    """`matrix` maps the sample onto the view, in which a straightened string's discs are `disc_pixels` wide."""

    def __init__(self, sample: StringSample, matrix: Array, canvas: Array, kind: ViewKind, disc_pixels: float) -> None:
        self.sample, self.kind, self.linear, self.shift = sample, kind, matrix[:, :2], matrix[:, 2]
        self.rows, self.columns = (int(side) // STRIDE for side in canvas[::-1])
        self.scale = float(np.sqrt(abs(np.linalg.det(self.linear))))
        units = sample.units
        points, sizes = units.centres @ self.linear.T + self.shift, units.diameters * self.scale
        self.shown = np.flatnonzero(
            (abs(points - canvas / 2) < canvas / 2 + sizes[:, None]).all(1) & (units.string >= 0)
        )
        self.points, self.sizes, self.pitches = (
            points[self.shown],
            sizes[self.shown],
            units.pitches[self.shown] * self.scale,
        )
        forwards = (
            np.column_stack([np.cos(units.headings[self.shown]), np.sin(units.headings[self.shown])]) @ self.linear.T
        )
        self.forwards = forwards / np.hypot(*forwards.T)[:, None]
        self.is_straight = (abs(self.forwards[:, 0]) > _LEVEL) & (
            abs(np.log(self.sizes / disc_pixels)) < np.log(_SIZE_RANGE)
        )
        self.disc_pixels = disc_pixels

    def draw(self, is_spoilt: bool) -> Array:
        """(values, weights) × (CHANNELS + 1) × rows × columns. The last channel has the string's angle on its photo."""
        heat = np.zeros((2, len(Heatmap), self.rows * SUBCELLS[0], self.columns * SUBCELLS[1]), np.float32)
        fields = np.zeros((2, FIELD_CHANNELS + 1, self.rows, self.columns), np.float32)
        self._draw_fields(fields, is_spoilt)
        if self.kind != ViewKind.CROP:
            self._draw_units(heat)
            heat[1, [Heatmap.SOUND, Heatmap.END]] *= not is_spoilt
            self._draw_damage(heat, fields, Heatmap.MISSING)
        if self.kind == ViewKind.SURFACE:
            self._draw_damage(heat, fields, Heatmap.BROKEN)
            self._draw_damage(heat, fields, Heatmap.FLASHOVER)
        return np.concatenate([np.stack([from_heatmaps(each) for each in heat]), fields], 1)

    def _draw_fields(self, fields: Array, is_spoilt: bool) -> None:
        (values, weights), units, cells = fields, self.sample.units, cell_centres(self.rows, self.columns)
        weights[Field.STRING] = 1
        if self.sample.is_model_labelled:
            on_photo = ((cells - self.shift) @ np.linalg.inv(self.linear).T)[:, :, None]
            boxes = self.sample.other_strings
            is_boxed = ((on_photo > boxes[:, :2]) & (on_photo < boxes[:, 2:])).all(3).any(2)
            weights[Field.STRING] = ~is_boxed * (_REAL_BACKGROUND_WEIGHT if len(self.shown) else 1)
        if not len(self.shown):
            return
        offsets = cells[:, :, None] - self.points
        along = abs(offsets[..., 0] * self.forwards[:, 0] + offsets[..., 1] * self.forwards[:, 1])
        across = abs(offsets[..., 1] * self.forwards[:, 0] - offsets[..., 0] * self.forwards[:, 1])
        outside = np.maximum(across - self.sizes / 2, along - np.maximum(self.pitches, 0.6 * self.sizes))
        cover, nearest = (0.5 - outside.min(2) / STRIDE).clip(0, 1), (outside + 0.5 * along).argmin(2)
        is_on, own, forwards = cover > 0.3, self.shown[nearest], self.forwards[nearest]
        if self.sample.is_model_labelled:
            beside = (across < 1.3 * self.sizes) & (along < self.sizes) & (across > 0.5 * self.sizes)
            weights[Field.STRING] = np.maximum(
                weights[Field.STRING], is_on + _REAL_BACKGROUND_WEIGHT * beside.any(2) * ~is_on
            )
        values[Field.STRING] = cover
        is_straight = self.is_straight[nearest] & (self.kind != ViewKind.CROP)
        known = {
            Field.LEGIBLE: np.where(is_straight, 0 if is_spoilt else units.is_legible[own], np.nan),
            Field.PINS_RIGHT: np.where(
                is_straight & (not self.sample.is_model_labelled and not is_spoilt), forwards[..., 0] > 0, np.nan
            ),
            Field.PORCELAIN: units.is_porcelain[own],
            Field.COMPOSITE: units.is_composite[own],
            Field.COS: forwards[..., 0] ** 2 - forwards[..., 1] ** 2,
            Field.SIN: 2 * forwards[..., 0] * forwards[..., 1],
            Field.LOG_SIZE: np.log(self.sizes[nearest] / USUAL_DISC),
        }
        for field, value in known.items():
            weights[field] = is_on & np.isfinite(value)
            values[field] = np.where(weights[field], value, 0)

    def _gaussians(self, points: Array, spread_x: Array | float, spread_y: Array | float) -> Array:
        xs, ys = (
            np.exp(
                -0.5 * (((np.arange(count) + 0.5) * step - centre[:, None]) / np.reshape(spread, (-1, 1))) ** 2
            ).astype(np.float32)
            for count, step, centre, spread in zip(
                (self.columns * SUBCELLS[1], self.rows * SUBCELLS[0]),
                SUBCELL_SIZE,
                points.T,
                (spread_x, spread_y),
                strict=True,
            )
        )
        return np.asarray((ys[:, :, None] * xs[:, None]).max(0, initial=0))

    def _draw_units(self, heat: Array) -> None:
        (values, weights), units = heat, self.sample.units
        weights[Heatmap.MISSING] = 1
        if self.sample.is_model_labelled:
            return
        is_clear = self.is_straight & (units.visibility[self.shown] >= _LEAST_VISIBLE)
        is_missing, spreads = units.is_missing[self.shown] == 1, np.maximum(self.pitches / 5, 1.3)

        def marks(chosen: Array, gain: float = 1) -> Array:
            return self._gaussians(self.points[chosen], gain * spreads[chosen], gain * 0.135 * self.sizes[chosen])

        # What is hidden, or on a string that is not straightened, is neither taught nor punished.
        values[Heatmap.SOUND], weights[Heatmap.SOUND] = marks(is_clear & ~is_missing), marks(~is_clear, 2) < 0.2
        is_end = is_clear & (units.is_end[self.shown] == 1)
        values[Heatmap.END], weights[Heatmap.END] = marks(is_end, 1.5), marks(~self.is_straight, 3) < 0.2
        weights[Heatmap.MISSING] = marks(is_missing & ~is_clear, 3) < 0.1

    def _draw_damage(self, heat: Array, fields: Array, heatmap: Heatmap) -> None:
        damage = self.sample.damage[self.sample.damage.class_id == heatmap]
        points, extents = damage.data["peak"] @ self.linear.T + self.shift, sides(damage.xyxy) * self.scale
        if heatmap == Heatmap.MISSING:
            spread_x, spread_y = np.full((2, len(points)), self.disc_pixels) * [[0.14], [0.19]]
        else:
            heat[1, heatmap] = 1
            spread_x, spread_y = np.maximum(extents @ abs(self.linear.T) / self.scale / 6, 2.5).T
        heat[0, heatmap] = self._gaussians(points, spread_x, spread_y)
        first, cells = Field.EXTENTS + 2 * DAMAGE_MAPS.index(heatmap), cell_centres(self.rows, self.columns)
        for point, extent in zip(points, extents, strict=True):
            is_near = (abs(cells - point) < 1.5 * STRIDE).all(2)
            fields[0, first : first + 2, is_near] = np.log(np.maximum(extent, 2) / self.disc_pixels)
            fields[1, first : first + 2, is_near] = 1
        fields[0, -1] = self.linear[0, 0] ** 2 / (self.linear[0] ** 2).sum()
