"""Finding the photo that labels belong to, among photos whose names may repeat."""

import itertools
import operator
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path, PureWindowsPath

from ...utils.errors import InputError
from .pixel_labels import Annotation, Labelling

PHOTO_FOLDERS = ("images", "jpegimages")


class PhotoIndex:
    def __init__(self, photos: Sequence[Path]) -> None:
        self.photos = photos
        self._by_stem = defaultdict(list)
        for photo in photos:
            self._by_stem[photo.stem.casefold()].append(photo)

    def namesakes(self, stem: str) -> list[Path]:
        return self._by_stem.get(stem.casefold(), [])

    def locate(self, file_name: str, labels: Path, subset: str) -> Path:
        """The photo that a file of many photos' labels names. A subset's photos often lie in a folder of its name."""
        wanted = PureWindowsPath(file_name)
        namesakes = [photo for photo in self.namesakes(wanted.stem) if photo.suffix.lower() == wanted.suffix.lower()]
        if not namesakes:
            raise InputError(f"{labels}: its photo {file_name} is not in the data's folder")

        def likeness(photo: Path) -> tuple[int, int, int, int]:
            shared_tail = _shared_start(photo.parts[::-1], wanted.parts[::-1])
            above = photo.parents[max(min(shared_tail, len(photo.parents)) - 1, 0)].name
            return (
                shared_tail,
                len(above) * (above in subset),
                _shared_start(labels.parts, photo.parts),
                -len(photo.parts),
            )

        best, *others = sorted(namesakes, key=likeness, reverse=True)
        if others and likeness(others[0]) == likeness(best):
            raise InputError(f"{labels}: {file_name} could be {best} or {others[0]}")
        return best

    def pair(self, annotations: Iterable[tuple[str, Annotation]]) -> Labelling:
        """For labels that come in a file a photo, each with its photo's stem. A photo that has none is background."""
        paired: dict[Path, list[Annotation]] = {photo: [] for photo in self.photos}
        orphans, rivals = [], set()
        for stem, annotation in annotations:
            if namesakes := self.namesakes(stem):
                photo, *others = _nearest(annotation.source, namesakes)
                paired[photo].append(annotation)
                rivals.update(others)
            else:
                orphans.append(annotation.source)
        # A rival with no labels of its own is a copy or a preview, and shows the same objects.
        kept = {photo: found for photo, found in paired.items() if found or photo not in rivals}
        return Labelling(kept, orphans=orphans)


def _nearest(label: Path, photos: list[Path]) -> list[Path]:
    """The photo whose folders are most like the label's, followed by any that are as near."""
    if len(photos) == 1:
        return photos
    closeness = [
        (_shared_start(label.parts, photo.parts), len({*label.parent.parts} & {*photo.parent.parts}))
        for photo in photos
    ]
    highest = max(closeness)
    near = [photo for photo, score in zip(photos, closeness, strict=True) if score == highest]
    for folder in PHOTO_FOLDERS[::-1]:
        if len(mirrored := [photo for photo in near if _differences(label, photo) == [folder]]) == 1:
            return [*mirrored, *near]
    if len(near) > 1:
        raise InputError(f"{label} could belong to {near[0]} or {near[1]}; put it beside its photo")
    return near


def _differences(label: Path, photo: Path) -> list[str]:
    """The photo's folders that are not the label's at the same depth."""
    pairs = itertools.zip_longest(label.parent.parts, photo.parent.parts, fillvalue="")
    return [own.lower() for theirs, own in pairs if own != theirs]


def _shared_start(first: Sequence[str], second: Sequence[str]) -> int:
    return sum(itertools.takewhile(bool, map(operator.eq, first, second)))
