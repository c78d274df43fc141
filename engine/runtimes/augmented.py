"""Test-time augmentation, as YOLOv5 has it: the image at three scales, one of them mirrored."""

import numpy as np

from ...utils.boxes import Array
from ...utils.photos import pad_to, resize, round_up
from .base import Description, Runtime

_VIEWS = (0.83, True), (0.67, False)


class AugmentedRuntime(Runtime):
    """Gives the candidates of every view together, for NMS to choose among."""

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(Description(runtime.card, runtime.imgsz, runtime.stride, runtime.history))
        self.runtime, self.title = runtime, f"{runtime.title} with augmentation"
        self.reader, self.batch_size, self.streams = runtime.reader, runtime.batch_size, runtime.streams

    def __call__(self, images: Array) -> Array:
        return np.concatenate([self.runtime(images), *(self._view(images, *view) for view in _VIEWS)], 1)

    def _view(self, images: Array, scale: float, is_mirrored: bool) -> Array:
        whole = np.array(images.shape[2:0:-1])
        width, height = (whole * scale).round().astype(int).tolist()
        canvas = round_up(width, self.stride), round_up(height, self.stride)
        padded = [pad_to(resize(each[:, ::-1] if is_mirrored else each, (width, height)), canvas) for each in images]
        rows = np.array(self.runtime(np.stack([image for image, _ in padded])))
        rows[..., :2] -= padded[0][1]
        rows[..., :4] *= np.tile(whole / (width, height), 2)
        if is_mirrored:
            rows[..., 0] = whole[0] - rows[..., 0]
        return rows
