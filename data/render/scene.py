"""Scenes for training: strings from near and far, among steel. Each depends only on its seed and number."""

from collections.abc import Collection
from dataclasses import replace

import cv2
import numpy as np

from ...utils.boxes import Array
from .backdrop import Backgrounds, draw_backdrop
from .camera import photograph
from .chance import Rng, across, direction, log_uniform, pick
from .clutter import draw_clutter
from .designs import Material, choose_design
from .light import Light, choose_light
from .sets import SetPlan, draw_set
from .stage import Scene, Stage
from .steel import cast_shadows, choose_paint, draw_angle, draw_crossing, draw_truss
from .strings import ALL_DAMAGE
from .unit import Units

_MATERIALS: list[Material] = ["glass", "porcelain", "composite"]
# Disc sizes as shares of the scene's width, with how often each range is drawn.
_DISC_SHARES, _DISC_WEIGHTS = [(0.014, 0.045), (0.046, 0.14), (0.14, 0.27)], (4, 5.3, 0.7)
_TILTS, _TILT_WEIGHTS = [(0, 0.12), (0.12, 0.45), (0.45, 1.0), (1.0, 1.35)], (2.4, 3.2, 3.4, 1.1)
_LARGEST_DISC, _FAR_DISC_SHARE = 150, 0.04
_DAMAGE_CHANCE = 0.8


def render_scene(
    seed: int,
    number: int,
    size: tuple[int, int],
    backgrounds: Backgrounds | None = None,
    damage: Collection[int] = ALL_DAMAGE,
    discs: tuple[float, float] | None = None,
) -> Scene:
    """`discs` is the range of their sizes in pixels; by default anything from a whole tower to a close-up."""
    rng = np.random.default_rng([seed, number])
    share = log_uniform(rng, *pick(rng, _DISC_SHARES, _DISC_WEIGHTS))
    disc = log_uniform(rng, *discs) if discs else min(size[0] * share, _LARGEST_DISC)
    stage, light, paint = Stage(draw_backdrop(rng, size, backgrounds)), choose_light(rng), choose_paint(rng)
    if rng.random() < 0.3:
        stage.image = cv2.GaussianBlur(stage.image, (0, 0), rng.uniform(0.6, 1 + disc / 30))
    for _ in range(pick(rng, [0, 1, 2], (5, 3.5, 1.5))):
        draw_clutter(stage, rng, disc)
    for _ in range(pick(rng, [0, 1, 2], (4.5, 4.5, 1))):
        _draw_any_truss(stage, rng, disc, paint)

    sets = int(np.clip(rng.uniform(0.8, 1.5) * size[0] / (4.6 * disc), 1, 3))
    is_far = disc < _FAR_DISC_SHARE * size[0] and rng.random() < 0.75
    heading: float = pick(rng, [rng.uniform(0, 2 * np.pi), rng.integers(4) * np.pi / 2 + rng.normal(0, 0.12)], (3, 2))
    # Sets keep to lanes of their own, so that they cross only now and then.
    lane = across(direction(heading)) * (abs(across(direction(heading))) @ stage.size) * 0.85 / sets
    for index in rng.permutation(sets):
        point = stage.size / 2 + lane * (index - (sets - 1) / 2) + rng.normal(0, 0.1 / sets, 2) * stage.size
        turn: float = rng.normal(0, 0.07 if rng.random() < 0.94 else 0.8) + np.pi * rng.integers(2)
        for _ in range(1 + is_far):
            if is_far:  # a tower's short strings, anywhere and at any angle
                point, turn = rng.uniform(0.08, 0.92, 2) * stage.size, rng.uniform(0, 2 * np.pi)
            own_disc = disc * rng.uniform(0.8, 1.2)
            _draw_any_set(stage, rng, light, paint, point, heading + turn, own_disc, damage, 22 if is_far else 70)

    if rng.random() < (0.5 if is_far else 0.15):
        _draw_any_truss(stage, rng, disc, paint)
    for _ in range(rng.integers(1, 4) if rng.random() < 0.3 else 0):
        draw_crossing(stage, rng, rng.uniform(0.15, 0.85, 2) * stage.size, disc * log_uniform(rng, 0.12, 0.7), paint)
    if rng.random() < 0.25:
        cast_shadows(stage, rng, disc)
    stage.image = photograph(stage.image, rng, disc)
    if rng.random() < 0.08:
        _cut_out(stage, rng, heading, disc)
    return stage.finish()


