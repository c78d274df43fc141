"""One unit of a string as a sprite: sound, bare, broken or scorched."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...utils.boxes import Array
from .chance import Rng, smooth_noise, tinted
from .damage import broken_rim, fracture, scorch
from .designs import Design
from .light import Light
from .solid import Surface, View, revolve

_RESOLUTIONS = 30, 120
_CERAMIC = 240, 236, 228
Layer = tuple[Surface, Array, Array | float]
"""A surface, its colours and its opacity."""


@dataclass(frozen=True)
class Sprite:
    rgba: Array
    """Premultiplied, with the axis level and the shell's top at the middle."""
    resolution: float
    marked: Array
    """Where its damage is, as (x, y) in diameters from the middle."""


class Units:
    """Draws the units of one string, which share a design, a view and the light."""

    def __init__(self, rng: Rng, design: Design, light: Light, tilt: float, heading: float, diameter: float) -> None:
        self.rng, self.design, self.light, self.diameter = rng, design, light, diameter
        self.view = view = View(tilt, heading, float(np.clip(1.6 * diameter, *_RESOLUTIONS)))
        self._stain_size = view.resolution * rng.uniform(0.05, 0.25)
        self._stains = smooth_noise(rng, view.shape[::-1], self._stain_size).ravel()
        self._sparkle, self._shading = rng.uniform(0, 1) ** 2, rng.uniform(0, 0.6)
        self._dirt, self._metal_gloss = rng.uniform(0, 0.13), rng.uniform(0, 0.3)
        self._metal, self._shell = revolve(design.metal, view), revolve(design.shell, view)
        self._ripple = rng.uniform(25, 60), rng.uniform(0.2, 0.9), rng.uniform(0.25, 0.9)

    def sound(self, colour: Array | None = None) -> Sprite:
        """Each has dirt and glints of its own, or a detector would take any disc that differs for a missing one."""
        self._stains = 0.7 * (self._stains + smooth_noise(self.rng, self.view.shape[::-1], self._stain_size).ravel())
        return self._with_shell(self._shell, self._albedo(self._shell, colour))

    def fitting(self, outline: Array, colour: Array) -> Sprite:
        """Another metal part, in the very same manner as a cap."""
        return self._compose([self._metal_layer(revolve(outline, self.view), colour)])

    def shattered(self) -> Sprite:
        """A unit that has lost its shell. A pale stub of it may be left in the cap, and the pin is often dark."""
        design, rng = self.design, self.rng
        metal, colours, _ = self._metal_layer(self._metal)
        is_pin = (metal.points[:, 0] > 0) & (np.hypot(*metal.points[:, 1:].T) < 0.07)
        layers: list[Layer] = [(metal, colours * np.where(is_pin, min(rng.uniform(0.2, 1.4), 1), 1)[:, None], 1.0)]
        if rng.random() < 0.55:
            radius, length = design.cap_radius * rng.uniform(0.7, 1.25), design.depth * rng.uniform(0.15, 0.7)
            stub = revolve(
                np.array([(0, 0), (0, radius), (length, radius * rng.uniform(0.5, 1)), (length, 0)]), self.view
            )
            colour = design.colour + (tinted(rng, _CERAMIC) - design.colour) * np.float32(rng.uniform(0, 1))
            layers.append((stub, self._lit(stub, self._albedo(stub, colour, dirt=3), 0.2), 1.0))
        return self._compose(layers)

    def broken(self) -> Sprite:
        rim = broken_rim(self.rng, self.design)
        shell, face = revolve(self.design.shell, self.view, rim), fracture(self.design, rim, self.view)
        ceramic = tinted(self.rng, _CERAMIC, 0.03) * self.rng.uniform(0.7, 1.15)
        colours = self._lit(face, self._albedo(face, ceramic), 0) * 0.6 + 0.4 * ceramic
        layers: list[Layer] = [
            self._metal_layer(self._metal),
            self._shell_layer(shell, self._albedo(shell)),
            (face, colours, 1.0),
        ]
        return self._compose(layers, face.pixels[face.nearness >= self._nearness([shell, self._metal])[face.pixels]])

    def scorched(self) -> Sprite:
        shell, albedo = self._shell, self._albedo(self._shell)
        cover = self._nearness([self._metal])[shell.pixels] > shell.nearness
        # The shell before this one hides a part of it.
        step = round(self.design.pitch * np.cos(self.view.tilt) * self.view.resolution)
        shifted = shell.pixels[shell.pixels % self.view.shape[1] >= step] - step
        is_open = ~cover & ~np.isin(shell.pixels, shifted) & (shell.normals[:, 0] < 0)
        if not is_open.any():
            return self.sound()
        rows = scorch(self.rng, albedo, shell, np.flatnonzero(is_open), self.view)
        return self._with_shell(shell, albedo, shell.pixels[rows[~cover[rows]]])

    def _with_shell(self, shell: Surface, albedo: Array, marked: Array | None = None) -> Sprite:
        return self._compose([self._metal_layer(self._metal), self._shell_layer(shell, albedo)], marked)

    def _albedo(self, surface: Surface, colour: Array | None = None, dirt: float = 1.0) -> Array:
        stains = 1 + dirt * self._dirt * self._stains[surface.pixels]
        return np.asarray(stains[:, None] * (self.design.colour if colour is None else colour))

    def _metal_layer(self, part: Surface, colour: Array | None = None) -> tuple[Surface, Array, float]:
        albedo = self._albedo(part, self.design.metal_colour if colour is None else colour, dirt=2)
        return part, self._lit(part, albedo, self._metal_gloss), 1.0

    def _shell_layer(self, shell: Surface, albedo: Array) -> tuple[Surface, Array, Array | float]:
        if self.design.material != "glass":
            return shell, self._lit(shell, albedo, self.design.gloss), 1.0
        # Glass glows from within, and its ribs bend the view through it into rings.
        frequency, bend, contrast = self._ripple
        rings = np.sin(frequency * np.hypot(*shell.points[:, 1:].T))
        normals = shell.normals @ self.view.pose.T
        through = self.light.mirrored(normals * (bend * rings - 0.6)[:, None])
        glow = albedo * (0.8 + contrast * (through - 0.45 + 0.2 * rings))[:, None]
        sunward = (shell.points @ self.view.pose.T) @ self.light.sun * 2
        focus = 1 - 3 * abs(sunward - 0.35) + 0.6 * rings * through + 0.45 * self._stains[shell.pixels]
        glints = ((focus - 0.6) * 330 * self._sparkle).clip(0)[:, None] * (0.6 + albedo / 400)
        colours = 0.55 * glow + 0.6 * self._lit(shell, albedo * 0.8, self.design.gloss)
        colours = colours * (1 + self._shading * (sunward - 0.3))[:, None] + glints
        opacity = self.design.opacity + 0.35 * (1 - abs(normals[:, 2])) + 0.12 * rings - 0.1
        return shell, colours, opacity.clip(0.2, 1)[:, None]

    def _lit(self, surface: Surface, albedo: Array, gloss: float) -> Array:
        """Under the sun, but for where the next shell towards it casts its shadow."""
        pose, design = self.view.pose, self.design
        sun, radius = self.light.sun @ pose, np.hypot(*surface.points[:, 1:].T)
        gap = (np.sign(sun[0]) * (design.depth / 2 - surface.points[:, 0]) - 0.1) % design.pitch + 0.1
        crossing = surface.points[:, 1:] + gap[:, None] * (sun[1:] / max(abs(sun[0]), 0.05))
        shadow = ((0.5 - np.hypot(*crossing.T)) * 20).clip(0, 1) * (0.4 if design.material == "glass" else 0.9)
        open_sky = (0.75 + 0.5 * radius) * (1 - 0.35 * surface.normals[:, 0].clip(0))
        return self.light.shade(albedo, surface.normals @ pose.T, gloss, 1 - shadow, open_sky)

    def _nearness(self, surfaces: list[Surface]) -> Array:
        nearest = np.full(np.prod(self.view.shape), -9, np.float32)
        for surface in surfaces:
            nearest[surface.pixels] = np.maximum(nearest[surface.pixels], surface.nearness)
        return nearest

    def _compose(self, layers: list[Layer], marked: Array | None = None) -> Sprite:
        height, width = self.view.shape
        rgba = np.zeros((height * width, 4), np.float32)
        for number, (surface, colours, opacity) in enumerate(layers):
            earlier = self._nearness([layer[0] for layer in layers[:number]])
            cover = opacity * (surface.nearness >= earlier[surface.pixels])[:, None]
            solid = np.column_stack([colours.clip(0, 255), np.full(len(colours), 255)])
            rgba[surface.pixels] += cover * (solid - rgba[surface.pixels])
        resolution = self.view.resolution
        # Smoothed here once, since pasting doesn't filter.
        image = cv2.GaussianBlur(rgba.reshape(height, width, 4), (0, 0), max(0.5, 0.36 * resolution / self.diameter))
        rows, columns = np.divmod(np.zeros(0, int) if marked is None else marked, width)
        points = (np.column_stack([columns - width / 2, rows - height / 2]) + 0.5) / resolution
        return Sprite(image.astype(np.uint8), resolution, points)
