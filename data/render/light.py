"""Sun, sky and reflections. Directions are the camera's: x right, y down, z towards the viewer."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...utils.boxes import Array
from .chance import Rng, smooth_noise, tinted

_MAP_SIDE = 48


@dataclass(frozen=True)
class Light:
    sun: Array
    sunlight: Array
    skylight: Array
    surroundings: Array
    """From 0 to 1: how bright a mirror looks, by the x and y of its normal."""

    def mirrored(self, normals: Array) -> Array:
        xs, ys = ((normals[:, :2].clip(-1, 1) + 1) * ((_MAP_SIDE - 1) / 2)).astype(int).T
        return np.asarray(self.surroundings[ys, xs])

    def shade(
        self, albedo: Array, normals: Array, gloss: float, sunlit: Array | float, open_sky: Array | float
    ) -> Array:
        halfway = self.sun + np.array([0, 0, 1], np.float32)
        facing = (normals @ (halfway / np.linalg.norm(halfway))).clip(0)
        glare = gloss * (330 * facing ** (8 + 70 * gloss) * sunlit * self.sunlight[1])
        sheen = gloss * 75 * self.mirrored(normals) * open_sky
        direct = (normals @ self.sun).clip(0) * sunlit
        ambient = (0.8 - 0.25 * normals[:, 1]) * open_sky
        lit = albedo * (direct[:, None] * self.sunlight + ambient[:, None] * self.skylight)
        return np.asarray(lit + (glare + sheen)[:, None])


def choose_light(rng: Rng) -> Light:
    sun = np.array([rng.uniform(-1, 1), rng.uniform(-1.2, 0.2), rng.uniform(-0.2, 1.2)], np.float32)
    strength = rng.uniform(0.1, 1.0)
    sky = np.linspace(1, -1, _MAP_SIDE, dtype=np.float32)[:, None] + smooth_noise(
        rng, (_MAP_SIDE, _MAP_SIDE), rng.uniform(5, 20)
    ) * rng.uniform(0.2, 0.8)
    return Light(
        sun / np.linalg.norm(sun),
        tinted(rng, (1.04, 1, 0.93), 0.04) * np.float32(strength),
        tinted(rng, (0.96, 1, 1.06), 0.04) * np.float32(rng.uniform(0.85, 1.2) - 0.5 * strength),
        cv2.GaussianBlur((sky * rng.uniform(0.6, 4)).clip(0, 1), (0, 0), 0.8),
    )
