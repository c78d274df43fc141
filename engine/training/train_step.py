"""The forward and backward pass: bfloat16 where the processor has it, and one CUDA graph on a single GPU."""

import contextlib

import torch
from torch import Tensor
from torch.nn.parallel import DistributedDataParallel

from ...data.batches import Batch
from ...models.network import Network
from ..distributed import init_distributed
from ..hardware import has_bfloat16
from .objective import Objective
from .optimizer import Optimizer

_WARM_UP_PASSES = 3


class TrainStep:
    """Calling it leaves a batch's gradients in the weights, and returns the batch's losses."""

    def __init__(self, network: Network, objective: Objective, optimizer: Optimizer, parts: int = 1) -> None:
        self.network, self.objective, self.optimizer = network, objective, optimizer
        self.parts, self.bfloat16, self.ranks = parts, has_bfloat16(network.device), init_distributed().size
        # Each rank keeps its own batch-norm statistics.
        self._parallel = DistributedDataParallel(network, broadcast_buffers=False) if self.ranks > 1 else None
        self._graphs: dict[int, tuple[torch.cuda.CUDAGraph, Batch, Tensor]] = {}
        if network.device.type == "cuda":
            torch.backends.cudnn.benchmark = True

    def __call__(self, batch: Batch) -> Tensor:
        if self.network.device.type != "cuda" or self._parallel:
            return self._run(batch)
        if len(batch.targets) not in self._graphs:
            self._graphs[len(batch.targets)] = self._capture(batch)
        graph, inputs, losses = self._graphs[len(batch.targets)]
        inputs.images.copy_(batch.images)
        inputs.targets.copy_(batch.targets)
        graph.replay()
        return losses.clone()

    def _run(self, batch: Batch) -> Tensor:
        self.optimizer.clear()
        *first, last = batch.split(self.parts)
        with self._parallel.no_sync() if self._parallel else contextlib.nullcontext():
            losses = [self._add_gradients(part) for part in first]
        return torch.stack([*losses, self._add_gradients(last)]).sum(0) / len(batch.images)

    def _add_gradients(self, batch: Batch) -> Tensor:
        with torch.autocast(self.network.device.type, torch.bfloat16, self.bfloat16, cache_enabled=False):
            losses = self.objective((self._parallel or self.network)(batch.images), batch) * len(batch.images)
        # YOLOv5's learning rates are for a loss summed over the whole batch, and DDP takes the ranks' mean.
        (losses.sum() * self.ranks).backward()
        return losses.detach()

    def _capture(self, batch: Batch) -> tuple[torch.cuda.CUDAGraph, Batch, Tensor]:
        inputs = type(batch)(batch.images.clone(), batch.targets.clone())
        statistics = [buffer.clone() for buffer in self.network.buffers()]
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            for _ in range(_WARM_UP_PASSES):
                self._run(inputs)
        torch.cuda.current_stream().wait_stream(side)
        # The warm-up passes must not count in the batch norms' statistics.
        for buffer, before in zip(self.network.buffers(), statistics, strict=True):
            buffer.copy_(before)
        graph = torch.cuda.CUDAGraph()
        pool = next((earlier.pool() for earlier, _, _ in self._graphs.values()), None)
        with torch.cuda.graph(graph, pool=pool):
            losses = self._run(inputs)
        return graph, inputs, losses
