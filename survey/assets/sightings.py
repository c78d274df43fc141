"""Every string on every photo, as columns. A disc's size in pixels gives its range, and the camera's pose the rest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from ...data.classes import Classes, Role
from ...inspection import columns
from ...utils.boxes import Array
from ...utils.earth import to_points
from ..flight.appearance import COLOUR
from ..flight.quality import LEAST_LEGIBILITY
from ..records import Record, Status

DISC_METRES = 0.28
"""Cap-and-pin discs are 255 to 320 mm wide."""
GPS_METRES, HEIGHT_METRES, HEADING_RADIANS, SIZE_SHARE, RANGE_SHARE = 2.0, 0.7, math.radians(3), 0.08, 0.05
"""Standard errors: of a camera's pose, of the discs' true size, and of one string's measured size."""
SURE_CONFIDENCE = 0.5
_FILM_DIAGONAL_MM = 43.27
_NO_AXIS = [[math.nan] * 3] * columns.AXIS_POINTS
_NUMBERS = columns.LEGIBILITY, columns.ENDS_SHOW, columns.STARTS_AT_TOWER, columns.DISCS, columns.CHAINS


@dataclass(frozen=True)
class Cameras:
    """One row a record, with NaN for what is unknown."""

    point: Array
    """On the ground, as `to_points` gives it."""
    height: Array
    altitude: Array
    axes: Array
    """N×3×3: right, down and ahead, each as east, north and up."""
    focal_pixels: Array
    zoom: Array
    size: Array

    @classmethod
    def of(cls, records: Sequence[Record]) -> "Cameras":
        rows = [
            (c.latitude, c.longitude, c.height, c.altitude, c.heading, c.pitch, c.focal_length, c.digital_zoom, *size)
            for c, size in ((record.capture, record.size) for record in records)
        ]
        table = np.array(rows, float).reshape(-1, 10)
        (yaw, pitch), size, zoom = np.radians(table[:, 4:6]).T, table[:, 8:], np.nan_to_num(table[:, 7], nan=1)
        ahead = np.column_stack([np.sin(yaw) * np.cos(pitch), np.cos(yaw) * np.cos(pitch), np.sin(pitch)])
        right = np.column_stack([np.cos(yaw), -np.sin(yaw), 0 * yaw])
        # A wide frame is cut from a 4:3 sensor, whose diagonal the focal length refers to.
        long, short = size.max(1), size.min(1)
        diagonal = np.hypot(long, np.where(long > 1.55 * short, 0.75 * long, short))
        # Makers differ on whether it includes the digital zoom, so this is half-way.
        focal = np.where(table[:, 6] > 0, table[:, 6], np.nan) / _FILM_DIAGONAL_MM * diagonal * np.sqrt(zoom)
        axes = np.stack([right, np.cross(ahead, right), ahead], 1)
        return cls(to_points(table[:, :2]), table[:, 2], table[:, 3], axes, focal, zoom, size)

    def rays(self, records: Array, pixels: Array) -> Array:
        """From the camera to discs at (x, y, diameter), in metres east, north and up."""
        local = np.column_stack([pixels[:, :2] - self.size[records] / 2, self.focal_pixels[records]])
        return np.asarray(np.einsum("ni,nij->nj", local * DISC_METRES / pixels[:, 2:], self.axes[records]))


