"""A window of a photo, scaled and padded for the network, and the way back from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..utils.boxes import Array, Detections, sides
from ..utils.photos import halved_towards, pad_to, resize, round_up, size_of


@dataclass(frozen=True)
class Letterboxed:
    canvas: Array
    window: Array
    """Its corners on the photo."""
    corner: tuple[int, int]
    """Where the window starts on the canvas."""
    scaled_size: tuple[int, int]

    @property
    def scale(self) -> float:
        return float(max(self.scaled_size) / sides(self.window).max())

    def onto_photo(self, found: Detections) -> Detections:
        size = sides(self.window)
        corners = ((found.xyxy.reshape(-1, 2, 2) - self.corner) * (size / self.scaled_size)).clip(0, size)
        return Detections.of(corners + self.window[:2], found.class_id, found.confidence).with_area()


def letterbox(image: Array, scale: float, stride: int, window: Array | None = None) -> Letterboxed:
    return letterbox_pyramid(image, [scale], stride, window)[0]


def letterbox_pyramid(
    image: Array, scales: Sequence[float], stride: int, window: Array | None = None
) -> list[Letterboxed]:
    """`scales` run from coarse to fine. The finest is made first, so that the others share its halvings."""
    window = np.array([0, 0, *size_of(image)]) if window is None else window
    left, top, right, bottom = window
    source, crops = image[top:bottom, left:right], []
    for scale in reversed(scales):
        width, height = (max(1, round(side * scale)) for side in sides(window).tolist())
        source = halved_towards(source, (width, height))
        canvas, corner = pad_to(resize(source, (width, height)), (round_up(width, stride), round_up(height, stride)))
        crops.append(Letterboxed(canvas, window, corner, (width, height)))
    return crops[::-1]
