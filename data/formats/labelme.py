"""LabelMe's and X-AnyLabeling's labels: a JSON file a photo, with shapes of several kinds."""

import math
from collections import defaultdict
from pathlib import Path, PureWindowsPath
from typing import Any

from ...utils.names import clean_name
from .documents import refusing_faults
from .pairing import PhotoIndex
from .pixel_labels import Annotation
from .shapes import around_centre, around_points

_NO_CLASSES = ("__ignore__", "_background_")


def is_labelme(content: dict[str, Any]) -> bool:
    return "shapes" in content


def read_annotation(path: Path, content: dict[str, Any], index: PhotoIndex) -> tuple[str, Annotation]:
    """With its photo's stem: the file's own, since `imagePath` is wrong once both are renamed, or else that one's."""
    objects: dict[tuple[str, str], list[list[float]]] = defaultdict(list)
    boxless = 0
    with refusing_faults(path, "LabelMe"):
        for number, shape in enumerate(content["shapes"]):
            name, kind = clean_name(shape["label"]), shape.get("shape_type") or "polygon"
            if kind in ("point", "points") or name in _NO_CLASSES:
                boxless += 1
                continue
            # Steel may cut one object into several outlines, which then share a group.
            is_piece = kind in ("polygon", "mask") and shape.get("group_id") is not None
            box = _around_circle(shape["points"]) if kind == "circle" else around_points(shape["points"])
            objects[name, f"group {shape['group_id']}" if is_piece else str(number)] += [box[:2], box[2:]]
        size = float(content.get("imageWidth") or 0), float(content.get("imageHeight") or 0)
        boxes = [(name, around_points(corners)) for (name, _), corners in objects.items()]
    stem = path.stem if index.namesakes(path.stem) else PureWindowsPath(str(content.get("imagePath") or "")).stem
    return stem, Annotation(path, size, boxes, boxless)


def _around_circle(points: list[list[float]]) -> list[float]:
    (x, y), edge = points
    radius = math.dist((x, y), edge)
    return around_centre(x, y, radius, radius)
