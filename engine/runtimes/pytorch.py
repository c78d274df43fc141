"""Running a network in PyTorch."""

from collections import Counter

import torch
from torch import Tensor

from ...models.model import Model
from ...models.network import Network
from ...utils.boxes import Array
from ..cuda_graphs import GraphedCall
from ..hardware import has_bfloat16
from .base import Description, Runtime

_RUNS_BEFORE_CAPTURE = 3


def description_of(network: Network, has_reader: bool = False) -> Description:
    return Description(network.card, network.imgsz, network.stride, network.history, has_reader)


class TorchRuntime(Runtime):
    title = "PyTorch"

    def __init__(self, given: Model | Network, half: bool = False, graphs: bool = True) -> None:
        """Runs on the network's device. `half` means float16 on a GPU, and bfloat16 on a CPU that has it.

        CUDA `graphs` pay only where the same weights run for long.
        """
        network, reader = Model.of(given).detector, Model.of(given).reader
        super().__init__(description_of(network))
        self.reader = TorchRuntime(reader, half, graphs) if reader else None
        self.device = network.device
        self.batch_size = 4 if self.device.type == "cpu" else 16
        on_cpu = torch.bfloat16 if has_bfloat16(self.device) else torch.float32
        self.dtype = torch.float32 if not half else on_cpu if self.device.type == "cpu" else torch.float16
        self.network = network.fused().to(self.dtype).channels_last()
        if not network.config.is_reader:
            self.network.head.anchors = network.head.anchors.clone()
        self._runs: Counter[torch.Size] = Counter()
        self._graphed = GraphedCall(self._forward, graphs and self.device.type == "cuda")

    @torch.inference_mode()
    def __call__(self, images: Array) -> Array:
        batch = torch.from_numpy(images).to(self.device)
        self._runs[batch.shape] += 1
        run = self._graphed if self._runs[batch.shape] > _RUNS_BEFORE_CAPTURE else self._forward
        rows: Array = run(batch).cpu().numpy()
        return rows

    def _forward(self, batch: Tensor) -> Tensor:
        return self.network.decode(self.network(batch.permute(0, 3, 1, 2).to(self.dtype).div_(255)))
