"""Quantising a model to 8 bits, calibrated on the very images that the predictor would give it."""

import importlib.util
import logging
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import onnx

from ...data.samples import Sample
from ...utils.boxes import Array
from ...utils.console import progress
from ...utils.errors import InputError
from ..predictor import Pipeline
from ..runtimes.base import INPUT_NAME, Description, Runtime, as_input
from ..runtimes.quiet import converting, import_quietly
from ..runtimes.to_onnx import DECODING_PREFIX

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


def quantise_with_nncf(model: Any, images: Sequence[Array]) -> Any:
    """`model` is OpenVINO's or ONNX's."""
    import_quietly("onnxruntime")
    logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)  # NNCF makes it warn that there is no GPU
    nncf = import_quietly("nncf")
    with converting():
        return nncf.quantize(
            model,
            nncf.Dataset(images, _as_feed),
            preset=nncf.QuantizationPreset.MIXED,
            subset_size=len(images),
            ignored_scope=nncf.Scope(patterns=[f"{DECODING_PREFIX}.*"], validate=False),
            # 7-bit weights, since processors without VNNI overflow on 8.
            advanced_parameters=nncf.AdvancedQuantizationParameters(overflow_fix=nncf.OverflowFix.ENABLE),
        )


def quantise_onnx(model: onnx.ModelProto, images: Sequence[Array]) -> onnx.ModelProto:
    """By NNCF, which also corrects biases, or by ONNX Runtime where that is all there is."""
    if importlib.util.find_spec("nncf"):
        return quantise_with_nncf(model, images)
    import_quietly("onnxruntime")
    quantization, feeds = import_quietly("onnxruntime.quantization"), map(_as_feed, images)
    with tempfile.TemporaryDirectory() as scratch, converting():
        onnx.save(model, before := Path(scratch, "float.onnx"))
        quantization.quantize_static(
            before,
            after := Path(scratch, "int8.onnx"),
            SimpleNamespace(get_next=lambda: next(feeds, None)),
            op_types_to_quantize=["Conv"],
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            extra_options={"OpTypesToExcludeOutputQuantization": ["Conv"]},
        )
        return onnx.load(after)


def _as_feed(image: Array) -> dict[str, Array]:
    feed = as_input(image[None])
    # With a black and a white pixel, the input keeps its whole range however dull the photos: no highlight is clipped.
    feed[0, :, 0, :2] = 0, 1
    return {INPUT_NAME: feed}
