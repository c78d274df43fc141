"""The image being drawn. It knows what covers what, so that only what can be seen is labelled."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...utils.boxes import Array, Detections, enclosing
from .chance import across, direction
from .designs import Material

_SUBPIXEL_BITS = 4
_ACROSS_A_DISC = np.linspace(-0.42, 0.42, 7)
_BEYOND_AN_END = np.array([0, 0.3, 0.55, 0.8])


@dataclass(frozen=True)
class Instance:
    """Something to label, as points on it."""

    class_id: int
    points: Array
    layer: int
    """Whatever is drawn after this layer hides it."""
    least_seen: float
    """The fewest points that must show."""
    reach: Array
    """How far the box runs beyond each point that shows, as (x, y) for all or for each."""
    box: Array | None = None
    """A box to use whichever points show."""


@dataclass(frozen=True)
class Chain:
    """A chain's units as they were drawn, from the cap end to the pin end."""

    centres: Array
    diameters: Array
    headings: Array
    states: Array
    """The class of each unit's damage, or that of a string where it has none."""
    layer: int
    """Whatever is drawn after this layer hides them."""


@dataclass(frozen=True)
class DrawnString:
    chains: list[Chain]
    material: Material
    tilt: float
    layer: int
    """The last of its own, with its fittings."""


@dataclass(frozen=True)
class ChainTruth:
    chain: Chain
    visibility: Array
    """The share of each unit that shows."""
    ends_show: tuple[bool, bool]
    """Whether it can be seen to end, at its first unit and at its last."""


@dataclass(frozen=True)
class StringTruth:
    chains: list[ChainTruth]
    material: Material
    tilt: float


@dataclass(frozen=True)
class Scene:
    image: Array
    labels: Detections
    pieces: list[Array]
    """For each label, the boxes that it encloses: a string's are its discs."""
    strings: list[StringTruth]


class Stage:
    def __init__(self, image: Array) -> None:
        self.image = image
        self.size = np.array(image.shape[1::-1])
        self.layer = 0
        self.layers = np.zeros(image.shape[:2], np.uint16)
        self.instances: list[Instance] = []
        self.strings: list[DrawnString] = []

    def paste(self, sprite: Array, linear: Array, centre: Array, gain: float = 1.0) -> None:
        """Draw premultiplied RGBA, mapped by `linear` about its middle, as a layer of its own."""
        self.layer += 1
        half = np.array(sprite.shape[1::-1]) / 2
        reach = np.abs(linear) @ half
        left, top = np.maximum(centre - reach, 0).astype(int)
        right, bottom = np.minimum(centre + reach + 1, self.size).astype(int)
        if right <= left or bottom <= top:
            return
        matrix = np.column_stack([linear, centre - (left + 0.5, top + 0.5) - linear @ (half - 0.5)])
        warped = cv2.warpAffine(sprite, matrix, (int(right - left), int(bottom - top)))
        clearness = 255 - warped[..., 3]
        window = self.image[top:bottom, left:right]
        behind = cv2.multiply(window, cv2.cvtColor(clearness, cv2.COLOR_GRAY2RGB), scale=1 / 255)
        window[:] = cv2.addWeighted(behind, 1, cv2.cvtColor(warped, cv2.COLOR_RGBA2RGB), gain, 0)
        np.copyto(self.layers[top:bottom, left:right], self.layer, where=clearness < 128)

    def polygon(self, corners: Array, colour: Array) -> None:
        self.layer += 1
        fixed = [_fixed_point(corners)]
        cv2.fillPoly(self.image, fixed, colour.tolist(), cv2.LINE_AA, _SUBPIXEL_BITS)
        cv2.fillPoly(self.layers, fixed, (self.layer,), cv2.LINE_8, _SUBPIXEL_BITS)

    def bar(self, start: Array, end: Array, width: float, colour: Array) -> None:
        side = across(end - start) * (max(width - 1, 0) / 2 / (np.hypot(*(end - start)) + 1e-6))
        self.polygon(np.array([start - side, start + side, end + side, end - side]), colour)

    def tube(self, path: Array, width: float, colour: Array) -> None:
        """A round rod or wire: dark below, with a bright line along its top."""
        self.layer += 1
        strokes = ((1, 0.6), (0.65, 0.95), (0.25, 1.25)) if width >= 3 else ((1, 0.85),)
        for share, gain in strokes:
            lifted = [_fixed_point(path - (1 - share) * width * np.array([0.1, 0.25]))]
            thickness = max(1, round(share * width - 0.5))
            cv2.polylines(self.image, lifted, False, (colour * gain).tolist(), thickness, cv2.LINE_AA, _SUBPIXEL_BITS)
        outline = [_fixed_point(path)]
        cv2.polylines(self.layers, outline, False, (self.layer,), max(1, round(width)), cv2.LINE_8, _SUBPIXEL_BITS)

    def finish(self) -> Scene:
        pieces, classes = [], []
        for instance in self.instances:
            seen = self._shows(instance.points, instance.layer)
            if seen.sum() >= max(instance.least_seen, 1):
                around = np.column_stack([instance.points - instance.reach, instance.points + instance.reach])[seen]
                pieces.append((around if instance.box is None else instance.box[None]).clip(0, np.tile(self.size, 2)))
                classes.append(instance.class_id)
        strings = [
            StringTruth([self._truth(c, each) for c in each.chains], each.material, each.tilt) for each in self.strings
        ]
        return Scene(self.image, Detections.of([enclosing(boxes) for boxes in pieces], classes), pieces, strings)

    def _shows(self, points: Array, layer: int) -> Array:
        seen = np.asarray(((points >= 0) & (points < self.size)).all(-1))
        xs, ys = points[seen].astype(int).T
        seen[seen] = self.layers[ys, xs] <= layer
        return seen

    def _truth(self, chain: Chain, string: DrawnString) -> ChainTruth:
        forwards = direction(chain.headings).T * chain.diameters[:, None]
        points = chain.centres[:, None] + _ACROSS_A_DISC[:, None] * (forwards[:, ::-1] * (-1, 1))[:, None]
        visibility = self._shows(points, chain.layer).mean(1)
        beyond = (chain.centres[end] + np.outer(_BEYOND_AN_END, forwards[end]) * (1 if end else -1) for end in (0, -1))
        first, last = (bool(self._shows(each, string.layer).all()) for each in beyond)
        return ChainTruth(chain, visibility, (first, last))


def _fixed_point(points: Array) -> Array:
    return np.asarray((points - 0.5) * 2**_SUBPIXEL_BITS, np.int32)
