"""Insulators' shapes and colours. Lengths are in disc diameters; a shell starts at 0, and its cap lies before it."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from ...utils.boxes import Array
from .chance import Rng, pick, tinted

Material = Literal["glass", "porcelain", "composite"]
_COLOURS: dict[Material, list[tuple[int, int, int]]] = {
    "glass": [
        *[(105, 180, 160), (70, 140, 125), (150, 205, 195), (120, 170, 185), (185, 210, 205), (60, 105, 100)],
        *[(165, 165, 85), (125, 140, 70), (190, 190, 135), (130, 175, 125), (110, 110, 55)],
        *[(140, 185, 195), (165, 205, 210), (200, 200, 190), (140, 120, 80), (80, 90, 65)],
    ],
    "porcelain": [
        *[(135, 65, 40), (85, 42, 35), (175, 85, 40), (130, 95, 95), (150, 115, 115), (55, 42, 48), (105, 75, 80)],
        *[
            (230, 230, 225),
            (225, 220, 200),
            (185, 190, 195),
            (120, 140, 160),
            (60, 75, 120),
            (85, 85, 90),
            (130, 120, 170),
        ],
    ],
    "composite": [(150, 60, 55), (125, 70, 70), (175, 95, 85), (150, 155, 165), (85, 85, 95), (110, 130, 160)],
}
_METALS = [
    (150, 152, 155),
    (195, 195, 195),
    (105, 105, 110),
    (175, 165, 140),
    (130, 100, 80),
    (65, 62, 62),
    (135, 170, 205),
]
# The drop of the top and the depth of the ribs: standard, anti-fog, bell and flat shells.
_SHELLS, _SHELL_WEIGHTS = [(0.1, 0.07), (0.11, 0.14), (0.2, 0.05), (0.06, 0.0)], (5, 4, 2, 0.5)
_PROFILE_POINTS = 40
_SHED_PITCH = 0.12


@dataclass(frozen=True)
class Design:
    material: Material
    pitch: float
    metal: Array
    """The outline of the cap, the pin and the head of the next cap."""
    cap_radius: float
    radii: Array
    """From the cap to the rim, where `top` and `underside` place the shell's two faces."""
    top: Array
    underside: Array
    colour: Array
    metal_colour: Array
    gloss: float
    opacity: float
    sheds: int = 1

    @property
    def shell(self) -> Array:
        positions = np.concatenate([self.top, self.underside[::-1]])
        outline = np.column_stack([positions, np.concatenate([self.radii, self.radii[::-1]])])
        smooth = cv2.blur(outline, (1, 3), borderType=cv2.BORDER_REPLICATE)
        return np.concatenate([smooth + np.array([_SHED_PITCH * shed, 0]) for shed in range(self.sheds)])

    @property
    def depth(self) -> float:
        return float(self.underside.max()) + _SHED_PITCH * (self.sheds - 1)


def choose_metal(rng: Rng) -> Array:
    return tinted(rng, pick(rng, _METALS, (4, 3, 2, 2, 1.5, 1.5, 1.2)), 0.03) * np.float32(rng.uniform(0.85, 1.15))


def choose_colour(rng: Rng, material: Material) -> Array:
    return tinted(rng, pick(rng, _COLOURS[material]), 0.08) * np.float32(rng.uniform(0.8, 1.15))


def choose_design(rng: Rng, material: Material) -> Design:
    return _long_rod(rng) if material == "composite" else _cap_and_pin(rng, material)


def _cap_and_pin(rng: Rng, material: Material) -> Design:
    pitch, cap = rng.uniform(0.44, 0.66), rng.uniform(0.13, 0.22)
    outward = np.linspace(0, 1, _PROFILE_POINTS)
    drop, ribs = pick(rng, _SHELLS, _SHELL_WEIGHTS) * rng.uniform(0.85, 1.45, 2)
    top = drop * (0.5 * outward + 0.5 * outward ** rng.uniform(2, 8))
    crests = np.sin(np.pi * outward * rng.integers(2, 5)) ** 2 * (ribs + 0.6 * (drop - top)) * (ribs > 0)
    if rng.random() < 0.5:  # thick at the hub, so that side-on it is a spindle
        top, crests = top * 0.4 + 0.75 * drop * outward ** rng.uniform(0.8, 1.6), crests * (1.25 - outward**2)
    underside = top + rng.uniform(0.03, 0.06) + crests
    sheds = int(rng.integers(2, 4)) if material == "porcelain" and rng.random() < 0.12 else 1
    if sheds > 1:
        top, underside = 0.08 * outward, 0.08 * outward + 0.05
    if material == "porcelain" and rng.random() < 0.15:
        underside = top + 0.03 + rng.uniform(0.08, 0.14) * (outward < rng.uniform(0.8, 0.97))
    depth = float(underside.max()) + _SHED_PITCH * (sheds - 1)

    length, waist, pin = max(pitch - depth, 0.16), cap * rng.uniform(0.75, 1.0), rng.uniform(0.03, 0.055)
    head = waist * min(rng.uniform(0.65, 1.15), 1)
    stub, pin_end = depth * rng.uniform(0.05, 0.4), depth * rng.uniform(0.7, 1.0)
    metal = [
        *[(-length, 0), (-length, head), (-length * 0.7, head * 1.04), (-length * rng.uniform(0.5, 0.65), waist)],
        *[(-length * 0.22, waist * 1.03), (-length * 0.1, cap), (0, cap), (stub, cap * rng.uniform(0.6, 0.95))],
        *[(stub + 0.01, pin), (pin_end - 0.01, pin), (pin_end, head * 0.8), (depth, head), (depth, 0)],
    ]
    colour, is_glass = choose_colour(rng, material), material == "glass"
    # Paint, dirt and light through the glass give caps some of the shell's colour.
    steel, likeness = choose_metal(rng), np.float32(rng.uniform(0.3, 1) * (rng.random() < 0.4))
    return Design(
        material=material,
        pitch=length + depth,
        metal=np.array(metal),
        cap_radius=cap,
        radii=0.6 * cap + (0.5 - 0.6 * cap) * outward,
        top=top,
        underside=underside,
        colour=colour,
        metal_colour=steel + likeness * (colour * np.float32(rng.uniform(0.6, 1.2)) - steel),
        gloss=rng.uniform(0.3, 1) if is_glass else rng.uniform(0.05, 0.9),
        opacity=rng.uniform(0.65, 1.15) if is_glass else 1.0,
        sheds=sheds,
    )


def _long_rod(rng: Rng) -> Design:
    """A repeat of one large shed; the small sheds and the rod take the metal's place, in the same rubber."""
    pitch, rod, small = rng.uniform(0.3, 0.7), rng.uniform(0.09, 0.17), rng.uniform(0.3, 0.46)
    count = rng.integers(1, 3) if pitch > 0.4 else 0
    outline = [(0.06 - pitch, 0), (0.06 - pitch, rod)]
    for position in np.linspace(-pitch, 0, count + 2)[1:-1]:
        outline += [(position, rod), (position + 0.04, small), (position + 0.06, small), (position + 0.06, rod)]
    outward, colour = np.linspace(0, 1, _PROFILE_POINTS), choose_colour(rng, "composite")
    body = np.array([*outline, (0.06, rod), (0.06, 0)])
    radii, underside = rod + (0.5 - rod) * outward, np.full(_PROFILE_POINTS, 0.075)
    return Design("composite", pitch, body, rod, radii, 0.055 * outward, underside, colour, colour, 0.1, 1.0)
