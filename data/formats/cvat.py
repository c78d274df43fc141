"""CVAT's own export, "CVAT for images": one XML file for many photos."""

from pathlib import Path
from xml.etree.ElementTree import Element

from ...utils.errors import InputError
from ...utils.names import clean_name
from .documents import parse_xml, refusing_faults
from .pairing import PhotoIndex
from .pixel_labels import Annotation, Labelling
from .shapes import around_ellipse, around_points, around_rotated

_MAX_FILE_BYTES = 256 << 20
_HEAD_BYTES = 1024
_BOXLESS_TYPES = ("tag", "points", "skeleton")


def is_cvat(path: Path) -> bool:
    with path.open("rb") as file:
        return b"<annotations" in file.read(_HEAD_BYTES)


def add_labels(labelling: Labelling, path: Path, index: PhotoIndex) -> None:
    """Classes come in the order of the task's labels, less those that are only for tags and points."""
    root = parse_xml(path, _MAX_FILE_BYTES)
    if root.find("track") is not None:
        raise InputError(f"{path} holds tracks; export the task as 'CVAT for images' instead")
    with refusing_faults(path, "CVAT"):
        labels = [each for each in root.findall("meta/*/labels/label") if each.findtext("type") not in _BOXLESS_TYPES]
        labelling.listed_names.extend(clean_name(label.findtext("name")) for label in labels)
        entries = [(each.attrib["name"], each.get("subset"), _annotation(path, each)) for each in root.iter("image")]
    usual = root.findtext("meta/*/subset") or path.stem
    for name, subset, annotation in entries:
        labelling.add(index.locate(name, path, subset or usual), annotation, subset or usual)


def _annotation(path: Path, image: Element) -> Annotation:
    shapes = [shape for shape in image if shape.tag != "tag"]
    boxes = [(clean_name(shape.attrib["label"]), box) for shape in shapes if (box := _box(shape))]
    size = float(image.get("width") or 0), float(image.get("height") or 0)
    return Annotation(path, size, boxes, len(shapes) - len(boxes))


def _box(shape: Element) -> list[float] | None:
    def numbers(*keys: str) -> list[float]:
        return [float(shape.attrib[key]) for key in keys]

    degrees = float(shape.get("rotation") or 0)
    match shape.tag:
        case "box":
            return around_rotated(numbers("xtl", "ytl", "xbr", "ybr"), degrees)
        case "polygon" | "polyline":
            return around_points(point.split(",") for point in shape.attrib["points"].split(";"))
        case "ellipse":
            x, y, radius_x, radius_y = numbers("cx", "cy", "rx", "ry")
            return around_ellipse(x, y, radius_x, radius_y, degrees)
        case "mask":
            left, top, width, height = numbers("left", "top", "width", "height")
            return [left, top, left + width, top + height]
        case "cuboid":
            corners = [f"{corner}{face}" for corner in ("tl", "tr", "bl", "br") for face in "12"]
            return around_points(numbers(f"x{corner}", f"y{corner}") for corner in corners)
    return None
