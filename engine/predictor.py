"""From photos to boxes, in NumPy and OpenCV. Detection, validation and training's own scores all go through it."""

import itertools
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from ..inspection.association import NO_STRING, string_of_each
from ..inspection.close_ups import reading_scales
from ..inspection.finder import is_strip, merge_strings, pyramid_scales
from ..inspection.second_pass import Reading, close_up, confirmed, fuse_damage
from ..utils.boxes import Array, Detections
from ..utils.errors import InputError
from ..utils.names import STRING_CLASS, string_id
from ..utils.photos import read_photo, round_up, size_of
from ..utils.threads import batched, prefetch_map
from .letterbox import Letterboxed, letterbox, letterbox_pyramid
from .nms import Thresholds, nms, non_max_suppression
from .runtimes.base import Runtime

Item = TypeVar("Item")
_FAINTEST = 0.01
_WORTH_READING, _MOST_READINGS = 0.1, 48
_MUCH_LARGER = 2
_NEARER_BY = 1.25
# Weights that never saw a close-up know strings at about half its length.
_WHOLE_PHOTO_READING = 0.55


@dataclass(frozen=True)
class Prepared:
    """A photo made ready for the network."""

    size: tuple[int, int]
    crops: list[Letterboxed]
    image: Array | None = None
    """Kept where it is to get a second pass."""


