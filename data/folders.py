"""A folder of labelled photos: works out its format and its parts."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..utils.errors import InputError
from ..utils.files import walk_files
from ..utils.photos import is_photo
from .formats import coco, cvat, labelme, voc, voc_lists, yolo
from .formats.documents import parse_json
from .formats.pairing import PhotoIndex
from .formats.pixel_labels import Labelling
from .samples import Dataset, Sample, report_left_out
from .subsets import Subsets, parts_of, report_unassigned

_DRAWN_FOLDER = re.compile("Segmentation(Class|Object).*|(Annotations)?Visualization")


class UnlabelledFolderError(InputError):
    """Photos, but no labels in any format."""


def read_folder(folder: Path) -> Dataset:
    """Photos that no folder name, file name or list assigns to a part come back under `train`."""
    files = list(walk_files(folder))
    names, samples, subsets = _read_labels(folder, files, PhotoIndex(_photos(folder, files)))
    photos, listed = voc_lists.apply_lists(folder, files, [sample.path for sample in samples])
    parts = parts_of(photos, {**listed, **subsets}, folder)
    report_unassigned(parts)
    dataset = Dataset(names)
    for sample in samples:
        if sample.path in parts:
            dataset.parts.setdefault(parts[sample.path] or "train", []).append(sample)
    return dataset


def _photos(folder: Path, files: Sequence[Path]) -> list[Path]:
    """VOC's and LabelMe's other folders hold masks and previews, under the photos' own names."""

    def is_drawn(photo: Path) -> bool:
        folders = photo.parent.relative_to(folder).parts
        return any(map(_DRAWN_FOLDER.fullmatch, folders)) or "".join(folders[-1:]).startswith("Segmentation")

    photos = list(filter(is_photo, files))
    drawn = set(filter(is_drawn, photos))
    report_left_out(drawn, "as masks or previews")
    if len(drawn) == len(photos):
        raise InputError(f"{folder}: no photos in this folder")
    return [photo for photo in photos if photo not in drawn]


def _read_labels(folder: Path, files: Sequence[Path], index: PhotoIndex) -> tuple[list[str], list[Sample], Subsets]:
    xml_files = _with_suffix(files, ".xml")
    with_xml = {photo for path in xml_files for photo in index.namesakes(path.stem)}
    with_text = set(filter(yolo.label_path, index.photos))
    if with_xml and with_xml >= with_text:
        _refuse_other_labels(folder, files, index, with_xml, "VOC")
        labelling = voc.read_labels(index, xml_files)
    elif with_xml - with_text:
        raise _mixed_formats(folder, min(with_xml - with_text), "VOC", min(with_text - with_xml), "YOLO")
    elif with_text:
        _refuse_other_labels(folder, files, index, with_text, "YOLO")
        return *yolo.read_folder(index.photos, files), yolo.cvat_subsets(folder, index.photos)
    else:
        labelling = _read_documents(files, index)
        if not any(labelling.annotations.values()):
            raise UnlabelledFolderError(
                f"{folder}: found {len(index.photos)} photos but no YOLO, VOC, COCO, CVAT or LabelMe labels for them"
            )
    report_left_out(
        set(index.photos) - labelling.annotations.keys(), "as copies, or as photos that no label file lists"
    )
    names = labelling.names()
    return names, labelling.samples(names), labelling.subsets


def _read_documents(files: Sequence[Path], index: PhotoIndex) -> Labelling:
    """COCO's labels, or else CVAT's, or else LabelMe's."""
    labelling, by_photo = Labelling(), []
    for path in _with_suffix(files, ".json"):
        content = parse_json(path)
        if coco.is_coco(path, content):
            coco.add_labels(labelling, path, content, index)
        elif labelme.is_labelme(content):
            by_photo.append(labelme.read_annotation(path, content, index))
    if not labelling.annotations:
        for path in filter(cvat.is_cvat, _with_suffix(files, ".xml")):
            cvat.add_labels(labelling, path, index)
    return labelling if labelling.annotations else index.pair(by_photo)


def _refuse_other_labels(folder: Path, files: Sequence[Path], index: PhotoIndex, done: set[Path], form: str) -> None:
    """A photo that is labelled only in another format would be taught as background."""
    others: set[Path] = set()
    if len(done) < len(index.photos):
        with suppress(InputError):  # these files may be no labels at all
            others = _read_documents(files, index).photos_with_boxes() - done
    if others:
        raise _mixed_formats(folder, min(done), form, min(others), "COCO, CVAT or LabelMe")


def _mixed_formats(folder: Path, photo: Path, form: str, other: Path, other_form: str) -> InputError:
    return InputError(
        f"{folder} mixes formats: {photo.name} has {form} labels and {other.name} only {other_form} ones; "
        "put each kind in a folder, and give both to --data"
    )


def _with_suffix(files: Sequence[Path], suffix: str) -> list[Path]:
    return [path for path in files if path.suffix.lower() == suffix]
