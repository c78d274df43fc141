"""A chain of units along a sagging line, and its damage."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ...utils.boxes import Array
from ..classes import STANDARD_CLASSES
from .chance import Rng, across, direction, pick
from .designs import choose_colour
from .stage import Chain, Instance, Stage
from .unit import Sprite, Units

NAMES = [each.name for each in STANDARD_CLASSES]
STRING, DEFECT, BROKEN, FLASHOVER = range(len(NAMES))
ALL_DAMAGE = DEFECT, BROKEN, FLASHOVER
# Below these disc sizes, in pixels, nobody could see the damage.
_SMALLEST_DISC = {DEFECT: 15, BROKEN: 28, FLASHOVER: 34}
STEEPEST_DAMAGED = np.radians(70)
_ACROSS_THE_GAP = np.linspace(-0.3, 0.3, 7)


@dataclass(frozen=True)
class Spine:
    """Where a chain's units lie, from the cap end to the pin end."""

    centres: Array
    headings: Array
    diameters: Array

    def beside(self, offset: Array) -> "Spine":
        """`offset` is in diameters."""
        return Spine(self.centres + np.outer(self.diameters, offset), self.headings, self.diameters)


def lay_spine(rng: Rng, units: Units, count: int, sag: float) -> Spine:
    """Centred on the origin. `sag` is the angle, in radians, through which a level chain would turn."""
    view, along = units.view, np.linspace(-0.5, 0.5, count)
    nearing = np.sin(view.tilt) * rng.uniform(0, min(0.5, 0.03 * count))
    diameters = units.diameter / (1 - nearing * along)
    headings = view.heading - sag * along * np.cos(view.heading)
    steps = direction(headings).T * (diameters * units.design.pitch * np.cos(view.tilt))[:, None]
    centres = steps.cumsum(0)
    return Spine(centres - (centres[0] + centres[-1]) / 2, headings, diameters)


def choose_damage(rng: Rng, units: Units, count: int, chance: float, kinds: Collection[int], spacing: int) -> Array:
    """Each unit's class, with STRING for a sound one. Missing discs are about `spacing` apart."""
    states = np.full(count, STRING)
    material, tilt = units.design.material, units.view.tilt
    if material == "composite" or abs(tilt) > STEEPEST_DAMAGED:
        return states

    def strikes(class_id: int, share: float) -> bool:
        return class_id in kinds and units.diameter >= _SMALLEST_DISC[class_id] and rng.random() < chance * share

    if material == "porcelain":
        for class_id, most in ((FLASHOVER, 6), (BROKEN, 3)):
            if strikes(class_id, 1.0) and (class_id == BROKEN or tilt < 0.1):
                states[rng.integers(count, size=rng.integers(1, most + 1))] = class_id
    if strikes(DEFECT, 1.0 if material == "glass" else 0.6):
        # Several to a string teach more for the same pixels, as long as there are sound discs between them.
        index = 0 if rng.random() < 0.1 else int(rng.integers(1, min(count - 1, spacing)))
        while index < count - 1:
            run = pick(rng, [1, 2, 3], (95, 4.5, 0.5))
            states[index : index + run] = DEFECT
            index += run + int(rng.integers(3, 2 * spacing - 4))
        if rng.random() < 0.2 and DEFECT not in states[-3:]:
            states[-1] = DEFECT
    return states


def choose_plain_damage(rng: Rng, count: int, chance: float) -> Array:
    states = np.full(count, STRING)
    states[rng.integers(1, count - 1)] = DEFECT if rng.random() < chance else STRING
    return states


def draw_chain(stage: Stage, rng: Rng, units: Units, spine: Spine, states: Array) -> tuple[Chain, Array]:
    """Returns its units, and how far each shell reaches in x and y."""
    design, tilt, count = units.design, units.view.tilt, len(states)
    sound = [units.sound() for _ in range(3 if units.diameter >= _SMALLEST_DISC[DEFECT] else 1)]
    bare = units.shattered() if DEFECT in states else None
    # Crews replace discs with whatever is in store, so a disc of another colour is no damage.
    odd = units.sound(choose_colour(rng, design.material)) if rng.random() < 0.12 else None
    is_odd = rng.random(count) < 0.2 * (design.material != "composite")
    gains = 1 + rng.normal(0, rng.uniform(0, 0.1), count) + np.linspace(-1, 1, count) * rng.normal(0, 0.08)
    play = rng.normal(0, rng.uniform(0, 0.012), (count, 3))
    for index in range(count)[:: 1 if tilt > 0 else -1]:
        state = int(states[index])
        if state in (BROKEN, FLASHOVER):
            sprite = units.broken() if state == BROKEN else units.scorched()
        else:
            sprite = bare if bare and state == DEFECT else odd if odd and is_odd[index] else pick(rng, sound)
        diameter = spine.diameters[index]
        centre = spine.centres[index] + diameter * play[index, :2]
        turn = paste_sprite(stage, sprite, centre, spine.headings[index] + 3 * play[index, 2], diameter, gains[index])
        if len(sprite.marked):
            least = max(0.15 * len(sprite.marked), 0.002 * sprite.resolution**2)
            margin = np.full(2, diameter * (0.06 if state == BROKEN else 0.025))
            stage.instances.append(Instance(state, centre + sprite.marked @ turn.T, stage.layer, least, margin))

    forwards, sizes = direction(spine.headings).T, spine.diameters[:, None]
    middles = spine.centres + forwards * sizes * (design.depth / 2 * np.cos(tilt))
    # A shell is a circle across the axis, which the tilt opens into an ellipse.
    rims = 0.5 * np.hypot(forwards[:, ::-1], np.sin(tilt) * forwards)
    reaches = sizes * (rims + abs(forwards) * (0.35 * design.depth * np.cos(tilt)) + 0.03)
    for index in np.flatnonzero(states == DEFECT).tolist():
        # The box takes in both neighbours, as CPLID's does.
        half = (
            reaches[index]
            + abs(forwards[index]) * sizes[index] * (design.pitch * np.cos(tilt) + 0.04)
            + 0.04 * sizes[index]
        )
        gap = middles[index] + np.outer(_ACROSS_THE_GAP, across(forwards[index]) * sizes[index])
        box = np.concatenate([middles[index] - half, middles[index] + half])
        stage.instances.append(Instance(DEFECT, gap, stage.layer, 3.5, half, box))
    return Chain(middles, spine.diameters, spine.headings, states, stage.layer), reaches


def paste_sprite(
    stage: Stage, sprite: Sprite, centre: Array, heading: float, diameter: float, gain: float = 1
) -> Array:
    """Returns the matrix from diameters on the sprite to pixels."""
    forward = direction(heading)
    turn = diameter * np.column_stack([forward, across(forward)])
    stage.paste(sprite.rgba, turn / sprite.resolution, centre, gain)
    return turn
