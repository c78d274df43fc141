"""How near a string is read. Training's close-ups and the second pass share this, so the model knows the scale."""

import numpy as np

from ..utils.boxes import Array, sides

_LENGTH_IN_IMGSZ = 1.2
_THINNEST_IN_IMGSZ = 0.125


def reading_scales(strings: Array, imgsz: int, most: float = 1.0) -> Array:
    """For each string's box, the factor on its photo. A thin string is read longer, so that its discs still show."""
    lengths = np.maximum(sides(strings), 1)
    wanted = np.maximum(_LENGTH_IN_IMGSZ / lengths.max(1), _THINNEST_IN_IMGSZ / lengths.min(1))
    return np.asarray(np.minimum(imgsz * wanted, most))
