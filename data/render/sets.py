"""An insulator set: one to four chains side by side, with the hardware at both ends."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from ...utils.boxes import Array
from .chance import Rng, across, direction
from .fittings import Hardware
from .stage import DrawnString, Instance, Stage
from .strings import ALL_DAMAGE, STRING, Spine, choose_damage, choose_plain_damage, draw_chain, lay_spine
from .unit import Units

_FEWEST_UNITS_SEEN = 3
_WIDEST_SET = 2.9
"""Between the outer chains, in disc diameters."""


@dataclass(frozen=True)
class SetPlan:
    count: int
    chains: int
    is_tension: bool
    damage_chance: float
    damage: Collection[int] = ALL_DAMAGE
    spacing: int = 8
    is_plain: bool = False
    has_conductors: bool = True


def draw_set(stage: Stage, rng: Rng, units: Units, plan: SetPlan, point: Array, at: float = 0.5) -> tuple[Array, Array]:
    """`point` lies `at` this share of the way from the cap end. Returns where the hardware ends, on both sides."""
    spine = lay_spine(rng, units, plan.count, rng.uniform(0, 0.25) if plan.is_tension else rng.uniform(0, 0.04))
    spine = replace(spine, centres=spine.centres + point - spine.centres[round(at * (plan.count - 1))])
    chains, forward = [spine], direction(units.view.heading)
    apart = rng.uniform(1.1, 1.9) if plan.is_plain or rng.random() < 0.6 else rng.uniform(0.45, 1.1)
    apart = min(apart, _WIDEST_SET / max(plan.chains - 1, 1))
    if plan.chains > 1:
        step = (across(forward) * apart + forward * rng.normal(0, 0.3)) * rng.choice([-1, 1])
        chains = [spine.beside(step * (number - (plan.chains - 1) / 2)) for number in range(plan.chains)]

    far_end = -1 if units.view.tilt > 0 else 1
    ends = {far_end: _draw_end(stage, rng, units, plan, chains, far_end, apart)}
    damage_chance = plan.damage_chance / len(chains) ** 0.5
    if plan.is_plain:
        states = [choose_plain_damage(rng, plan.count, damage_chance) for _ in chains]
    else:
        states = [choose_damage(rng, units, plan.count, damage_chance, plan.damage, plan.spacing) for _ in chains]
    shells = [draw_chain(stage, rng, units, chain, state) for chain, state in zip(chains, states, strict=True)]
    ends[-far_end] = _draw_end(stage, rng, units, plan, chains, -far_end, apart)
    # All its chains are one box, as in CPLID.
    drawn = [chain for chain, _ in shells]
    middles, reaches = np.concatenate([chain.centres for chain in drawn]), np.concatenate([each for _, each in shells])
    stage.instances.append(Instance(STRING, middles, stage.layer, _FEWEST_UNITS_SEEN, reaches))
    stage.strings.append(DrawnString(drawn, units.design.material, units.view.tilt, stage.layer))
    return ends[-1], ends[1]


def _draw_end(
    stage: Stage, rng: Rng, units: Units, plan: SetPlan, chains: list[Spine], side: int, apart: float
) -> Array:
    index, design = (0 if side < 0 else -1), units.design
    heading, diameter = chains[0].headings[index], chains[0].diameters[index]
    hardware = Hardware(stage, rng, units, heading, diameter)
    tip = direction(heading) * diameter * np.cos(units.view.tilt) * design.metal[index, 0]
    links = 1 if plan.is_plain else int(rng.integers(3))
    joints = [hardware.links(chain.centres[index] + tip, side, links) for chain in chains]
    joint = hardware.yoke(joints, side) if plan.chains > 1 else joints[0]
    if plan.is_plain:
        return joint
    if rng.random() < (0.4 if side > 0 else 0.12) + 0.3 * (design.material == "composite"):
        start = np.mean([chain.centres[index] for chain in chains], axis=0) + tip + 0.3 * hardware.forward(side)
        hardware.arc_guard(start, side, 0.5 + apart / 2 * (plan.chains - 1))
    if plan.chains > 1 or rng.random() < 0.3:
        joint = hardware.links(joint, side, int(rng.integers(3)))
    if side > 0 and plan.has_conductors:
        hardware.conductors(joint, plan.is_tension)
    return joint
