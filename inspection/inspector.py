"""The pipeline that `detect.py` runs and `val.py` scores."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..data.association import with_string_ids
from ..data.classes import Classes, Role, has_role
from ..engine.nms import nms
from ..engine.predictor import Pipeline, Predictor, Prepared
from ..utils.boxes import NO_STRING, Array, Detections
from ..utils.errors import InputError
from ..utils.photos import size_of
from .finder import first_pass, pyramid
from .reader_pass import reader_pass
from .second_pass import second_pass

_MUCH_LARGER = 2


@dataclass
class Inspector(Pipeline):
    """Finds the strings on a photo, then goes back to each at full resolution. With no string class it only detects."""

    zoom: str = field(default="auto", kw_only=True)

    def __post_init__(self) -> None:
        self._is_string = has_role(self.classes, Role.STRING)
        if self.zoom == "on" and not self._is_string.any():
            raise InputError("--zoom on reads each string again, and these weights have no class of strings")
        self.detector = Predictor(self.runtime, self.thresholds, self.imgsz, self.batch_size, self.seconds)

    @property
    def classes(self) -> Classes:
        return self.runtime.card.classes

    def zooms(self, size: tuple[int, int]) -> bool:
        if self.zoom != "auto":
            return self.zoom == "on"
        card = self.runtime.card
        suits = self.runtime.reader or card.close_ups or max(size) >= _MUCH_LARGER * (card.photo_side or np.inf)
        return bool(suits and self._is_string.any())

    def prepare(self, image: Array) -> Prepared:
        if not self.zooms(size_of(image)):
            return self.detector.prepare(image)
        return Prepared(size_of(image), pyramid(self.detector, image), image)

    def predict(self, photos: Sequence[Prepared]) -> list[Detections]:
        plain = iter(self.detector.predict([photo for photo in photos if photo.image is None]))
        return [
            with_string_ids(next(plain), self.classes) if photo.image is None else self._inspect(photo)
            for photo in photos
        ]

    def string_of_each(self, detections: Detections) -> Array:
        """For each detection, the index of its string among them, or -1. A string is its own."""
        strings = np.flatnonzero(self._is_string[detections.class_id])
        index_of = dict(zip(detections.string_id[strings].tolist(), strings.tolist(), strict=True))
        return np.array([index_of.get(each, NO_STRING) for each in detections.string_id.tolist()], np.int64)

    def _inspect(self, photo: Prepared) -> Detections:
        # The user's thresholds apply at the very end, so that they don't change what is read or how it scores.
        first = first_pass(self.detector, photo)
        began = time.perf_counter()
        detections = (reader_pass if self.runtime.reader else second_pass)(self.detector, photo, first)
        if self.runtime.reader:
            self.seconds["reader"] = self.seconds.get("reader", 0) + time.perf_counter() - began
        # A string is at least as confident as the damage on it, so that damage is never reported without it.
        owners, confidence = self.string_of_each(detections), detections.confidence.copy()
        is_damage = has_role(self.classes, Role.DAMAGE)[detections.class_id] & (owners != NO_STRING)
        np.maximum.at(confidence, owners[is_damage], detections.confidence[is_damage])
        detections = replace(detections, confidence=confidence).by_confidence()
        if self.thresholds.classes is not None:
            detections = detections[np.isin(detections.class_id, self.thresholds.classes)]
        # The reader has told its detections apart already, also where their boxes overlap.
        overlap = 1.0 if self.runtime.reader and not self.thresholds.class_agnostic else self.thresholds.iou
        return _renumbered(nms(detections, replace(self.thresholds, iou=overlap)), self._is_string)


def _renumbered(detections: Detections, is_string: Array) -> Detections:
    """With the strings that are left numbered from 0, in their order."""
    old = detections.string_id[is_string[detections.class_id]].tolist()
    new = dict(zip(old, range(len(old)), strict=True))
    return replace(
        detections, string_id=np.array([new.get(each, NO_STRING) for each in detections.string_id.tolist()], np.int64)
    )
