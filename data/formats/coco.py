"""COCO labels: one JSON file for many photos."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

from ...utils.errors import InputError
from ...utils.files import read_bytes
from ...utils.names import clean_name, distinct_names
from ..samples import Sample
from .pixel_labels import Annotation, to_sample

_MAX_JSON_BYTES = 1 << 30


def read_content(path: Path) -> dict[str, Any] | None:
    """None for JSON that holds no COCO boxes."""
    try:
        content = json.loads(read_bytes(path, _MAX_JSON_BYTES))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    is_coco = isinstance(content, dict) and {"images", "annotations", "categories"} <= content.keys()
    return content if is_coco and not path.name.startswith("person_keypoints") else None


def read_samples(path: Path, content: dict[str, Any], photos: Sequence[Path]) -> tuple[list[str], list[Sample]]:
    """Classes come in the order of their ids, which may have gaps. Crowd regions are left out."""
    by_name = defaultdict(list)
    for photo in photos:
        by_name[photo.name.casefold()].append(photo)
    try:
        categories = {int(category["id"]): clean_name(category["name"]) for category in content["categories"]}
        boxes: dict[str, list[tuple[str, list[float]]]] = {str(image["id"]): [] for image in content["images"]}
        for item in content["annotations"]:
            if int(item.get("iscrowd") or 0) == 0:
                x, y, width, height = map(float, item["bbox"])
                boxes[str(item["image_id"])].append(
                    (categories[int(item["category_id"])], [x, y, x + width, y + height])
                )
        entries = [
            (str(image["file_name"]), Annotation(path, _stated_size(image), boxes[str(image["id"])]))
            for image in content["images"]
        ]
    except (KeyError, TypeError, ValueError, AttributeError, InputError) as error:
        fault = f"it lacks the key or id {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: not a valid COCO file: {fault}") from None
    names = distinct_names(categories[key] for key in sorted(categories))
    return names, [to_sample(_locate(name, path, by_name), [annotation], names) for name, annotation in entries]


def _stated_size(image: dict[str, Any]) -> tuple[float, float]:
    return float(image.get("width") or 0), float(image.get("height") or 0)


def _locate(file_name: str, labels: Path, by_name: dict[str, list[Path]]) -> Path:
    wanted = PureWindowsPath(file_name)
    namesakes = by_name.get(wanted.name.casefold())
    if not namesakes:
        raise InputError(f"{labels}: its photo {file_name} is not in the data's folder")

    def likeness(photo: Path) -> tuple[int, bool, int]:
        shared_tail = sum(a == b for a, b in zip(photo.parts[::-1], wanted.parts[::-1], strict=False))
        return shared_tail, photo.parent.name in labels.stem, len(os.path.commonpath([labels, photo]))

    best, *others = sorted(namesakes, key=likeness, reverse=True)
    if others and likeness(others[0]) == likeness(best):
        raise InputError(f"{labels}: {file_name} could be {best} or {others[0]}")
    return best
