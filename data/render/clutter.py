"""Things on the ground that repeat along a line, as a string does: fences, railings, pipes, roofs and parked cars."""

import cv2
import numpy as np

from ...utils.boxes import Array
from .chance import Rng, across, direction, log_uniform, pick, tinted
from .stage import Stage

_COLOURS = [(225, 225, 220), (150, 150, 155), (70, 70, 75), (125, 70, 55), (165, 135, 100), (60, 115, 95)]
_COLOURS += [(70, 110, 175), (130, 175, 175), (190, 80, 65)]


def draw_clutter(stage: Stage, rng: Rng, disc: float) -> None:
    """`disc` sets its scale, so that it is about as thick as the scene's strings."""
    height, run = disc * log_uniform(rng, 0.5, 2.2), direction(rng.uniform(0, np.pi))
    pitch = height * log_uniform(rng, 0.2, 1.1)
    count = int(min(disc * rng.uniform(6, 25) / pitch, 70))
    # Things that recede get smaller and closer together.
    sizes = np.linspace(1, rng.uniform(0.6, 1), count)
    points = np.outer(sizes.cumsum() - sizes.sum() / 2, run * pitch) + rng.uniform(0.1, 0.9, 2) * stage.size
    upright = (across(run) + run * rng.normal(0, 0.35)) * height / 2
    first, second = (tinted(rng, pick(rng, _COLOURS), 0.12) * rng.uniform(0.6, 1.15) for _ in range(2))
    draw = pick(rng, [_fence, _railing, _ribbed_pipe, _blocks, _roof], (3, 2, 1, 1.5, 1.5))
    draw(stage, rng, points, np.outer(sizes, upright), pitch, first, second)
    if rng.random() < 0.5:
        stage.image = cv2.GaussianBlur(stage.image, (0, 0), rng.uniform(0.4, 1))


def _fence(stage: Stage, rng: Rng, points: Array, ups: Array, pitch: float, posts: Array, panels: Array) -> None:
    if rng.random() < 0.6:
        corners = [points[0] - ups[0], points[-1] - ups[-1], points[-1] + 0.8 * ups[-1], points[0] + 0.8 * ups[0]]
        stage.polygon(np.array(corners), panels)
    else:
        stage.bar(points[0], points[-1], pitch * rng.uniform(0.1, 0.3), posts * 0.7)
    width, is_kept = pitch * rng.uniform(0.12, 0.6), rng.random(len(points)) > 0.06
    for point, up in zip(points[is_kept], ups[is_kept], strict=True):
        stage.bar(point - up, point + up, width, posts * rng.uniform(0.85, 1.15))


def _railing(stage: Stage, rng: Rng, points: Array, ups: Array, pitch: float, metal: Array, _: Array) -> None:
    width, zigzags = pitch * rng.uniform(0.08, 0.3), rng.random() < 0.3
    for index in range(len(points) - 1):
        sign = (-1) ** index
        stage.tube(
            np.array([points[index] - sign * ups[index], points[index + zigzags] + sign * ups[index]]), width, metal
        )
    for level in pick(rng, [(-1, 1), (-1, 0, 1), (1,), (-0.7, 0.7)]):
        stage.tube(points[[0, -1]] + level * ups[[0, -1]], 1.3 * width, metal)


def _ribbed_pipe(stage: Stage, rng: Rng, points: Array, ups: Array, pitch: float, pipe: Array, _: Array) -> None:
    stage.tube(points[[0, -1]], 2 * float(np.hypot(*ups[-1])), pipe)
    gain, every = rng.uniform(0.5, 1.4), rng.integers(1, 5)
    for point in points[::every]:
        stage.bar(point - ups[-1], point + ups[-1], 0.2 * pitch, pipe * gain)


def _blocks(stage: Stage, rng: Rng, points: Array, ups: Array, pitch: float, first: Array, second: Array) -> None:
    """Windows, sleepers or cars."""
    width, variety = pitch * rng.uniform(0.5, 0.85), rng.uniform(0, 1) ** 2
    for point, up in zip(points, ups, strict=True):
        colour = first + variety * (tinted(rng, pick(rng, _COLOURS)) - first)
        stage.bar(point - up, point + up, width, colour)
        stage.bar(point - 0.1 * up, point + 0.55 * up, 0.8 * width, second * 0.5)


def _roof(stage: Stage, rng: Rng, points: Array, ups: Array, pitch: float, tiles: Array, _: Array) -> None:
    reach = rng.uniform(1, 3)
    for point, up in zip(points, ups, strict=True):
        stage.tube(np.array([point - reach * up, point + reach * up]), pitch, tiles * rng.uniform(0.92, 1.08))
