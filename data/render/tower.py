"""A whole tower as a drone sees it: a test of the whole inspection, with discs a sixtieth of the image's width."""

import cv2
import numpy as np

from ...utils.boxes import Array
from .backdrop import Backgrounds, draw_backdrop
from .camera import photograph
from .chance import direction, log_uniform, pick
from .designs import Material, choose_design
from .light import choose_light
from .sets import SetPlan, draw_set
from .stage import Scene, Stage
from .steel import cast_shadows, choose_paint, draw_truss
from .unit import Units

_MATERIALS: list[Material] = ["glass", "porcelain"]
_ARM_HEIGHTS = 0.1, 0.39, 0.68
_DAMAGE_CHANCE = 0.2


def render_tower(seed: int, number: int, size: tuple[int, int], backgrounds: Backgrounds | None = None) -> Scene:
    """Six sets on three pairs of cross-arms, all hanging or all under tension."""
    rng = np.random.default_rng([seed, number])
    land = draw_backdrop(rng, (max(size[0] // 2, 1), max(size[1] // 2, 1)), backgrounds)
    stage, light, paint = Stage(cv2.resize(land, size)), choose_light(rng), choose_paint(rng)
    width, height = size
    disc, design = width * log_uniform(rng, 0.01, 0.018), choose_design(rng, pick(rng, _MATERIALS, (3, 1)))
    is_tension, chains, lean = rng.random() < 0.5, 1 + (rng.random() < 0.3), rng.normal(0, 0.06)
    count = int(height * rng.uniform(0.15, 0.22) * (1.5 if is_tension else 1) / (disc * design.pitch))
    plan = SetPlan(max(count, 5), chains, is_tension, _DAMAGE_CHANCE, spacing=max(count, 5))
    middle, body = width * rng.uniform(0.42, 0.58), width * rng.uniform(0.06, 0.1)

    def on_axis(share: float) -> Array:
        return np.array([middle + lean * height * (share - 0.5), height * share])

    draw_truss(stage, rng, on_axis(1.2), on_axis(-0.15), (2 * body, 0.7 * body), 0.55 * disc, paint)
    hung = []
    for share in _ARM_HEIGHTS:
        for side in (-1, 1):
            tip = on_axis(share) + side * direction(-lean) * width * rng.uniform(0.14, 0.24)
            draw_truss(stage, rng, on_axis(share - 0.03), tip, (0.8 * body, 0.1 * body), 0.35 * disc, paint)
            hung.append((tip, np.pi / 2 - side * rng.uniform(1.0, 1.5) * is_tension + rng.normal(0, 0.05)))
    steepness = rng.uniform(0, 0.9)
    for tip, heading in hung:
        tilt = steepness * (rng.choice([-1, 1]) if is_tension else -1)
        units = Units(rng, design, light, tilt, heading, disc * rng.uniform(0.9, 1.1))
        anchor, _ = draw_set(stage, rng, units, plan, tip + direction(heading) * 2 * disc, at=0)
        stage.bar(tip, anchor, 0.15 * disc, paint * 0.8)
    if rng.random() < 0.4:
        cast_shadows(stage, rng, disc)
    stage.image = photograph(stage.image, rng, disc, severity=0.6)
    return stage.finish()
