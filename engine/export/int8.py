"""Quantising a model to 8 bits, calibrated on the very pictures that the predictor would give it."""

import contextlib
import io
import logging
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...data.samples import Sample
from ...utils.boxes import Array
from ...utils.console import progress
from ..predictor import Predictor
from ..runtimes.base import Description, Runtime
from ..runtimes.in_onnxruntime import as_input
from ..runtimes.quiet import import_quietly
from ..runtimes.to_onnx import DECODING_NODES

_PHOTOS = 96
_MOST_PICTURES = 256


class _Recorder(Runtime):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(Description(runtime.names, runtime.imgsz, runtime.stride, runtime.history))
        self.runtime = runtime
        self.pictures: list[Array] = []

    def __call__(self, pictures: Array) -> Array:
        self.pictures += list(pictures)
        return self.runtime(pictures)


def calibration_pictures(runtime: Runtime, samples: Sequence[Sample]) -> list[Array]:
    recorder, rng = _Recorder(runtime), np.random.default_rng(0)
    for place in progress(rng.permutation(len(samples))[:_PHOTOS], "Calibrating"):
        Predictor(recorder)(samples[place].path)
    return [recorder.pictures[place] for place in rng.permutation(len(recorder.pictures))[:_MOST_PICTURES]]


def quantise(model: Any, pictures: Sequence[Array], name: str) -> Any:
    """`model` is OpenVINO's or ONNX's, and `name` its input's."""
    import_quietly("onnxruntime")
    logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)  # NNCF makes it warn that there is no GPU
    nncf = import_quietly("nncf")
    nncf.set_log_level(logging.ERROR)
    calibration = nncf.Dataset(pictures, lambda picture: {name: as_input(picture[None])})
    with contextlib.redirect_stdout(io.StringIO()):  # its progress bars can't be turned off
        return nncf.quantize(
            model,
            calibration,
            preset=nncf.QuantizationPreset.MIXED,
            subset_size=len(pictures),
            ignored_scope=nncf.Scope(patterns=[DECODING_NODES]),
        )