@dataclass
class Predictor:
    runtime: Runtime
    thresholds: Thresholds = field(default_factory=Thresholds)
    imgsz: int | None = None
    """The photo's long side as the network first sees it; by default the size that it was trained at."""
    zoom: str = "auto"
    batch_size: int | None = None
    seconds: dict[str, float] = field(default_factory=lambda: {"network": 0.0, "nms": 0.0})

    def __post_init__(self) -> None:
        if self.zoom == "on" and string_id(self.names) < 0:
            raise InputError(f"--zoom on reads each '{STRING_CLASS}' again, and these weights have no such class")

    @property
    def names(self) -> list[str]:
        return self.runtime.names

    @property
    def photos_at_once(self) -> int:
        return self.batch_size or self.runtime.batch_size

    def __call__(self, photo: str | Path | Array) -> Detections:
        """The detections on a photo file, or on an H×W×3 RGB uint8 array."""
        image = read_photo(Path(photo)) if isinstance(photo, str | Path) else np.asarray(photo)
        if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or not image.size:
            raise InputError(f"a picture must be an H×W×3 RGB array of uint8, not {image.shape} {image.dtype}")
        return self.predict([self.fit(image)])[0]

    def string_of_each(self, found: Detections) -> Array:
        """For each detection, the place of its string among the detections, or -1. A string is its own."""
        return string_of_each(found, string_id(self.names))

    def fit(self, image: Array) -> Prepared:
        """Safe to call from reader threads."""
        stride, size = self.runtime.stride, size_of(image)
        imgsz = round_up(self.imgsz or self.runtime.imgsz, stride)
        if not self.zooms(size):
            return Prepared(size, [letterbox(image, imgsz / max(size), stride)])
        scales = pyramid_scales(size, self.runtime.imgsz, imgsz)
        return Prepared(size, letterbox_pyramid(image, scales, stride), image)

    def predict(self, photos: Sequence[Prepared]) -> list[Detections]:
        plain = iter(self._run([photo.crops[0] for photo in photos if photo.image is None], self.thresholds))
        zoomed = iter(self._crop_twice([photo for photo in photos if photo.image is not None]))
        return [next(plain if photo.image is None else zoomed) for photo in photos]

    def predict_each(
        self, items: Iterable[Item], fitted: Callable[[Item], Prepared | None]
    ) -> Iterator[tuple[Item, Detections]]:
        """Streams items through in order, in batches or side by side as suits the runtime. None finds nothing."""

        def predict(group: list[Item]) -> list[tuple[Item, Detections]]:
            detections = iter(self.predict([photo for item in group if (photo := fitted(item))]))
            return [(item, next(detections) if fitted(item) else Detections.of()) for item in group]

        streams = self.runtime.streams
        return itertools.chain.from_iterable(
            prefetch_map(predict, batched(items, self.photos_at_once), streams * (streams > 1))
        )

    def zooms(self, size: tuple[int, int]) -> bool:
        if self.zoom != "auto":
            return self.zoom == "on"
        history = self.runtime.history
        suits = history.get("close_ups") or max(size) >= _MUCH_LARGER * history.get("photo_side", np.inf)
        return bool(suits) and string_id(self.names) >= 0

    def _crop_twice(self, photos: Sequence[Prepared]) -> list[Detections]:
        # The user's thresholds apply at the very end, so that they don't change what is read or how it scores.
        faint, strings_id = Thresholds(_FAINTEST, self.thresholds.iou), string_id(self.names)
        first = iter(self._run([crop for photo in photos for crop in photo.crops], faint, vote=True))
        results = []
        for photo in photos:
            detections = list(itertools.islice(first, len(photo.crops)))
            seen = [found[found.class_id == strings_id] for found in detections]
            strings = merge_strings(photo.crops, seen, self.runtime.imgsz, faint)
            readings = [*map(Reading, photo.crops, detections), *self._read(photo, strings, faint)]
            readings = [replace(each, found=each.found[each.found.class_id != strings_id]) for each in readings]
            results.append(self._chosen(Detections.joined([strings, fuse_damage(readings, self.thresholds.iou)])))
        return results

    def _read(self, photo: Prepared, strings: Detections, faint: Thresholds) -> list[Reading]:
        assert photo.image is not None
        strings, runtime = strings[strings.confidence > _WORTH_READING][:_MOST_READINGS], self.runtime
        if len(strings) and is_strip(photo.size) and min(photo.size) <= runtime.imgsz:
            # So narrow a crop is of one string, however its pieces were boxed.
            crop = letterbox(photo.image, (photo.crops[0].scale * photo.crops[-1].scale) ** 0.5, runtime.stride)
            return [Reading(crop, self._run([crop], faint, vote=True)[0], crop.window, 1.0)]
        # A small photo has been seen at full size already, so its strings are enlarged a little.
        most = max(1, _NEARER_BY * min(photo.crops[-1].scale, 1))
        imgsz = runtime.imgsz * (1 if runtime.history.get("close_ups") else _WHOLE_PHOTO_READING)
        scales = np.maximum(reading_scales(strings.xyxy, round(imgsz), most), photo.crops[0].scale)
        crops = [close_up(photo.image, *pair, runtime.stride) for pair in zip(strings.xyxy, scales, strict=True)]
        detections = self._run(crops, faint, vote=True)
        sureness = map(
            confirmed,
            strings.xyxy,
            strings.confidence,
            (found[found.class_id == string_id(self.names)] for found in detections),
        )
        return list(map(Reading, crops, detections, strings.xyxy, sureness))

    def _chosen(self, found: Detections) -> Detections:
        # A string is at least as sure as the damage on it, so that damage is never reported without it.
        owners, confidence = self.string_of_each(found), found.confidence.copy()
        np.maximum.at(confidence, owners[owners != NO_STRING], found.confidence[owners != NO_STRING])
        found = replace(found, confidence=confidence).by_confidence()
        if self.thresholds.classes is not None:
            found = found[np.isin(found.class_id, self.thresholds.classes)]
        return nms(found, self.thresholds)

    def _run(self, crops: Sequence[Letterboxed], thresholds: Thresholds, vote: bool = False) -> list[Detections]:
        # Batched by shape and never padded further, so that a photo's detections don't depend on its neighbours.
        by_shape = defaultdict(list)
        for index, crop in enumerate(crops):
            by_shape[crop.canvas.shape].append(index)
        found = {}
        for indices in (group for alike in by_shape.values() for group in batched(alike, self.photos_at_once)):
            began = time.perf_counter()
            candidates = self.runtime(np.stack([crops[index].canvas for index in indices]))
            ran = time.perf_counter()
            for index, rows in zip(indices, candidates, strict=True):
                found[index] = crops[index].onto_photo(non_max_suppression(rows, thresholds, vote))
            self.seconds["network"] += ran - began
            self.seconds["nms"] += time.perf_counter() - ran
        return [found[index] for index in range(len(crops))]
