"""A network as ONNX: standard operators, any batch and size, decoded boxes, and its description inside."""

import base64
import copy
import io
import warnings

import onnx
import torch
from torch import Tensor, nn

from ...models.model import Model
from ...models.network import Network
from ...utils.defaults import OPSET
from .base import DESCRIPTION_KEY, INPUT_NAME, OUTPUT_NAME, READER_KEY
from .pytorch import description_of

DECODING_NODES = "/decode/.*"


class _Decode(nn.Module):
    """A module of its own, so that its nodes have names by which quantisation leaves them in float."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.run = network.decode

    def forward(self, levels: list[Tensor]) -> Tensor:
        return self.run(levels)


class _Whole(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network, self.decode = network, _Decode(network)

    def forward(self, images: Tensor) -> Tensor:
        return self.decode(self.network(images))


def to_onnx(given: Model | Network, opset: int = OPSET) -> bytes:
    model = Model.of(given)
    graph = network_graph(model.detector, opset, has_reader=bool(model.reader))
    return with_reader(graph, network_graph(model.reader, opset) if model.reader else None)


def with_reader(graph: onnx.ModelProto, reader: onnx.ModelProto | None) -> bytes:
    """One file is then the whole model, so that nobody copies the detector and leaves its reader behind."""
    whole = copy.deepcopy(graph)
    if reader:
        whole.metadata_props.add(key=READER_KEY, value=base64.b64encode(reader.SerializeToString()).decode())
    return bytes(whole.SerializeToString())


def network_graph(network: Network, opset: int = OPSET, has_reader: bool = False) -> onnx.ModelProto:
    content, example = io.BytesIO(), torch.zeros(1, 3, 2 * network.stride, 3 * network.stride)
    axes = {INPUT_NAME: {0: "batch", 2: "height", 3: "width"}, OUTPUT_NAME: {0: "batch", 1: "candidates"}}
    if network.config.is_reader:
        axes[OUTPUT_NAME] = {0: "batch", 2: "rows", 3: "columns"}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # The tracing exporter takes a second where the newer one takes many.
        torch.onnx.export(
            _Whole(network.fused().cpu()).eval(),
            (example,),
            content,  # type: ignore[arg-type]
            input_names=[INPUT_NAME],
            output_names=[OUTPUT_NAME],
            dynamic_axes=axes,
            opset_version=opset,
            dynamo=False,
        )
    model = onnx.load_from_string(content.getvalue())
    onnx.helper.set_model_props(model, {DESCRIPTION_KEY: description_of(network, has_reader).as_json()})
    return model
