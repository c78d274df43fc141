"""A string of units along a sagging curve, with its labels."""

import numpy as np

from ...utils.boxes import Array
from .backdrop import draw_bar
from .unit import Look, draw_unit

NAMES = ["insulator", "defect"]
_SHELL_COLOURS = np.array(
    [(135, 75, 60), (95, 50, 45), (225, 225, 220), (150, 155, 165), (110, 175, 150), (175, 175, 90)]
)
_FIRST_GLASS = 4
_DEFECT_CHANCE = 0.6
_DOUBLE_CHANCE = 0.2


def draw_string(picture: Array, rng: np.random.Generator, centre: Array, heading: float) -> list[list[float]]:
    """Returns rows of (class, x1, y1, x2, y2). As in CPLID, a double string is one box."""
    width = picture.shape[1]
    look = _choose_look(rng, width * rng.uniform(0.05, 0.1), heading)
    pitch = look.diameter * rng.uniform(0.52, 0.6) * np.cos(look.tilt)
    count = max(6, round(width * rng.uniform(0.35, 0.7) / pitch))
    forward = np.array([np.cos(heading), np.sin(heading)])
    across = forward[::-1] * (-1, 1)
    steps = np.arange(count) - (count - 1) / 2
    sag = rng.uniform(0, 0.03) * count * pitch * (1 - (steps / steps[-1]) ** 2) * across[1]
    spine = centre + np.outer(steps * pitch, forward) + np.outer(sag, across)
    offsets = (-0.6, 0.6) if rng.random() < _DOUBLE_CHANCE else (0,)
    chains = np.array([spine + offset * look.diameter * across for offset in offsets])

    is_bare = np.zeros(chains.shape[:2], bool)
    is_bare[rng.integers(len(chains)), rng.integers(1, count - 1)] = rng.random() < _DEFECT_CHANCE
    for end, outward in ((0, -forward), (-1, forward)):
        joint = spine[end] + outward * look.diameter * 1.2
        for start in chains[:, end]:
            draw_bar(picture, start, joint, 0.12 * look.diameter, look.metal_colour * 0.8)
        draw_bar(picture, joint, joint + outward * width, 0.08 * look.diameter, look.metal_colour * 0.6)
    sprites = {bare: draw_unit(look, with_shell=not bare) for bare in set(is_bare.flat)}
    for chain, bare in zip(chains, is_bare, strict=True):
        for place in range(count)[:: 1 if look.tilt > 0 else -1]:
            _paste(picture, sprites[bare[place]], chain[place])

    # A disc is a circle across the axis, which the tilt opens into an ellipse.
    reach = look.diameter * np.hypot(0.5 * across, (0.5 * abs(np.sin(look.tilt)) + 0.1) * forward)

    def box(centres: Array) -> list[float]:
        return [*(centres.min(0) - reach), *(centres.max(0) + reach)]

    # A defect's box takes in both neighbours, as CPLID's does.
    defects = [[1, *box(chains[chain, place - 1 : place + 2])] for chain, place in np.argwhere(is_bare)]
    return [[0, *box(chains.reshape(-1, 2))], *defects]


def _choose_look(rng: np.random.Generator, diameter: float, heading: float) -> Look:
    material = rng.integers(len(_SHELL_COLOURS))
    light = np.array([rng.uniform(-1, 1), rng.uniform(-1, -0.2), rng.uniform(0.5, 1.2)])
    return Look(
        diameter=diameter,
        tilt=rng.uniform(-0.4, 0.4),
        heading=heading,
        shell_colour=_SHELL_COLOURS[material] * rng.uniform(0.9, 1.1, 3),
        metal_colour=rng.uniform(90, 190) * rng.uniform(0.96, 1.04, 3),
        opacity=rng.uniform(0.75, 0.95) if material >= _FIRST_GLASS else 1.0,
        depth=rng.uniform(1.0, 1.6),
        light=light / np.linalg.norm(light),
    )


def _paste(picture: Array, sprite: Array, centre: Array) -> None:
    x, y = np.round(centre - len(sprite) / 2).astype(int)
    window = picture[max(y, 0) : max(y + len(sprite), 0), max(x, 0) : max(x + len(sprite), 0)]
    part = sprite[max(-y, 0) :, max(-x, 0) :][: window.shape[0], : window.shape[1]]
    window[:] = (window * (1 - part[..., 3:]) + part[..., :3]).clip(0, 255)
