"""From photos to boxes, in NumPy and OpenCV: letterbox, network, NMS."""

import itertools
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, overload

import numpy as np
from PIL import Image, ImageOps

from ..utils.boxes import Array, Detections
from ..utils.errors import InputError
from ..utils.photos import read_photo, round_up, size_of
from ..utils.threads import batched, prefetch_map, usable_cores
from .letterbox import Letterboxed, letterbox
from .nms import Thresholds, non_max_suppression
from .runtimes.base import Runtime

Item = TypeVar("Item")
Photo = str | Path | Array | Image.Image


def as_image(photo: Photo) -> Array:
    if isinstance(photo, str | Path):
        return read_photo(Path(photo))
    image = np.asarray(ImageOps.exif_transpose(photo).convert("RGB") if isinstance(photo, Image.Image) else photo)
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or not image.size:
        raise InputError(f"an image must be an H×W×3 RGB array of uint8, not {image.shape} {image.dtype}")
    return image


@dataclass(frozen=True)
class Prepared:
    """A photo made ready for the network."""

    size: tuple[int, int]
    inputs: list[Letterboxed]
    image: Array | None = None
    """The whole photo, for a pipeline that goes back to it."""


@dataclass
class Pipeline(ABC):
    """What detection and validation run: the plain `Predictor`, or something built on it."""

    runtime: Runtime
    thresholds: Thresholds = field(default_factory=Thresholds)
    imgsz: int | None = None
    """The photo's long side as the network first sees it; by default the size that it was trained at."""
    batch_size: int | None = None
    seconds: dict[str, float] = field(default_factory=lambda: {"network": 0.0, "nms": 0.0})

    @property
    def names(self) -> list[str]:
        return self.runtime.card.names

    @property
    def input_size(self) -> int:
        return round_up(self.imgsz or self.runtime.imgsz, self.runtime.stride)

    @property
    def photos_at_once(self) -> int:
        return self.batch_size or self.runtime.batch_size

    @abstractmethod
    def prepare(self, image: Array) -> Prepared:
        """Safe to call from the threads that decode photos."""

    @abstractmethod
    def predict(self, photos: Sequence[Prepared]) -> list[Detections]: ...

    @overload
    def __call__(self, photos: Photo) -> Detections: ...
    @overload
    def __call__(self, photos: list[Any] | tuple[Photo, ...]) -> list[Detections]: ...
    def __call__(self, photos: Photo | Sequence[Photo]) -> Detections | list[Detections]:
        """The detections on a photo file, a Pillow image or an H×W×3 RGB uint8 array; or on each of a list of them."""
        if isinstance(photos, str | Path) or not isinstance(photos, Sequence):
            return self.predict([self.prepare(as_image(photos))])[0]
        prepared = prefetch_map(lambda photo: self.prepare(as_image(photo)), photos, usable_cores())
        return [detections for _, detections in self.predict_each(prepared, lambda photo: photo)]

    def predict_each(
        self, items: Iterable[Item], prepared: Callable[[Item], Prepared | None]
    ) -> Iterator[tuple[Item, Detections]]:
        """Streams items through in order, in batches or side by side as suits the runtime. None has no detections."""

        def predict(group: list[Item]) -> list[tuple[Item, Detections]]:
            results = iter(self.predict([photo for item in group if (photo := prepared(item))]))
            return [(item, next(results) if prepared(item) else Detections.of()) for item in group]

        threads = self.runtime.streams if self.runtime.streams > 1 else 0
        return itertools.chain.from_iterable(prefetch_map(predict, batched(items, self.photos_at_once), threads))


class Predictor(Pipeline):
    def prepare(self, image: Array) -> Prepared:
        size = size_of(image)
        return Prepared(size, [letterbox(image, self.input_size / max(size), self.runtime.stride)])

    def predict(self, photos: Sequence[Prepared]) -> list[Detections]:
        return self.detect([photo.inputs[0] for photo in photos], self.thresholds)

    def detect(self, inputs: Sequence[Letterboxed], thresholds: Thresholds, vote: bool = False) -> list[Detections]:
        """Each input's detections, in its photo's pixels."""
        began = time.perf_counter()
        outputs = run_by_shape(self.runtime, [each.canvas for each in inputs], self.photos_at_once)
        ran = time.perf_counter()
        results = [
            each.onto_photo(non_max_suppression(rows, thresholds, vote))
            for each, rows in zip(inputs, outputs, strict=True)
        ]
        self.seconds["network"] += ran - began
        self.seconds["nms"] += time.perf_counter() - ran
        return results


def run_by_shape(runtime: Runtime, images: Sequence[Array], batch_size: int) -> list[Array]:
    """Batched by shape and never padded further, so that an image's output doesn't depend on its neighbours."""
    by_shape = defaultdict(list)
    outputs: dict[int, Array] = {}
    for index, image in enumerate(images):
        by_shape[image.shape].append(index)
    for indices in (group for alike in by_shape.values() for group in batched(alike, batch_size)):
        outputs.update(zip(indices, runtime(np.stack([images[index] for index in indices])), strict=True))
    return [outputs[index] for index in range(len(images))]
