"""Quantising a model to 8 bits, calibrated on the very images that the predictor would give it."""

import contextlib
import io
import logging
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...data.samples import Sample
from ...utils.boxes import Array
from ...utils.console import progress
from ...utils.errors import InputError
from ..predictor import Pipeline
from ..runtimes.base import Description, Runtime
from ..runtimes.in_onnxruntime import as_input
from ..runtimes.quiet import import_quietly
from ..runtimes.to_onnx import DECODING_NODES

_PHOTOS = 96
_MOST_IMAGES = 256


class _Recorder(Runtime):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(Description(runtime.card, runtime.imgsz, runtime.stride, runtime.history))
        self.runtime, self.reader = runtime, _Recorder(runtime.reader) if runtime.reader else None
        self.images: list[Array] = []

    def __call__(self, images: Array) -> Array:
        self.images += list(images)
        return self.runtime(images)


def calibration_images(
    runtime: Runtime, samples: Sequence[Sample], pipeline: Callable[[Runtime], Pipeline]
) -> list[list[Array]]:
    """The detector's, and then its reader's."""
    recorder, rng = _Recorder(runtime), np.random.default_rng(0)
    for index in progress(rng.permutation(len(samples))[:_PHOTOS], "Calibrating"):
        pipeline(recorder)(samples[index].path)
    seen = [each.images for each in (recorder, recorder.reader) if isinstance(each, _Recorder)]
    if not all(seen):
        raise InputError("--int8 needs photos that show strings, to calibrate the reader on")
    return [[images[index] for index in rng.permutation(len(images))[:_MOST_IMAGES]] for images in seen]


def quantise(model: Any, images: Sequence[Array], name: str) -> Any:
    """`model` is OpenVINO's or ONNX's, and `name` its input's."""
    import_quietly("onnxruntime")
    logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)  # NNCF makes it warn that there is no GPU
    nncf = import_quietly("nncf")
    nncf.set_log_level(logging.ERROR)
    calibration = nncf.Dataset(images, lambda image: {name: as_input(image[None])})
    with contextlib.redirect_stdout(io.StringIO()):  # its progress bars can't be turned off
        return nncf.quantize(
            model,
            calibration,
            preset=nncf.QuantizationPreset.MIXED,
            subset_size=len(images),
            ignored_scope=nncf.Scope(patterns=[DECODING_NODES], validate=False),
        )
