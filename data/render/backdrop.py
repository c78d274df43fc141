"""What lies behind a string: ground, sky and lattice steel."""

import cv2
import numpy as np

from ...utils.boxes import Array

_GROUND_COLOURS = np.array(
    [(80, 115, 60), (125, 145, 85), (150, 130, 100), (185, 170, 140), (55, 80, 55), (110, 125, 120)]
)
_SUBPIXEL_BITS = 4


def draw_ground(rng: np.random.Generator, size: tuple[int, int]) -> Array:
    def noise(cells: int) -> Array:
        return cv2.resize(rng.standard_normal((cells, cells), np.float32), size, interpolation=cv2.INTER_CUBIC)

    first, second = rng.choice(_GROUND_COLOURS, 2).astype(np.float32)
    fields = (0.5 + noise(4) + 0.3 * noise(16)).clip(0, 1)[..., None]
    grain = 1 + rng.uniform(0.02, 0.12) * (noise(24) + noise(96))
    ground = (first + fields * (second - first)) * grain[..., None]
    if rng.random() < 0.3:
        horizon = rng.uniform(0.2, 0.9)
        sky = ((horizon - np.linspace(0, 1, size[1], dtype=np.float32)) * 12).clip(0, 1)[:, None, None]
        ground += sky * (rng.uniform(170, 225) * np.array([0.92, 1, 1.1], np.float32) - ground)
    return np.asarray(ground.clip(0, 255), np.uint8)


def draw_lattice(picture: Array, rng: np.random.Generator) -> None:
    """Two converging legs with cross braces."""
    size = np.array(picture.shape[1::-1])
    colour, thickness = np.full(3, rng.uniform(70, 220)), size[0] * rng.uniform(0.004, 0.014)
    foot, top = rng.uniform((0, 1.05), (1, 1.2)) * size, rng.uniform((0, -0.2), (1, -0.05)) * size
    half_widths = np.linspace(rng.uniform(0.12, 0.3), rng.uniform(0.04, 0.12), rng.integers(3, 7))
    middle, offsets = np.linspace(foot, top, len(half_widths)), np.outer(half_widths, (size[0], 0))
    for leg, other in ((middle - offsets, middle + offsets), (middle + offsets, middle - offsets)):
        draw_bar(picture, leg[0], leg[-1], 1.6 * thickness, colour)
        for start, end in zip(leg, other[1:], strict=False):
            draw_bar(picture, start, end, thickness, colour * rng.uniform(0.75, 1.1))


def draw_bar(picture: Array, start: Array, end: Array, thickness: float, colour: Array) -> None:
    ends = [np.round(point * 2**_SUBPIXEL_BITS).astype(int).tolist() for point in (start, end)]
    cv2.line(picture, ends[0], ends[1], colour.tolist(), max(1, round(thickness)), cv2.LINE_AA, _SUBPIXEL_BITS)