@dataclass(frozen=True)
class Sightings:
    """One row a string on a photo. Without a disc reader, all but the first four columns are unknown."""

    cameras: Cameras
    record: Array
    index: Array
    """Among its record's detections."""
    string_id: Array
    confidence: Array
    axis: Array
    legibility: Array
    ends_show: Array
    starts_at_tower: Array
    discs: Array
    chains: Array
    colour: Array
    is_on_read_photo: Array

    @classmethod
    def of(cls, records: Sequence[Record], classes: Classes) -> "Sightings":
        is_string = [each.role == Role.STRING for each in classes]
        seen = [
            (number, index, each)
            for number, record in enumerate(records)
            for index, each in enumerate(record.detections)
            if is_string[each.class_id]
        ]
        strings = [each for _, _, each in seen]
        record, index = (np.array([row[column] for row in seen], int) for column in (0, 1))
        points = chain.from_iterable(each.data.get(columns.AXIS, _NO_AXIS) for each in strings)
        axis = np.array(list(chain.from_iterable(points)), float).reshape(-1, columns.AXIS_POINTS, 3)
        axis[~(axis[..., 2] > 0).all(1)] = np.nan
        legibility, ends_show, oriented, discs, chains = (
            np.array([each.data.get(name, math.nan) for each in strings], float) for name in _NUMBERS
        )
        return cls(
            Cameras.of(records),
            record,
            index,
            np.array([each.string_id for each in strings], int),
            np.array([each.confidence for each in strings], float),
            axis,
            legibility,
            ends_show == 1,
            oriented,
            discs,
            chains,
            np.array([each.data.get(COLOUR, (math.nan, math.nan)) for each in strings], float).reshape(-1, 2),
            np.array([each.status == Status.READ for each in records], bool)[record],
        )

    def __len__(self) -> int:
        return len(self.record)

    @cached_property
    def row_of(self) -> dict[tuple[int, int], int]:
        """By record and `string_id`."""
        return {key: row for row, key in enumerate(zip(self.record.tolist(), self.string_id.tolist(), strict=True))}

    @cached_property
    def is_oriented(self) -> Array:
        return np.asarray(self.starts_at_tower == 1)

    @cached_property
    def disc_pixels(self) -> Array:
        return np.asarray(self.axis[..., 2].mean(1))

    @cached_property
    def ray(self) -> Array:
        """To its middle; NaN without a pose."""
        # Perspective shifts the middle towards the far end, whose discs are smaller.
        ends = self.axis[:, [0, -1]]
        middle = (ends[..., :2] / ends[..., 2:]).sum(1) / (1 / ends[..., 2:]).sum(1)
        return self.cameras.rays(self.record, np.column_stack([middle, self.disc_pixels]))

    @cached_property
    def range(self) -> Array:
        return np.asarray(np.linalg.norm(self.ray, axis=1))

    @cached_property
    def span(self) -> Array:
        """From the first unit to the last, in metres. From afar, a change of disc size is mostly noise."""
        span = self.cameras.rays(self.record, self.axis[:, -1]) - self.cameras.rays(self.record, self.axis[:, 0])
        towards = self.ray / self.range[:, None]
        depth = (span * towards).sum(1)
        across = span - depth[:, None] * towards
        limit = 2 * np.linalg.norm(across, axis=1) + 1
        trusted = (depth / (1 + (0.025 * self.range) ** 2)).clip(-limit, limit)
        return np.asarray(across + trusted[:, None] * towards)

    @cached_property
    def has_pose(self) -> Array:
        return np.asarray(np.isfinite(self.range + self.cameras.point[self.record, 0]) & (self.range > 0))

    @cached_property
    def is_legible(self) -> Array:
        return np.asarray(self.is_on_read_photo & ~(self.legibility < LEAST_LEGIBILITY))

    @cached_property
    def ends_in_frame(self) -> Array:
        """N×2, for its first end and its last."""
        ends, size = self.axis[:, [0, -1]], self.cameras.size[self.record, None]
        is_cut = (np.minimum(ends[..., :2], size - ends[..., :2]) < 0.75 * ends[..., 2:]).any(2)
        return np.asarray(~is_cut)

    @cached_property
    def is_clear(self) -> Array:
        """Legible, and whole in the frame."""
        return np.asarray(self.is_legible & self.ends_in_frame.all(1))

    def shares_along(self, rows: Array, points: Array) -> Array:
        """How far along its string each point of a photo is, from 0 at the first unit to 1 at the last."""
        axis = self.axis[rows]
        steps, offsets = np.diff(axis[..., :2], axis=1), points[:, None] - axis[:, :-1, :2]
        squares = np.maximum((steps**2).sum(2), 1e-9)
        within = ((offsets * steps).sum(2) / squares).clip(0, 1)
        nearest = np.nan_to_num(np.linalg.norm(offsets - within[..., None] * steps, axis=2)).argmin(1)
        lengths = np.sqrt(squares) / (axis[:, :-1, 2] * axis[:, 1:, 2])  # true lengths, under perspective
        passed = np.where(
            np.arange(steps.shape[1]) == nearest[:, None], within, np.arange(steps.shape[1]) < nearest[:, None]
        )
        return np.asarray((passed * lengths).sum(1) / lengths.sum(1))
