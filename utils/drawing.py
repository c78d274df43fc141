"""Boxes and captions on images."""

import functools
import math
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .boxes import Array, Detections
from .fonts import font_for

# Class 0, the string, is calm; the damage classes after it are loud.
_COLOURS = (
    (0, 110, 230),
    (230, 20, 40),
    (220, 100, 0),
    (180, 30, 200),
    (0, 140, 90),
    (120, 80, 40),
    (200, 40, 120),
    (60, 70, 160),
)


def draw_detections(
    image: Array,
    boxes: Detections,
    names: Sequence[str],
    thickness: int | None = None,
    show_names: bool = True,
    show_confidence: bool = True,
    in_place: bool = False,
) -> Array:
    """The image with the boxes drawn on it, the smallest on top. It is a copy unless `in_place` spares making one."""
    marked = np.require(image, requirements=["C", "W"]) if in_place else np.array(image, order="C")
    thickness = thickness or max(1, round(max(image.shape) / 450))
    for index in np.argsort(-np.prod(boxes.xyxy[:, 2:] - boxes.xyxy[:, :2], axis=1)):
        x1, y1, x2, y2 = boxes.xyxy[index].round().astype(int).tolist()
        colour = _COLOURS[boxes.class_id[index] % len(_COLOURS)]
        cv2.rectangle(marked, (x1, y1), (x2, y2), colour, thickness)
        if show_names:
            text = names[boxes.class_id[index]] + (f" {boxes.confidence[index]:.2f}" if show_confidence else "")
            _paste_above(marked, _caption(text, colour, max(11, 6 * thickness)), x1 - thickness // 2, y1)
    return marked


@functools.lru_cache(512)
def _caption(text: str, colour: tuple[int, int, int], size: int) -> Array:
    font = ImageFont.truetype(font_for(text), size)
    tag = Image.new("RGB", (math.ceil(font.getlength(text)) + size // 2, round(size * 1.3)), colour)
    ImageDraw.Draw(tag).text((size // 4, size), text, "white", font, anchor="ls")
    return np.asarray(tag)


def _paste_above(image: Array, tag: Array, x: int, y: int) -> None:
    left, top = max(0, min(x, image.shape[1] - tag.shape[1])), max(0, y - tag.shape[0])
    window = image[top : top + tag.shape[0], left : left + tag.shape[1]]
    window[:] = tag[: window.shape[0], : window.shape[1]]


def contact_sheet(images: Sequence[Array], columns: int = 4) -> Array:
    """Images of one size, in rows."""
    framed = [np.pad(image, ((2, 2), (2, 2), (0, 0)), constant_values=255) for image in images]
    columns = min(columns, len(framed))
    framed += [np.full_like(framed[0], 255)] * (-len(framed) % columns)
    return np.vstack([np.hstack(framed[start : start + columns]) for start in range(0, len(framed), columns)])
