"""Pascal VOC labels: an XML file a photo."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from ...utils.errors import InputError
from ...utils.names import clean_name
from ..samples import MAX_LABEL_FILE_BYTES
from .documents import parse_xml
from .pairing import PhotoIndex
from .pixel_labels import Annotation, Labelling
from .shapes import around_centre, around_rotated


def read_labels(index: PhotoIndex, xml_files: Sequence[Path]) -> Labelling:
    """Files pair up by their own names, since the `filename` inside is so often wrong."""
    return index.pair(_annotations(index, xml_files))


def _annotations(index: PhotoIndex, xml_files: Sequence[Path]) -> Iterator[tuple[str, Annotation]]:
    for path in xml_files:
        try:
            if annotation := _read_annotation(path):
                yield path.stem, annotation
        except InputError:
            if index.namesakes(path.stem):  # any other may be no label file at all
                raise


def _read_annotation(path: Path) -> Annotation | None:
    """None for XML that is no VOC annotation."""
    root = parse_xml(path, MAX_LABEL_FILE_BYTES)
    if root.tag != "annotation":
        return None
    boxes = []
    for number, item in enumerate(root.findall("object"), 1):
        name, box = (item.findtext("name") or "").strip(), _box(item)
        if not name or not box:
            raise InputError(f"{path}, object {number}: it needs a <name> and a <bndbox> of four numbers")
        boxes.append((clean_name(name), box))
    width, height = _numbers(root, "size", "width", "height") or (0, 0)
    return Annotation(path, (width, height), boxes)


def _box(item: Element) -> list[float] | None:
    if corners := _numbers(item, "bndbox", "xmin", "ymin", "xmax", "ymax"):
        (degrees,) = _numbers(item, "attributes/attribute[name='rotation']", "value") or (0,)  # CVAT's
        return around_rotated(corners, degrees)
    if rotated := _numbers(item, "robndbox", "cx", "cy", "w", "h", "angle"):  # roLabelImg's
        x, y, width, height, radians = rotated
        return around_rotated(around_centre(x, y, width / 2, height / 2), math.degrees(radians))
    return None


def _numbers(element: Element, parent: str, *tags: str) -> list[float] | None:
    try:
        return [float((element.findtext(f"{parent}/{tag}") or "").replace(",", ".")) for tag in tags]
    except ValueError:
        return None
