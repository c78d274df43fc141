"""Lattice steel, stray wires, and the shadows that steel casts."""

from itertools import pairwise

import cv2
import numpy as np

from ...utils.boxes import Array
from .chance import Rng, across, direction, pick, tinted
from .stage import Stage

_PAINTS = [
    (170, 172, 175),
    (215, 215, 212),
    (120, 125, 132),
    (75, 78, 85),
    (135, 95, 75),
    (220, 185, 150),
    (70, 52, 55),
]
_BOLTED_WIDTH = 7


def choose_paint(rng: Rng) -> Array:
    return tinted(rng, pick(rng, _PAINTS, (5, 3, 3, 2, 1.5, 0.5, 2.5)), 0.04)


def draw_angle(stage: Stage, rng: Rng, start: Array, end: Array, width: float, paint: Array) -> None:
    """Angle steel: one flange in the light and one in the shade, bolted near its ends."""
    length = np.hypot(*(end - start)) + 1e-6
    forward, lit = (end - start) / length, paint * rng.uniform(0.75, 1.2)
    stage.bar(start, end, width, lit)
    if width > 2.5:
        share = rng.uniform(0.2, 0.6)
        shift = across(forward) * width * (1 - share) / 2
        stage.bar(start + shift, end + shift, width * share, paint * rng.uniform(0.35, 0.8))
    if width > _BOLTED_WIDTH and rng.random() < 0.5:
        first = rng.uniform(0, length)
        for position in first + width * rng.uniform(0.6, 1.1) * np.arange(rng.integers(2, 9)):
            bolt = start + forward * min(position, length) - across(forward) * width * 0.15
            stage.tube(np.array([bolt, bolt]), 0.3 * width, lit * 0.7)


def draw_truss(
    stage: Stage, rng: Rng, foot: Array, top: Array, spans: tuple[float, float], bar: float, paint: Array
) -> None:
    """Four legs that taper from one span to the other, cross-braced on every face."""
    axis = top - foot
    length = np.hypot(*axis) + 1e-6
    bays = int(np.clip(length / (np.mean(spans) * rng.uniform(0.8, 1.5)), 2, 9))
    around = rng.uniform(0, np.pi / 2) + np.arange(4) * np.pi / 2
    corners = np.outer(np.cos(around), across(axis)) + np.outer(np.sin(around), axis) * rng.uniform(-0.5, 0.5)
    levels = np.linspace(foot, top, bays + 1)
    legs = levels + 0.7 / length * corners[:, None] * np.linspace(*spans, bays + 1)[:, None]
    is_crossed = rng.random() < 0.6
    for number in np.argsort(np.sin(around)):
        leg, other = legs[number], legs[(number + 1) % 4]
        for bay, (low, high) in enumerate(pairwise(range(bays + 1))):
            for first, second in (
                ((leg, other), (other, leg)) if is_crossed else (((leg, other), (other, leg))[bay % 2],)
            ):
                draw_angle(stage, rng, first[low], second[high], 0.55 * bar, paint)
        draw_angle(stage, rng, leg[0], leg[-1], bar, paint)


def draw_crossing(stage: Stage, rng: Rng, point: Array, width: float, paint: Array) -> None:
    """A bar or a wire through `point`, from edge to edge."""
    run = direction(rng.uniform(0, np.pi)) * np.hypot(*stage.size)
    if rng.random() < 0.6:
        draw_angle(stage, rng, point - run, point + run, width, paint)
    else:
        for shift in range(rng.integers(1, 4)):
            stage.tube(point + shift * 2.5 * width + np.array([-run, run]), 0.3 * width, paint)


def cast_shadows(stage: Stage, rng: Rng, width: float) -> None:
    """Dark bands across whatever stands in the foreground."""
    shade = np.zeros(stage.layers.shape, np.uint8)
    for _ in range(rng.integers(1, 5)):
        point, run = rng.uniform(0, stage.size), direction(rng.uniform(0, np.pi)) * np.hypot(*stage.size)
        ends = [end.astype(int).tolist() for end in (point - run, point + run)]
        cv2.line(shade, ends[0], ends[1], (int(rng.uniform(70, 160)),), int(width * rng.uniform(0.3, 1.5)) + 1)
    light = 255 - cv2.blur(shade, (3, 3)) * (stage.layers > 0)
    stage.image = cv2.multiply(stage.image, cv2.cvtColor(light, cv2.COLOR_GRAY2RGB), scale=1 / 255)
