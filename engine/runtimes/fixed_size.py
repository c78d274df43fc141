"""ONNX with one input shape, which OpenCV 4 and many accelerators need.

Inspection runs the detector at several sizes, and padding or tiling would change its results. So a fixed graph carries
the free one in its metadata, less the weights that they share, and that is what the pipelines run.
"""

import base64
import copy
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from ...utils.errors import InputError
from .base import InputShape
from .quiet import import_quietly

_FREE_GRAPH_KEY = "yolov5_ke_free_sizes"
_SHARED = "shared"


def simplified(model: Any) -> Any:
    """With all that doesn't depend on the input worked out. ONNX Runtime's basic level keeps to standard operators."""
    onnx, onnxruntime = import_quietly("onnx"), import_quietly("onnxruntime")
    settings = onnxruntime.SessionOptions()
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    settings.log_severity_level, settings.intra_op_num_threads = 3, 1
    with tempfile.TemporaryDirectory() as scratch:
        settings.optimized_model_filepath = str(Path(scratch, "simplified.onnx"))
        onnxruntime.InferenceSession(model.SerializeToString(), settings, ["CPUExecutionProvider"])
        graph = onnx.load(settings.optimized_model_filepath).graph
    result = copy.deepcopy(model)
    result.graph.CopyFrom(graph)
    return result


def with_fixed_size(free: Any, shape: InputShape) -> Any:
    fixed, carried = copy.deepcopy(free), copy.deepcopy(free)
    for axis, length in zip((0, 2, 3), shape, strict=True):
        fixed.graph.input[0].type.tensor_type.shape.dim[axis].dim_value = length
    fixed = simplified(fixed)
    _reshape_to_add_axes(fixed)
    fixed = simplified(fixed)  # drops the axes that nothing reads now
    kept = {tensor.name: tensor for tensor in fixed.graph.initializer}
    for tensor in carried.graph.initializer:
        if tensor.raw_data and tensor.name in kept and tensor.raw_data == kept[tensor.name].raw_data:
            tensor.raw_data, tensor.doc_string = b"", _SHARED
    carried.ClearField("metadata_props")
    fixed.metadata_props.add(key=_FREE_GRAPH_KEY, value=base64.b64encode(carried.SerializeToString()).decode())
    return fixed


def _reshape_to_add_axes(fixed: Any) -> None:
    """OpenCV 4 reads an Unsqueeze of one axis only."""
    onnx = import_quietly("onnx")
    shapes = {
        each.name: each.type.tensor_type.shape for each in onnx.shape_inference.infer_shapes(fixed).graph.value_info
    }
    for node in fixed.graph.node:
        if node.op_type == "Unsqueeze" and node.output[0] in shapes:
            lengths = np.array([axis.dim_value for axis in shapes[node.output[0]].dim], np.int64)
            if lengths.size and lengths.all():
                fixed.graph.initializer.append(onnx.numpy_helper.from_array(lengths, f"{node.output[0]}/shape"))
                node.op_type, node.input[1:] = "Reshape", [f"{node.output[0]}/shape"]
                node.ClearField("attribute")


def with_free_sizes(file: Path) -> Path | bytes:
    """The file itself, or the free graph that it carries."""
    content = file.read_bytes()
    if _FREE_GRAPH_KEY.encode() not in content:
        return file
    onnx = import_quietly("onnx")
    try:
        fixed = onnx.load_from_string(content)
        metadata = {entry.key: entry.value for entry in fixed.metadata_props}
        free = onnx.load_from_string(base64.b64decode(metadata.pop(_FREE_GRAPH_KEY)))
        weights = {tensor.name: tensor.raw_data for tensor in fixed.graph.initializer}
        for tensor in free.graph.initializer:
            if tensor.doc_string == _SHARED:
                tensor.raw_data = weights[tensor.name]
    except (KeyError, ValueError, import_quietly("google.protobuf.message").DecodeError):
        raise InputError("it is damaged, or another tool has changed it; give the file that export.py wrote") from None
    onnx.helper.set_model_props(free, metadata)
    return bytes(free.SerializeToString())
