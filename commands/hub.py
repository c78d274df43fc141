"""What `torch.hub.load` returns: the inspector, with the attributes and results that YOLOv5's users expect."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..engine.nms import Thresholds
from ..engine.predictor import Photo, as_image
from ..inspection.inspector import Inspector
from ..utils.boxes import Array, Detections, to_centred
from ..utils.drawing import draw_detections
from ..utils.photos import write_photo
from ..utils.runs import new_run_folder


@dataclass(frozen=True)
class HubResults:
    photos: list[Photo]
    detections: list[Detections]
    names: dict[int, str]

    def __len__(self) -> int:
        return len(self.photos)

    def __str__(self) -> str:
        counts = (Counter(self.names[each] for each in found.class_id.tolist()) for found in self.detections)
        lines = (", ".join(f"{count} {name}" for name, count in each.items()) or "no detections" for each in counts)
        return "\n".join(f"image {number}/{len(self)}: {line}" for number, line in enumerate(lines, 1))

    @property
    def xyxy(self) -> list[Tensor]:
        """For each photo, rows of x1, y1, x2, y2, confidence and class."""
        return [_rows(each.xyxy, each) for each in self.detections]

    @property
    def xywh(self) -> list[Tensor]:
        return [_rows(to_centred(each.xyxy), each) for each in self.detections]

    def pandas(self) -> SimpleNamespace:
        import pandas

        def frames(boxes: list[Tensor], columns: str) -> list[Any]:
            return [
                pandas.DataFrame(rows[:, :5].numpy(), columns=[*columns.split(), "confidence"]).assign(
                    **{"class": found.class_id, "name": [self.names[each] for each in found.class_id.tolist()]}
                )
                for rows, found in zip(boxes, self.detections, strict=True)
            ]

        return SimpleNamespace(
            xyxy=frames(self.xyxy, "xmin ymin xmax ymax"), xywh=frames(self.xywh, "xcenter ycenter width height")
        )

    def print(self) -> None:
        print(self)

    def render(self) -> list[Array]:
        return [self._marked(index) for index in range(len(self))]

    def save(self, save_dir: str | Path = "runs/detect/exp") -> Path:
        """Always to a new folder, so that nothing is written over."""
        folder = new_run_folder(Path(save_dir).parent, Path(save_dir).name)
        for index in range(len(self)):
            write_photo(folder / f"image{index}.jpg", self._marked(index))
        return folder

    def _marked(self, index: int) -> Array:
        return draw_detections(as_image(self.photos[index]), self.detections[index], list(self.names.values()))


def _rows(boxes: Array, found: Detections) -> Tensor:
    return torch.from_numpy(np.column_stack([boxes, found.confidence, found.class_id]).astype(np.float32))


@dataclass(slots=True)
class HubModel:
    inspector: Inspector
    conf: float
    iou: float
    max_det: int
    classes: Sequence[int] | None
    agnostic: bool

    @classmethod
    def of(cls, inspector: Inspector) -> "HubModel":
        return cls(inspector, *astuple(inspector.thresholds))

    @property
    def names(self) -> dict[int, str]:
        return dict(enumerate(self.inspector.names))

    def eval(self) -> "HubModel":
        return self

    def __call__(self, photos: Photo | Sequence[Photo], size: int | None = None) -> HubResults:
        thresholds = Thresholds(self.conf, self.iou, self.max_det, self.classes, self.agnostic)
        each: list[Any] = list(photos) if isinstance(photos, list | tuple) else [photos]
        return HubResults(
            each, replace(self.inspector, thresholds=thresholds, imgsz=size or self.inspector.imgsz)(each), self.names
        )
