"""The upright box, as (x1, y1, x2, y2), around a drawn shape."""

import math
from collections.abc import Iterable, Sequence


def around_points(points: Iterable[Sequence[float | str]]) -> list[float]:
    pairs = [(float(x), float(y)) for x, y in points]
    if not pairs or not all(math.isfinite(x + y) for x, y in pairs):
        raise ValueError("a shape has no points, or one that is no number")
    xs, ys = zip(*pairs, strict=True)
    return [min(xs), min(ys), max(xs), max(ys)]


def around_rotated(box: Sequence[float], degrees: float) -> list[float]:
    """The box is turned about its centre."""
    if not degrees:
        return list(box)
    (x1, y1, x2, y2), (cos, sin) = box, _cos_sin(degrees)
    half_x, half_y = abs(x2 - x1) / 2, abs(y2 - y1) / 2
    return around_centre((x1 + x2) / 2, (y1 + y2) / 2, half_x * cos + half_y * sin, half_x * sin + half_y * cos)


def around_ellipse(x: float, y: float, radius_x: float, radius_y: float, degrees: float) -> list[float]:
    cos, sin = _cos_sin(degrees)
    return around_centre(x, y, math.hypot(radius_x * cos, radius_y * sin), math.hypot(radius_x * sin, radius_y * cos))


def around_centre(x: float, y: float, half_x: float, half_y: float) -> list[float]:
    return [x - half_x, y - half_y, x + half_x, y + half_y]


def _cos_sin(degrees: float) -> tuple[float, float]:
    angle = math.radians(degrees % 360)
    return abs(math.cos(angle)), abs(math.sin(angle))
