"""Running an exported model in OpenVINO, on the CPU."""

import base64
import functools
import threading
from pathlib import Path
from typing import Any

from ...utils.boxes import Array
from ...utils.errors import InputError
from ...utils.threads import usable_cores
from .base import DESCRIPTION_KEY, READER_FOLDER, READER_KEY, Description, InputShape, Runtime, missing_reader
from .quiet import import_quietly

_FIXED_KEY = "yolov5_ke_fixed"
# Kernels; an image shape needs many. Ten times as many save a seventh on towers, but double the memory.
_SHAPES_REMEMBERED = 2_000


@functools.cache
def _core() -> Any:
    """One for good. Each sets a signal stack, and freeing two in the wrong order makes the next Ctrl-C a crash."""
    return import_quietly("openvino").Core()


def read_model(source: Path | bytes) -> Any:
    """From an OpenVINO .xml, an ONNX file, or ONNX bytes."""
    try:
        return _core().read_model(source)
    except RuntimeError:
        raise InputError("it is damaged, or no model that OpenVINO reads") from None


def open_in_openvino(source: Path | bytes, half: bool = False, many_photos: bool = False) -> Runtime:
    """With its reader, which is inside an ONNX model, and in a folder beside an .xml."""
    model = read_model(source)
    runtime = open_model(model, half, many_photos)
    if runtime.needs_reader:
        inside = _entry(model, READER_KEY)
        beside = source.parent / READER_FOLDER / "reader.xml" if isinstance(source, Path) else Path()
        if not (inside or beside.is_file()):
            raise missing_reader()
        runtime.reader = OpenVinoRuntime(read_model(base64.b64decode(inside) if inside else beside), half, many_photos)
    return runtime


def open_model(model: Any, half: bool = False, many_photos: bool = False) -> "OpenVinoRuntime":
    if _entry(model, _FIXED_KEY):
        model.reshape([-1, 3, -1, -1])
    return OpenVinoRuntime(model, half, many_photos)


def at_fixed_size(model: Any, shape: InputShape) -> Any:
    """Only its input is fixed, so opening it can free the sizes again."""
    fixed = model.clone()
    fixed.reshape([shape[0], 3, *shape[1:]])
    fixed.set_rt_info("input", ["framework", _FIXED_KEY])
    return fixed


def _entry(model: Any, key: str) -> str | None:
    return model.get_rt_info(["framework", key]).astype(str) if model.has_rt_info(["framework", key]) else None


def compile_for_bytes(model: Any, half: bool, many_photos: bool) -> Any:
    """It takes B×H×W×3 uint8. With `many_photos` each core takes its own image, which beats sharing each layer."""
    openvino = import_quietly("openvino")
    steps = openvino.preprocess.PrePostProcessor(model.clone())
    steps.input().tensor().set_element_type(openvino.Type.u8).set_layout(openvino.Layout("NHWC"))
    steps.input().model().set_layout(openvino.Layout("NCHW"))
    steps.input().preprocess().convert_element_type(openvino.Type.f32).scale(255.0)
    settings = {
        "PERFORMANCE_HINT": "THROUGHPUT" if many_photos else "LATENCY",
        "INFERENCE_NUM_THREADS": usable_cores(),
        "ENABLE_CPU_PINNING": False,
        "CPU_RUNTIME_CACHE_CAPACITY": str(_SHAPES_REMEMBERED),
        **({"NUM_STREAMS": usable_cores()} if many_photos else {}),
        **({} if half else {"INFERENCE_PRECISION_HINT": "f32"}),
    }
    return _core().compile_model(steps.build(), "CPU", settings)


class OpenVinoRuntime(Runtime):
    title = "OpenVINO"

    def __init__(self, model: Any, half: bool = False, many_photos: bool = False) -> None:
        description = Description.from_json(_entry(model, DESCRIPTION_KEY))
        super().__init__(description)
        self.needs_reader = description.has_reader
        if model.input().partial_shape.is_static:
            batch, _, height, width = model.input().shape
            self.fixed_shape = batch, height, width
        self._compiled = compile_for_bytes(model, half, many_photos)
        self.streams = usable_cores() if many_photos else 1
        self._own = threading.local()
        self._warm_up()

    def __call__(self, images: Array) -> Array:
        if not hasattr(self._own, "request"):
            self._own.request = self._compiled.create_infer_request()
        return self._own.request.infer(images, share_inputs=True)[0]