def render_plain_scene(seed: int, number: int, size: tuple[int, int], backgrounds: Backgrounds | None = None) -> Scene:
    """Whole strings seen side-on in fair weather, with at most a missing disc: a tiny model learns these in minutes."""
    rng = np.random.default_rng([seed, number])
    stage, light = Stage(draw_backdrop(rng, size, backgrounds, roughness=0.3)), choose_light(rng)
    heading = rng.integers(2) * np.pi + rng.normal(0, 0.4)
    forward = direction(heading)
    for lane in (-0.17, 0.17) if rng.random() < 0.4 else (rng.uniform(-0.15, 0.15),):
        design, disc = choose_design(rng, pick(rng, _MATERIALS[:2])), size[0] * rng.uniform(0.06, 0.1)
        units = Units(rng, replace(design, opacity=1.0), light, rng.uniform(-0.4, 0.4), heading, disc)
        count = max(6, round(size[0] * rng.uniform(0.35, 0.65) / (disc * design.pitch)))
        point = stage.size / 2 + size[0] * (lane * across(forward) + rng.uniform(-0.1, 0.1) * forward)
        draw_set(stage, rng, units, SetPlan(count, 1 + (rng.random() < 0.15), True, 0.6, is_plain=True), point)
    stage.image = photograph(stage.image, rng, 0, severity=0)
    return stage.finish()


def _draw_any_truss(stage: Stage, rng: Rng, disc: float, paint: Array) -> None:
    middle, run = rng.uniform(0, stage.size), direction(rng.uniform(0, np.pi)) * stage.size.max()
    span = disc * rng.uniform(4, 14)
    spans = span, span * rng.uniform(0.2, 1)
    draw_truss(stage, rng, middle - run, middle + run, spans, span * rng.uniform(0.02, 0.06), paint)


def _draw_any_set(
    stage: Stage,
    rng: Rng,
    light: Light,
    paint: Array,
    point: Array,
    heading: float,
    disc: float,
    damage: Collection[int],
    most_units: int,
) -> None:
    # Near views lean to porcelain, whose damage shows only there.
    material = pick(rng, _MATERIALS, (5.8, 2.2 + disc / 20, 0.6))
    design = choose_design(rng, material)
    steepness = pick(rng, [rng.uniform(*span) for span in _TILTS], _TILT_WEIGHTS)
    tilt = steepness * (-1 if rng.random() < (0.72 if material == "porcelain" else 0.5) else 1)
    # Mostly a length that fits the frame, ends and all.
    fitting = stage.size.max() * rng.uniform(0.35, 1.1) / (disc * design.pitch * np.cos(tilt))
    count = int(np.clip(fitting, rng.integers(5, 9), rng.integers(10, most_units)))
    chains = 1 if material == "composite" else pick(rng, [1, 2, 3, 4], (6, 2.8, 1, 0.4))
    plan = SetPlan(count, chains, rng.random() < 0.5, _DAMAGE_CHANCE, damage)
    if rng.random() < 0.04:
        # A V: two single strings whose pin ends meet.
        half_angle, plan = rng.uniform(0.4, 0.9), replace(plan, chains=1, is_tension=False)
        apex = point + direction(heading) * count * disc * design.pitch * 0.3
        legs = [(heading + sign * half_angle, replace(plan, has_conductors=sign > 0)) for sign in (-1, 1)]
        starts = [(apex - direction(angle) * disc * 1.3, 1.0) for angle, _ in legs]
    else:
        legs, starts = [(heading, plan)], [(point, rng.uniform(0.3, 0.7))]
    for (angle, leg), (start, at) in zip(legs, starts, strict=True):
        anchor, _ = draw_set(stage, rng, Units(rng, design, light, tilt, angle, disc), leg, start, at)
        for _ in range(rng.integers(1, 4)):
            run = direction(angle + np.pi + rng.uniform(-1.4, 1.4)) * disc * rng.uniform(4, 20)
            draw_angle(stage, rng, anchor, anchor + run, disc * rng.uniform(0.2, 0.6), paint)


def _cut_out(stage: Stage, rng: Rng, heading: float, disc: float) -> None:
    """Black margins, as when a string has been cut from a larger photo."""
    for side in range(4):
        if rng.random() < 0.7:
            outward = direction(heading + side * np.pi / 2 + rng.normal(0, 0.06))
            edge = stage.size / 2 + outward * max(disc, abs(outward) @ stage.size * rng.uniform(0.15, 0.48))
            stage.bar(edge, edge + outward * stage.size.max(), 3 * stage.size.max(), np.zeros(3))
