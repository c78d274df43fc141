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
from ..inspection.finder import first_look_scales, is_strip, merge_strings
from ..inspection.second_pass import Reading, close_up, confirmed, fuse_damage
from ..utils.boxes import Array, Detections
from ..utils.errors import InputError
from ..utils.names import STRING_CLASS, string_id
from ..utils.photos import read_photo, round_up, size_of
from ..utils.threads import in_groups, map_ahead
from .letterbox import Look, take_look, take_looks
from .nms import Thresholds, keep_apart, suppress
from .runtimes.base import Runtime

Item = TypeVar("Item")
_FAINTEST = 0.01
_WORTH_READING, _MOST_READINGS = 0.1, 48
_MUCH_LARGER = 2
_NEARER_BY = 1.25
# Weights that never saw a close-up know strings at about half its length.
_WHOLE_PHOTO_READING = 0.55


@dataclass(frozen=True)
class Fitted:
    """A photo made ready for the network."""

    size: tuple[int, int]
    looks: list[Look]
    picture: Array | None = None
    """Kept where it is to get a second look."""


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
        """The finds on a photo file, or on an H×W×3 RGB uint8 array."""
        picture = read_photo(Path(photo)) if isinstance(photo, str | Path) else np.asarray(photo)
        if picture.dtype != np.uint8 or picture.ndim != 3 or picture.shape[2] != 3 or not picture.size:
            raise InputError(f"a picture must be an H×W×3 RGB array of uint8, not {picture.shape} {picture.dtype}")
        return self.predict([self.fit(picture)])[0]

    def string_of_each(self, found: Detections) -> Array:
        """For each find, the place of its string among the finds, or -1. A string is its own."""
        return string_of_each(found, string_id(self.names))

    def fit(self, picture: Array) -> Fitted:
        """Safe to call from reader threads."""
        stride, size = self.runtime.stride, size_of(picture)
        imgsz = round_up(self.imgsz or self.runtime.imgsz, stride)
        if not self.zooms(size):
            return Fitted(size, [take_look(picture, imgsz / max(size), stride)])
        scales = first_look_scales(size, self.runtime.imgsz, imgsz)
        return Fitted(size, take_looks(picture, scales, stride), picture)

    def predict(self, photos: Sequence[Fitted]) -> list[Detections]:
        plain = iter(self._run([photo.looks[0] for photo in photos if photo.picture is None], self.thresholds))
        zoomed = iter(self._look_twice([photo for photo in photos if photo.picture is not None]))
        return [next(plain if photo.picture is None else zoomed) for photo in photos]

    def predict_each(
        self, items: Iterable[Item], fitted: Callable[[Item], Fitted | None]
    ) -> Iterator[tuple[Item, Detections]]:
        """Streams items through in order, in batches or side by side as suits the runtime. None finds nothing."""

        def predict(group: list[Item]) -> list[tuple[Item, Detections]]:
            finds = iter(self.predict([photo for item in group if (photo := fitted(item))]))
            return [(item, next(finds) if fitted(item) else Detections.of()) for item in group]

        lanes = self.runtime.lanes
        return itertools.chain.from_iterable(
            map_ahead(predict, in_groups(items, self.photos_at_once), lanes * (lanes > 1))
        )

    def zooms(self, size: tuple[int, int]) -> bool:
        if self.zoom != "auto":
            return self.zoom == "on"
        history = self.runtime.history
        suits = history.get("close_ups") or max(size) >= _MUCH_LARGER * history.get("photo_side", np.inf)
        return bool(suits) and string_id(self.names) >= 0

    def _look_twice(self, photos: Sequence[Fitted]) -> list[Detections]:
        # The user's thresholds apply at the very end, so that they don't change what is read or how it scores.
        faint, strings_id = Thresholds(_FAINTEST, self.thresholds.iou), string_id(self.names)
        first = iter(self._run([look for photo in photos for look in photo.looks], faint, vote=True))
        results = []
        for photo in photos:
            finds = list(itertools.islice(first, len(photo.looks)))
            seen = [found[found.class_id == strings_id] for found in finds]
            strings = merge_strings(photo.looks, seen, self.runtime.imgsz, faint)
            readings = [*map(Reading, photo.looks, finds), *self._read(photo, strings, faint)]
            readings = [replace(each, found=each.found[each.found.class_id != strings_id]) for each in readings]
            results.append(self._chosen(Detections.joined([strings, fuse_damage(readings, self.thresholds.iou)])))
        return results

    def _read(self, photo: Fitted, strings: Detections, faint: Thresholds) -> list[Reading]:
        assert photo.picture is not None
        strings, runtime = strings[strings.confidence > _WORTH_READING][:_MOST_READINGS], self.runtime
        if len(strings) and is_strip(photo.size) and min(photo.size) <= runtime.imgsz:
            # So narrow a crop is of one string, however its pieces were boxed.
            look = take_look(photo.picture, (photo.looks[0].scale * photo.looks[-1].scale) ** 0.5, runtime.stride)
            return [Reading(look, self._run([look], faint, vote=True)[0], look.window, 1.0)]
        # A small photo has been seen at full size already, so its strings are enlarged a little.
        most = max(1, _NEARER_BY * min(photo.looks[-1].scale, 1))
        imgsz = runtime.imgsz * (1 if runtime.history.get("close_ups") else _WHOLE_PHOTO_READING)
        scales = np.maximum(reading_scales(strings.xyxy, round(imgsz), most), photo.looks[0].scale)
        looks = [close_up(photo.picture, *pair, runtime.stride) for pair in zip(strings.xyxy, scales, strict=True)]
        finds = self._run(looks, faint, vote=True)
        sureness = map(
            confirmed,
            strings.xyxy,
            strings.confidence,
            (found[found.class_id == string_id(self.names)] for found in finds),
        )
        return list(map(Reading, looks, finds, strings.xyxy, sureness))

    def _chosen(self, found: Detections) -> Detections:
        # A string is at least as sure as the damage on it, so that damage is never reported without it.
        owners, confidence = self.string_of_each(found), found.confidence.copy()
        np.maximum.at(confidence, owners[owners != NO_STRING], found.confidence[owners != NO_STRING])
        found = replace(found, confidence=confidence).surest_first()
        if self.thresholds.classes is not None:
            found = found[np.isin(found.class_id, self.thresholds.classes)]
        return keep_apart(found, self.thresholds)

    def _run(self, looks: Sequence[Look], thresholds: Thresholds, vote: bool = False) -> list[Detections]:
        # Batched by shape and never padded further, so that a photo's finds don't depend on its neighbours.
        by_shape = defaultdict(list)
        for place, look in enumerate(looks):
            by_shape[look.canvas.shape].append(place)
        found = {}
        for places in (group for alike in by_shape.values() for group in in_groups(alike, self.photos_at_once)):
            began = time.perf_counter()
            candidates = self.runtime(np.stack([looks[place].canvas for place in places]))
            ran = time.perf_counter()
            for place, rows in zip(places, candidates, strict=True):
                found[place] = looks[place].onto_photo(suppress(rows, thresholds, vote))
            self.seconds["network"] += ran - began
            self.seconds["nms"] += time.perf_counter() - ran
        return [found[place] for place in range(len(looks))]
