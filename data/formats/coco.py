"""COCO labels: one JSON file for many photos."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ...utils.console import log
from ...utils.names import clean_name
from .documents import refusing_faults
from .pairing import PhotoIndex
from .pixel_labels import Annotation, Labelling
from .shapes import around_rotated

_OTHER_TASK = re.compile("(?:captions|image_info|labels|panoptic|stuff)_(.+)")


def is_coco(path: Path, content: dict[str, Any]) -> bool:
    """Beside a subset's `instances` file may lie others of the same form, for tasks that have no boxes."""
    other = _OTHER_TASK.fullmatch(path.name)
    if path.name.startswith("person_keypoints") or (other and path.with_name(f"instances_{other[1]}").exists()):
        return False
    return {"images", "annotations", "categories"} <= content.keys()


def add_labels(labelling: Labelling, path: Path, content: dict[str, Any], index: PhotoIndex) -> None:
    """Classes come in the order of their ids, which may have gaps. The file's name is its subset's."""
    with refusing_faults(path, "COCO"):
        items = _objects(path, content)
        categories = _categories(content["categories"], {int(item["category_id"]) for item in items})
        boxes: dict[str, list[tuple[str, list[float]]]] = {str(image["id"]): [] for image in content["images"]}
        for item in items:
            boxes[str(item["image_id"])].append((categories[int(item["category_id"])], _box(item)))
        entries = [
            (str(image["file_name"]), Annotation(path, _stated_size(image), boxes[str(image["id"])]))
            for image in content["images"]
        ]
    labelling.listed_names.extend(categories[key] for key in sorted(categories))
    for name, annotation in entries:
        labelling.add(index.locate(name, path, path.stem), annotation, path.stem)


def _objects(path: Path, content: dict[str, Any]) -> list[dict[str, Any]]:
    """CVAT marks each mask as a crowd. Only in the COCO data set itself is the mark known to mean many objects."""
    items = list(content["annotations"])
    single = [item for item in items if not int(item.get("iscrowd") or 0)]
    crowds = len(items) - len(single)
    if crowds and "cocodataset.org" in str(content.get("info")):
        log.info(f"{path}: the COCO data set's crowd regions are left out ({crowds:,})")
        return single
    if crowds:
        log.info(f"{path}: each mask or crowd region is read as one box ({crowds:,})")
    return items


def _categories(given: list[dict[str, Any]], used: Collection[int]) -> dict[int, str]:
    """Roboflow puts a category above all the classes, which is none itself."""
    parents = {str(category.get("supercategory")) for category in given} - {"none"}
    return {
        int(category["id"]): clean_name(category["name"])
        for category in given
        if int(category["id"]) in used or category.get("supercategory") != "none" or category["name"] not in parents
    }


def _box(item: dict[str, Any]) -> list[float]:
    x, y, width, height = map(float, item["bbox"])
    attributes = item.get("attributes")
    degrees = attributes.get("rotation") if isinstance(attributes, dict) else 0  # CVAT's
    return around_rotated([x, y, x + width, y + height], float(degrees or 0))


def _stated_size(image: dict[str, Any]) -> tuple[float, float]:
    return float(image.get("width") or 0), float(image.get("height") or 0)
