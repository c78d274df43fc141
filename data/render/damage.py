"""What happens to a porcelain shell: pieces break off, and arcs burn its glaze."""

import numpy as np

from ...utils.boxes import Array
from .chance import Rng, log_uniform, pick, smooth_noise, tinted
from .designs import Design
from .solid import Surface, View, project

_RIM_ANGLES = 360
_WHOLE = 0.51
_PALE_GLAZE = 150


def broken_rim(rng: Rng, design: Design) -> Array:
    """The radius that is left at each angle, where 0 faces the camera: a chip, a slice or most of the shell is gone."""
    half_span = pick(rng, [rng.uniform(0.25, 0.6), rng.uniform(0.6, 1.3), rng.uniform(1.3, 2.4)], (3, 5, 1.5))
    away = (np.linspace(0, 2 * np.pi, _RIM_ANGLES) - rng.uniform(-1.3, 1.3) + np.pi) % (2 * np.pi) - np.pi
    straight = 0.5 * np.cos(min(half_span, 1.25)) / np.cos(away.clip(-1.25, 1.25))
    knots = np.linspace(-half_span, half_span, rng.integers(4, 10))
    bite = np.interp(away, knots, np.pad(rng.uniform(0, 0.13, len(knots) - 2), 1))
    left = (
        straight - bite if half_span < 1.25 else np.interp(abs(away), (half_span - 0.3, half_span), (0.3, 0.5)) - bite
    )
    return np.where(abs(away) < half_span, left.clip(design.cap_radius + 0.02, _WHOLE), _WHOLE)


def fracture(design: Design, rim: Array, view: View) -> Surface:
    """The bare ceramic along the break, through the shell's thickness."""
    fine = np.linspace(0, 2 * np.pi, view.steps(8))
    radius = np.interp(fine, np.linspace(0, 2 * np.pi, len(rim)), rim)
    angles, radius = fine[radius < 0.5], radius[radius < 0.5]
    top, underside = (np.interp(radius, design.radii, face) for face in (design.top, design.underside))
    positions = top - 0.008 + np.linspace(0, 1, view.steps(design.depth))[:, None] * (underside - top + 0.016)
    # It stands a little proud of the cut shell, to win the depth test.
    ys, zs = (np.broadcast_to((radius + 0.012) * wave(angles), positions.shape) for wave in (np.sin, np.cos))
    pixels, nearness, rows, columns = project(positions, ys, zs, view)
    points = np.column_stack([values[rows, columns] for values in (positions, ys, zs)])
    return Surface(pixels, nearness, points, points * (0, 1, 1) / radius[columns, None])


def scorch(rng: Rng, albedo: Array, shell: Surface, candidates: Array, view: View) -> Array:
    """Burn a blotch into `albedo` about one of the `candidates` rows; returns the rows that it covers."""

    def grain(cell: float) -> Array:
        return np.asarray(smooth_noise(rng, view.shape[::-1], max(1.0, cell * view.resolution)).ravel()[shell.pixels])

    def mix(colour: Array, share: Array) -> None:
        albedo[:] += (colour - albedo) * share.clip(0, 1)[:, None]

    offsets = shell.points - shell.points[rng.choice(candidates)]
    distance = np.linalg.norm(offsets * rng.uniform(0.75, 1.3, 3), axis=1) / log_uniform(rng, 0.09, 0.26)
    distance = distance * (1 + rng.uniform(0.05, 0.25) * grain(0.08)) + 9 * (shell.normals[:, 0] > 0.2)
    if albedo.mean() > _PALE_GLAZE:
        halo, core = pick(rng, [((205, 175, 120), (120, 105, 90)), ((165, 165, 165), (85, 85, 90))])
    else:
        halo = pick(rng, [(215, 130, 55), (185, 140, 105), (205, 165, 130), (140, 130, 135)])
        core = pick(rng, [(240, 230, 215), (225, 200, 160), (190, 185, 190)])
    mix(tinted(rng, halo, 0.1), ((1.1 - distance) * rng.uniform(2, 6)).clip(0, rng.uniform(0.45, 1)))
    if rng.random() < 0.7:
        inner = rng.uniform(0.5, 0.95) - distance
        mix(tinted(rng, core), (inner * 6).clip(0, 1) * (rng.uniform(0.5, 1.3) + 0.5 * grain(0.025)))
        mix(tinted(rng, (60, 45, 40)), (inner > 0.15) * (grain(0.03) - rng.uniform(0.3, 2)) * 2)
    return np.flatnonzero(distance < 1)
