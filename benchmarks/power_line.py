"""Two parallel lines in three dimensions, and a drone's cameras about them. In metres east, north and up."""

import math
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

import numpy as np

from yolov5_ke.survey.worklist.towers import Tower
from yolov5_ke.utils.boxes import Array
from yolov5_ke.utils.metadata import Capture

from .rendered_flight import position_at

UP = np.array([0.0, 0, 1])
PITCH = 0.55
"""From one unit to the next, in disc diameters."""
# Where the phases hang, across the line and up: a flat circuit, a triangular one, and a double one.
_SHAPES = (
    [(-5.5, 0), (0, 0), (5.5, 0)],
    [(-4, 0), (4, 0), (2.5, 4.5)],
    [(side * reach, level) for side in (-1, 1) for reach, level in ((3.5, 0), (5, 4), (3.5, 8))],
)


@dataclass(frozen=True)
class HungString:
    units: Array
    """From the tower end."""
    missing: frozenset[int] = frozenset()
    """Counted from 1."""


@dataclass(frozen=True)
class Pylon:
    listed: Tower
    foot: Array
    ahead: Array
    disc: float
    arms: list[Array]
    strings: list[HungString]


@dataclass(frozen=True)
class Camera:
    eye: Array
    yaw: float
    pitch: float
    focal_length: float
    size: tuple[int, int]
    capture: Capture = field(default_factory=Capture)
    """What the drone recorded, with its errors."""

    @property
    def axes(self) -> Array:
        ahead = np.array([math.sin(self.yaw), math.cos(self.yaw), math.tan(self.pitch)]) * math.cos(self.pitch)
        right = np.array([math.cos(self.yaw), -math.sin(self.yaw), 0])
        return np.stack([right, np.cross(ahead, right), ahead])

    def project(self, points: Array) -> Array:
        """x, y, and pixels a metre, which is negative behind the camera."""
        local = (points - self.eye) @ self.axes.T
        scale = self.focal_length / 34.6 * self.size[0] / local[..., 2:]
        return np.concatenate([local[..., :2] * scale + np.array(self.size) / 2, scale], -1)


def build_lines(towers: int, seed: int, defects: float = 1.2) -> list[Pylon]:
    """Half of the towers are on each line, side by side and 25 m apart. `defects` is the mean for a tower."""
    rng = np.random.default_rng(seed)
    pylons, foot, bearing = [], np.zeros(3), rng.uniform(0, 2 * math.pi)
    for index in range(towers):
        if index % 2 == 0:
            bearing += rng.normal(0, 0.06)
            ahead = np.array([math.sin(bearing), math.cos(bearing), 0])
            foot = foot + ahead * rng.uniform(200, 320)
        own = foot + index % 2 * 25 * np.cross(ahead, UP)
        line = "AB"[index % 2]
        listed = Tower(
            f"{line}{index // 2 + 1}", "", f"Line {line}", *position_at(*(own[:2] + rng.normal(0, 1, 2)).tolist())
        )
        disc, count, height = rng.choice([0.255, 0.28, 0.32]), rng.integers(9, 17), rng.uniform(14, 20)
        arms = [own + across * np.cross(ahead, UP) + (height + up) * UP for across, up in _SHAPES[rng.integers(3)]]
        runs = [sign * ahead - 0.15 * UP for sign in (-1, 1)] if rng.random() < 0.4 else [-UP]
        steps = 0.9 + disc * PITCH * np.arange(count)[:, None]
        strings = [HungString(arm + steps * run / np.linalg.norm(run)) for arm in arms for run in runs]
        pylons.append(_damaged(Pylon(listed, own, ahead, disc, arms, strings), rng, defects))
    return pylons


def _damaged(pylon: Pylon, rng: np.random.Generator, defects: float) -> Pylon:
    strings = list(pylon.strings)
    for index in rng.integers(len(strings), size=rng.poisson(defects)):
        own = strings[index]
        strings[index] = replace(own, missing=own.missing | {int(rng.integers(len(own.units))) + 1})
    return replace(pylon, strings=strings)


def a_year_later(pylons: list[Pylon], seed: int) -> list[Pylon]:
    """Half of the damaged strings have been renewed, and there is new damage."""
    rng = np.random.default_rng([seed, 1])
    mended = [[HungString(each.units) if rng.random() < 0.5 else each for each in pylon.strings] for pylon in pylons]
    return [_damaged(replace(pylon, strings=own), rng, 0.5) for pylon, own in zip(pylons, mended, strict=True)]


def fly(
    pylons: list[Pylon], seed: int, photos: int = 8, year: int = 2026, width: int = 4000, close: bool = False
) -> list[Camera]:
    """Around each tower, or `close` to each cross-arm. GPS is off by 2 m on each axis, and the heading by 3°.

    Half of each error's variance drifts from photo to photo, and half is new on each.
    """
    rng, cameras = np.random.default_rng([seed, year]), []
    drift, time = rng.normal(size=4), datetime(year, 5, 12, 9)
    for pylon in pylons:
        start, time = rng.uniform(0, 2 * math.pi), time + timedelta(seconds=60)
        for number in range(photos):
            yaw, pitch = start + 2 * math.pi * number / photos + rng.normal(0, 0.15), -rng.uniform(0.1, 0.6)
            target, metres = np.mean(pylon.arms, 0) + rng.normal(0, 1, 3) - UP, rng.uniform(13, 19)
            if close:
                target, metres = pylon.arms[number % len(pylon.arms)] - 0.7 * UP, rng.uniform(5, 8)
                inward = (pylon.foot - target)[:2] + rng.normal(0, 1.5, 2)
                yaw = math.atan2(*inward)
            camera = Camera(target, yaw, pitch, 28, (width, width * 3 // 4))
            eye, time = target - metres * camera.axes[2], time + timedelta(seconds=8)
            drift = 0.9 * drift + math.sqrt(1 - 0.9**2) * rng.normal(size=4)
            east, north, up, turn = ((drift + rng.normal(size=4)) / math.sqrt(2) * (2, 2, 0.5, 3)).tolist()
            height, angles = (
                round(float(eye[2]) + up, 1),
                (math.degrees(yaw) + turn, math.degrees(pitch) + rng.normal(0, 0.5)),
            )
            position = position_at(*(eye[:2] + np.array([east, north])).tolist())
            capture = Capture(*position, 400 + height, height, angles[0] % 360, time.isoformat(), angles[1], 28)
            cameras.append(replace(camera, eye=eye, capture=capture))
    return cameras


def in_view(pylons: list[Pylon], feet: Array, camera: Camera) -> list[Pylon]:
    """The farthest first."""
    metres = np.linalg.norm(feet - camera.eye, axis=1)
    near = np.flatnonzero(metres < 80)
    return [pylons[index] for index in near[np.argsort(-metres[near])]]
