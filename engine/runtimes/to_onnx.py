"""A network as ONNX: standard operators, any batch and size, decoded boxes, and its description inside."""

import base64
import contextlib
import copy
import io
import warnings

import onnx
import torch
from torch import Tensor, nn

from ...models.model import Model
from ...models.network import Network
from .base import DESCRIPTION_KEY, INPUT_NAME, OUTPUT_NAME, READER_KEY
from .opsets import LOWEST_NATIVE_OPSET, at_opset
from .pytorch import description_of
from .quiet import converting, import_quietly

DECODING_PREFIX = "/decode/"
_FROZEN_NUMBER = tuple(f"Converting a tensor to a Python {kind}" for kind in ("integer", "float", "number"))


class Decoded(nn.Module):
    """A network with its decoding, as every export has it."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network.fused().cpu()
        self.eval()

    def forward(self, images: Tensor) -> Tensor:
        return self.network.decode(self.network(images))


def to_onnx(given: Model | Network, may_be_slow: bool = True) -> bytes:
    """For the runtimes here, which take any opset."""
    model = Model.of(given)
    graph = network_graph(model.detector, has_reader=bool(model.reader), may_be_slow=may_be_slow)
    return with_reader(graph, network_graph(model.reader, may_be_slow=may_be_slow) if model.reader else None)


def with_reader(graph: onnx.ModelProto, reader: onnx.ModelProto | None) -> bytes:
    """One file is then the whole model, so that nobody copies the detector and leaves its reader behind."""
    whole = copy.deepcopy(graph)
    if reader:
        whole.metadata_props.add(key=READER_KEY, value=base64.b64encode(reader.SerializeToString()).decode())
    return bytes(whole.SerializeToString())


def network_graph(
    network: Network, opset: int = LOWEST_NATIVE_OPSET, has_reader: bool = False, may_be_slow: bool = True
) -> onnx.ModelProto:
    """Raises a `ConversionError` if ONNX can't express the network."""
    module, model = Decoded(network), None
    with converting():
        # torch has deprecated this exporter, but it is many times as fast. Whatever it can't do, the other takes over.
        with contextlib.suppress(Exception) if may_be_slow else contextlib.nullcontext():
            model = _by_tracing(module, network.stride, opset)
        model = model or _by_torch_export(module, network.stride, opset)
    output_axes = {0: "batch", 2: "rows", 3: "columns"} if network.config.is_reader else {0: "batch", 1: "candidates"}
    _name_axes(model.graph.input[0], {0: "batch", 2: "height", 3: "width"})
    _name_axes(model.graph.output[0], output_axes)
    _name_decoding_nodes(model.graph)
    onnx.helper.set_model_props(model, {DESCRIPTION_KEY: description_of(network, has_reader).as_json()})
    return model


def _by_tracing(module: nn.Module, stride: int, opset: int) -> onnx.ModelProto:
    content = io.BytesIO()
    with warnings.catch_warnings(record=True, action="always") as caught:
        torch.onnx.export(
            module,
            (torch.zeros(1, 3, 2 * stride, 3 * stride),),
            content,  # type: ignore[arg-type]
            input_names=[INPUT_NAME],
            output_names=[OUTPUT_NAME],
            dynamic_axes={INPUT_NAME: {0: "batch", 2: "height", 3: "width"}},
            opset_version=opset,
            dynamo=False,
        )
    if any(str(each.message).startswith(_FROZEN_NUMBER) for each in caught):
        raise ValueError("the trace holds for one size only")
    return onnx.load_from_string(content.getvalue())


def _by_torch_export(module: nn.Module, stride: int, opset: int) -> onnx.ModelProto:
    batch, rows, columns = (torch.export.Dim(name) for name in ("batch", "cell_rows", "cell_columns"))
    program = torch.onnx.export(
        module,
        (torch.zeros(2, 3, 4 * stride, 5 * stride),),
        input_names=[INPUT_NAME],
        output_names=[OUTPUT_NAME],
        dynamic_shapes=({0: batch, 2: stride * rows, 3: stride * columns},),
        opset_version=max(opset, LOWEST_NATIVE_OPSET),
        dynamo=True,
        verbose=False,
    )
    assert program
    model = program.model_proto
    _check_another_size(model, module, stride)
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer, *graph.value_info):
        part.ClearField("metadata_props")  # stack traces, with the paths of the user's files
    model = at_opset(model, opset)
    model.graph.ClearField("value_info")  # its shapes are in terms of the axes' old names
    return model


def _check_another_size(model: onnx.ModelProto, module: nn.Module, stride: int) -> None:
    """torch.export freezes a size that a block turns into a Python number, and says nothing."""
    session = import_quietly("onnxruntime").InferenceSession(model.SerializeToString(), None, ["CPUExecutionProvider"])
    images = torch.rand(1, 3, 7 * stride, 2 * stride, generator=torch.Generator().manual_seed(0))
    with contextlib.suppress(Exception):  # ONNX Runtime's errors share no base class
        if torch.allclose(
            torch.from_numpy(session.run(None, {INPUT_NAME: images.numpy()})[0]), module(images), 5e-3, 5e-3
        ):
            return
    raise ValueError("one of its blocks holds for one input size only, as after int(x.shape[2])")


def _name_axes(value: onnx.ValueInfoProto, names: dict[int, str]) -> None:
    for axis, name in names.items():
        value.type.tensor_type.shape.dim[axis].dim_param = name


def _name_decoding_nodes(graph: onnx.GraphProto) -> None:
    """Those after the last convolutions. Quantisation knows them by name, and leaves them in float."""
    wanted = {OUTPUT_NAME}
    for node in reversed(graph.node):
        if wanted.intersection(node.output) and node.op_type not in ("Conv", "Shape"):
            wanted.update(node.input)
            node.name = DECODING_PREFIX + node.name.lstrip("/")
