"""Pascal VOC labels: an XML file a photo."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from ...utils.errors import InputError
from ...utils.files import read_bytes, read_text
from ...utils.names import clean_name
from ..samples import MAX_LABEL_FILE_BYTES, Sample
from .pixel_labels import Annotation, sorted_names, to_sample


def read_annotation(path: Path) -> Annotation | None:
    """None for XML that is no VOC annotation."""
    try:
        root = ElementTree.fromstring(read_bytes(path, MAX_LABEL_FILE_BYTES).lstrip())
    except (ParseError, DefusedXmlException, ValueError, LookupError) as error:
        raise InputError(f"{path}: not readable XML: {error}") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag != "annotation":
        return None
    boxes = []
    for number, item in enumerate(root.findall("object"), 1):
        name = (item.findtext("name") or "").strip()
        corners = [_number(item, f"bndbox/{side}") for side in ("xmin", "ymin", "xmax", "ymax")]
        if not name or None in corners:
            raise InputError(f"{path}, object {number}: it needs a <name> and a <bndbox> of four numbers")
        boxes.append((clean_name(name), [corner or 0 for corner in corners]))
    return Annotation(path, (_number(root, "size/width") or 0, _number(root, "size/height") or 0), boxes)


def _number(element: Element, tag: str) -> float | None:
    try:
        return float((element.findtext(tag) or "").replace(",", "."))
    except ValueError:
        return None


def read_samples(
    photos: Sequence[Path], xml_files: Sequence[Path], names: list[str] | None = None
) -> tuple[list[str], list[Sample]]:
    """Files pair up by their own names, since the `filename` inside is so often wrong."""
    by_stem = defaultdict(list)
    for photo in photos:
        by_stem[photo.stem.casefold()].append(photo)
    annotations: dict[Path, list[Annotation]] = {photo: [] for photo in photos}
    for path in xml_files:
        if (namesakes := by_stem.get(path.stem.casefold())) and (annotation := read_annotation(path)):
            annotations[_nearest(path, namesakes)].append(annotation)
    names = names or sorted_names([annotation for found in annotations.values() for annotation in found])
    return names, [to_sample(photo, found, names) for photo, found in annotations.items()]


def _nearest(label: Path, photos: list[Path]) -> Path:
    """Cards repeat photo names, so take the photo whose folders are most like the label's."""
    closeness = [
        (len(Path(os.path.commonpath([label, photo])).parts), len(set(label.parent.parts) & set(photo.parent.parts)))
        for photo in photos
    ]
    best = [photo for photo, score in zip(photos, closeness, strict=True) if score == max(closeness)]
    if len(best) > 1:
        raise InputError(f"{label} could belong to {best[0]} or {best[1]}; put it beside its photo")
    return best[0]


def listed_parts(folder: Path) -> dict[str, set[str]]:
    """The photo names in `ImageSets/Main`. With no `val` list, `test` takes its place and `trainval` trains."""
    lists = {
        path.stem.lower(): {line.strip().casefold() for line in read_text(path).splitlines() if line.strip()}
        for path in folder.glob("ImageSets/Main/*.txt")
        if path.stem.lower() in ("train", "val", "test", "trainval")
    }
    both = lists.pop("trainval", set())
    if not lists.get("val") and "test" in lists:
        lists["val"] = lists.pop("test")
    if not lists.get("train") and both:
        lists["train"] = both - lists.get("val", set())
    return lists
