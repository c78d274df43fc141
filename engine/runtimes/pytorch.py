"""Running a network in PyTorch."""

from collections import Counter

import torch
from torch import Tensor

from ...models.model import Model
from ...models.network import Network
from ...utils.boxes import Array
from ..hardware import has_bfloat16
from .base import Description, Runtime

_RUNS_BEFORE_CAPTURE = 3
_MOST_GRAPHS = 64


def description_of(network: Network, has_reader: bool = False) -> Description:
    return Description(network.card, network.imgsz, network.stride, network.history, has_reader)


class TorchRuntime(Runtime):
    title = "PyTorch"

    def __init__(self, given: Model | Network, half: bool = False) -> None:
        """Runs on the network's device. `half` means float16 on a GPU, and bfloat16 on a CPU that has it."""
        network, reader = Model.of(given).detector, Model.of(given).reader
        super().__init__(description_of(network))
        self.reader = TorchRuntime(reader, half) if reader else None
        self.device = network.device
        self.batch_size = 4 if self.device.type == "cpu" else 16
        on_cpu = torch.bfloat16 if has_bfloat16(self.device) else torch.float32
        self.dtype = torch.float32 if not half else on_cpu if self.device.type == "cpu" else torch.float16
        self.network = network.fused().to(self.dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
        if not network.config.is_reader:
            self.network.head.anchors = network.head.anchors.clone()
        self._runs: Counter[torch.Size] = Counter()
        self._graphs: dict[torch.Size, tuple[torch.cuda.CUDAGraph, Tensor, Tensor]] = {}

    @torch.inference_mode()
    def __call__(self, images: Array) -> Array:
        batch = torch.from_numpy(images).to(self.device)
        rows: Array = (self._replay(batch) if batch.is_cuda else self._forward(batch)).cpu().numpy()
        return rows

    def _forward(self, batch: Tensor) -> Tensor:
        return self.network.decode(self.network(batch.permute(0, 3, 1, 2).to(self.dtype).div_(255)))

    def _replay(self, batch: Tensor) -> Tensor:
        """Launching a small network's kernels takes longer than running them, so a shape that recurs gets a graph."""
        self._runs[batch.shape] += 1
        if batch.shape not in self._graphs:
            if self._runs[batch.shape] <= _RUNS_BEFORE_CAPTURE or len(self._graphs) >= _MOST_GRAPHS:
                return self._forward(batch)
            graph, pool = torch.cuda.CUDAGraph(), next((old.pool() for old, _, _ in self._graphs.values()), None)
            with torch.cuda.graph(graph, pool=pool):
                self._graphs[batch.shape] = graph, batch, self._forward(batch)
        graph, inputs, rows = self._graphs[batch.shape]
        inputs.copy_(batch)
        graph.replay()
        return rows
