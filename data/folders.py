"""A folder of labelled photos: works out its format and its parts."""

from collections.abc import Sequence
from pathlib import Path

from ..utils.errors import InputError
from ..utils.files import walk_files
from ..utils.photos import is_photo
from .formats import coco, voc, yolo
from .samples import Dataset, Sample, merge
from .splits import part_named_in

_MAX_UNNAMED_CLASSES = 1000


class UnlabelledFolderError(InputError):
    """Photos, but no labels in any format."""


def read_folder(folder: Path) -> Dataset:
    """Photos that no folder name, file name or list assigns to a part come back under `train`."""
    files = list(walk_files(folder))
    photos = [path for path in files if is_photo(path)]
    # VOC's other folders hold masks, under the photos' own names.
    photos = [photo for photo in photos if not photo.parent.name.startswith("Segmentation")]
    if not photos:
        raise InputError(f"{folder}: no photos in this folder")
    xml_files = [path for path in files if path.suffix.lower() == ".xml"]
    xml_stems = {path.stem.casefold() for path in xml_files}
    with_xml = {photo for photo in photos if photo.stem.casefold() in xml_stems}
    with_text = set(filter(yolo.label_path, photos))
    if with_xml and with_xml >= with_text:
        return _by_part(folder, *voc.read_samples(photos, xml_files))
    if with_xml - with_text:
        raise InputError(
            f"{folder} mixes formats: {min(with_xml - with_text).name} has only VOC labels and "
            f"{min(with_text - with_xml).name} only YOLO ones; put each kind in a folder, and give both to --data"
        )
    if with_text:
        return _by_part(folder, *_read_yolo(photos, files))
    json_files = (path for path in files if path.suffix.lower() == ".json")
    coco_sets = [
        _by_part(folder, *coco.read_samples(path, content, photos), part_named_in([path.stem]))
        for path in json_files
        if (content := coco.read_content(path))
    ]
    if not coco_sets:
        raise UnlabelledFolderError(f"{folder}: found {len(photos)} photos but no YOLO, VOC or COCO labels for them")
    return merge(coco_sets)


def _read_yolo(photos: Sequence[Path], files: Sequence[Path]) -> tuple[list[str], list[Sample]]:
    listings = [path for path in files if path.name.lower() in yolo.NAME_FILES]
    names = yolo.read_names(listings[0]) if listings else []
    for other in listings[1:]:
        if yolo.read_names(other) != names:
            raise InputError(f"{listings[0]} and {other} list different classes; give each folder to --data apart")
    samples = yolo.read_samples(photos, len(names) or _MAX_UNNAMED_CLASSES)
    highest = max(int(sample.labels.class_id.max(initial=0)) for sample in samples)
    return names or [f"class{i}" for i in range(highest + 1)], samples


def _by_part(folder: Path, names: list[str], samples: Sequence[Sample], given: str | None = None) -> Dataset:
    listed = voc.listed_parts(folder)
    dataset = Dataset(names)
    for sample in samples:
        in_lists = [part for part, stems in sorted(listed.items()) if sample.path.stem.casefold() in stems]
        if listed and not in_lists:
            continue
        by_folder = part_named_in(sample.path.parent.relative_to(folder).parts)
        # Sorted, `val` comes last, so a photo that is on two lists is never trained on.
        dataset.parts.setdefault(given or (in_lists[-1] if in_lists else by_folder) or "train", []).append(sample)
    return dataset
