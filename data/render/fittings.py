"""The hardware about a string. None of it is labelled: a detector must learn that it is no bare cap."""

import numpy as np

from ...utils.boxes import Array
from .chance import Rng, across, direction, pick
from .designs import choose_metal
from .stage import Stage
from .strings import paste_sprite
from .unit import Units


class Hardware:
    """Draws outwards from one end of a set. Sizes are in disc diameters."""

    def __init__(self, stage: Stage, rng: Rng, units: Units, heading: float, diameter: float) -> None:
        self.stage, self.rng, self.units, self.heading, self.diameter = stage, rng, units, heading, diameter
        is_like_caps = units.design.material != "composite" and rng.random() < 0.6
        self.albedo = units.design.metal_colour if is_like_caps else choose_metal(rng)
        self.colour = self.albedo * (0.7 * units.light.skylight + 0.5 * units.light.sunlight)
        self.sideways = across(direction(heading)) * diameter

    def forward(self, outward: int) -> Array:
        return np.asarray(direction(self.heading) * (outward * self.diameter * max(np.cos(self.units.view.tilt), 0.35)))

    def links(self, start: Array, outward: int, count: int) -> Array:
        """A socket or ball eye, then shackles, plates and rods. Returns the far end."""
        step = self.forward(outward)
        end = self._socket(start, outward)
        for _ in range(count):
            kind = pick(self.rng, ["shackle", "plates", "rod", "socket"], (4, 4, 2, 1))
            start, length = end, self.rng.uniform(0.3, 0.6) if kind == "shackle" else self.rng.uniform(0.35, 1.3)
            end = start + step * length
            if kind == "socket":
                end = self._socket(start, outward)
            elif kind == "shackle":
                self._loop((start + end) / 2, step * length * 0.6, self.sideways * self.rng.uniform(0.02, 0.16), 0.07)
            elif kind == "rod":
                self._tube([start, end], self.rng.uniform(0.06, 0.14))
            else:
                self._plates(start, end)
            self._bolt(end)
        return end

    def yoke(self, ends: list[Array], outward: int) -> Array:
        """A plate that joins a string's chains."""
        apex = np.mean(ends, axis=0) + self.forward(outward) * self.rng.uniform(0.3, 0.9)
        lip, half = self.forward(outward) * 0.12, (ends[-1] - ends[0]) * 0.1
        corners = [ends[0] - lip - half, ends[-1] - lip + half, ends[-1] + lip + half, apex + lip, ends[0] + lip - half]
        self.stage.polygon(np.array(corners), self.colour * self.rng.uniform(0.7, 1.2))
        for point in (*ends, apex):
            self._bolt(point)
        return np.asarray(apex)

    def arc_guard(self, joint: Array, outward: int, half_width: float) -> None:
        """A grading ring or arcing horns, which reach back over the first discs."""
        rng, back = self.rng, -self.forward(outward)
        side = self.sideways * (half_width + rng.uniform(0.1, 0.6))
        if rng.random() < 0.55:
            centre = joint + back * rng.uniform(0.1, 1.0)
            opening = across(side) * (abs(np.sin(self.units.view.tilt)) + rng.uniform(0.02, 0.2))
            self._tube([centre - side, joint, centre + side], 0.04)
            self._loop(centre, side, opening, rng.uniform(0.06, 0.17))
            if rng.random() < 0.3:  # a racetrack shield, as on the highest voltages
                self._loop(centre - back * 0.8, side * 0.9, back * rng.uniform(0.8, 2), rng.uniform(0.08, 0.16))
        else:
            for sign in (1, -1)[: rng.integers(1, 3)]:
                tip = joint + sign * side * 1.2 + back * rng.uniform(0.6, 1.6)
                self._tube([joint, joint + sign * side * 0.8, tip, tip + sign * side * 0.2], rng.uniform(0.04, 0.07))

    def conductors(self, joint: Array, is_tension: bool) -> None:
        """Clamps and a bundle, with dampers and spacers; a tension set also has its jumper."""
        rng, size = self.rng, self.diameter
        turn = rng.normal(0, 0.1) if is_tension else rng.uniform(0.6, np.pi - 0.6)
        run, width = direction(self.heading + turn), rng.uniform(0.06, 0.13)
        spread = direction(rng.uniform(0, np.pi)) * size * rng.uniform(0.6, 1.5)
        clamps = joint + np.array([spread, -spread, across(spread), -across(spread)])[: pick(rng, [1, 2, 4])] * 0.6
        lead = direction(self.heading) * size * rng.uniform(0.7, 1.5)
        clamps = clamps + lead if len(clamps) > 1 else joint[None] + 0.3 * lead
        far = float(np.hypot(*self.stage.size))
        for clamp in clamps:
            self._tube([joint, clamp], 0.12)
            self._tube([clamp - run * far * (not is_tension), clamp + run * far], width)
            self._tube([clamp - run * size * 0.5 * (not is_tension), clamp + run * size * rng.uniform(0.5, 1.6)], 0.19)
            self._bolt(clamp)
            if is_tension:
                along = np.linspace(0, 1, 14)[:, None]
                droop = np.array([0, size * rng.uniform(5, 9)]) * np.sin(np.pi * along) ** 0.7
                self._tube(clamp + run * size * (1.2 - rng.uniform(12, 22) * along**1.5) + droop, width)
            if rng.random() < 0.5:
                self._damper(clamp + run * size * rng.uniform(2, 6), run)
        if len(clamps) > 1:
            spacer = clamps + run * size * rng.uniform(2, 8)
            self._tube([*spacer, spacer[0]], 0.12)

    def _socket(self, start: Array, outward: int) -> Array:
        """Turned and lit just as a cap is, so that only its shape tells it from one."""
        rng, cap = self.rng, self.units.design.cap_radius
        body, neck, tongue = cap * rng.uniform(0.4, 0.9), rng.uniform(0.035, 0.06), rng.uniform(0.05, 0.11)
        first, second, length = np.cumsum([rng.uniform(0.06, 0.24), rng.uniform(0.02, 0.15), rng.uniform(0.1, 0.25)])
        # The cap end of a string takes a ball on a thin shank, and the pin end a socket.
        body = neck if outward < 0 and self.units.design.material != "composite" and rng.random() < 0.7 else body
        positions = 0, 0, first, first + 0.02, second, second + 0.04, length - 0.03, length
        outline = np.column_stack([positions, (0, body, body, neck, neck, tongue, tongue, 0)])
        turned = (outline * (outward, 1))[::outward]
        paste_sprite(self.stage, self.units.fitting(turned, self.albedo), start, self.heading, self.diameter)
        end = start + direction(self.heading) * (
            outward * self.diameter * np.cos(self.units.view.tilt) * (length - 0.06)
        )
        self._bolt(end)
        return np.asarray(end)

    def _plates(self, start: Array, end: Array) -> None:
        rng = self.rng
        if rng.random() < 0.5:
            for sign in (-1, 1):
                shift = self.sideways * sign * 0.07
                self.stage.bar(start + shift, end + shift, 0.06 * self.diameter, self.colour * rng.uniform(0.6, 1.2))
        else:
            self.stage.bar(start, end, self.diameter * rng.uniform(0.13, 0.35), self.colour * rng.uniform(0.7, 1.2))
            for hole in np.linspace(start, end, rng.integers(2, 6))[1:-1]:
                self.stage.tube(np.array([hole, hole]), 0.07 * self.diameter, self.colour * 0.3)

    def _damper(self, point: Array, run: Array) -> None:
        below = point + np.array([0, 0.3 * self.diameter])
        half = run * self.diameter * self.rng.uniform(0.5, 0.9)
        self._tube([point, below], 0.12)
        self._tube([below - half, below + half], 0.04)
        for sign in (-1, 1):
            self._tube([below + sign * half * 0.5, below + sign * half], self.rng.uniform(0.17, 0.26))

    def _bolt(self, point: Array) -> None:
        half = self.sideways * self.rng.uniform(0, 0.2)
        self._tube([point - half, point + half], 0.07)
        self._tube([point + half, point + half], 0.12)

    def _loop(self, centre: Array, first_axis: Array, second_axis: Array, width: float) -> None:
        self._tube(centre + direction(np.linspace(0, 2 * np.pi, 21)).T @ np.array([first_axis, second_axis]), width)

    def _tube(self, path: Array | list[Array], width: float) -> None:
        self.stage.tube(np.asarray(path), width * self.diameter, self.colour * self.rng.uniform(0.85, 1.15))
