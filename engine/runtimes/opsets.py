"""Lowering a graph to an older ONNX opset, since torch.export's exporter writes none before 18."""

from collections.abc import Callable

import numpy as np
import onnx
from onnx.version_converter import convert_version

LOWEST_NATIVE_OPSET = 18
_HIDDEN = "hidden"


def at_opset(model: onnx.ModelProto, opset: int) -> onnx.ModelProto:
    """By ONNX's own converter, and by hand for the operators that it refuses."""
    for version in range(LOWEST_NATIVE_OPSET, opset, -1):
        by_hand = _BY_HAND.get(version, {})
        # The converter passes over the nodes of a domain that it doesn't know.
        model.opset_import.add(domain=_HIDDEN, version=1)
        for node in [node for node in model.graph.node if node.op_type in by_hand]:
            node.domain = _HIDDEN
        try:
            model = convert_version(model, version - 1)
        except (RuntimeError, onnx.version_converter.ConvertError):
            raise ValueError(f"one of its operators needs --opset {version} or later") from None
        model.opset_import.pop()
        for index, node in reversed(list(enumerate(model.graph.node))):
            if node.domain == _HIDDEN:
                node.domain = ""
                by_hand[node.op_type](model.graph, index)
    onnx.checker.check_model(model)
    return model


def _constant(graph: onnx.GraphProto, name: str, values: np.ndarray) -> str:
    graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    return name


def _dropping(*names: str) -> Callable[[onnx.GraphProto, int], None]:
    def drop(graph: onnx.GraphProto, index: int) -> None:
        attributes = graph.node[index].attribute
        for each in [each for each in attributes if each.name in names]:
            attributes.remove(each)

    return drop


def _slice_the_shape(graph: onnx.GraphProto, index: int) -> None:
    node = graph.node[index]
    name = node.output[0]
    bounds = {"start": 0, "end": np.iinfo(np.int64).max} | {each.name: each.i for each in node.attribute}
    inputs = [_constant(graph, f"{name}/{key}", np.array([bound], np.int64)) for key, bound in bounds.items()]
    node.output[0] = f"{name}/whole"
    node.ClearField("attribute")
    graph.node.insert(index + 1, onnx.helper.make_node("Slice", [node.output[0], *inputs], [name], f"{name}/slice"))


def _fill_the_inputs(graph: onnx.GraphProto, index: int) -> None:
    node, empty = graph.node[index], np.zeros(0, np.float32)
    node.input[:] = [name or _constant(graph, f"{node.output[0]}/{i}", empty) for i, name in enumerate(node.input)]


def _spell_out_hard_swish(graph: onnx.GraphProto, index: int) -> None:
    node = graph.node[index]
    gate = f"{node.output[0]}/gate"
    sigmoid = onnx.helper.make_node("HardSigmoid", node.input, [gate], gate, alpha=1 / 6)
    node.op_type = "Mul"
    node.input.append(gate)
    graph.node.insert(index, sigmoid)


_BY_HAND: dict[int, dict[str, Callable[[onnx.GraphProto, int], None]]] = {
    18: {"Split": _dropping("num_outputs")},
    15: {"Shape": _slice_the_shape, "Pow": _dropping(), "BatchNormalization": _dropping()},
    14: {
        "Reshape": _dropping("allowzero"),
        "BatchNormalization": _dropping("training_mode"),
        "HardSwish": _spell_out_hard_swish,
    },
    13: {"Resize": _fill_the_inputs},
}
"""By the opset in which each operator changed."""
