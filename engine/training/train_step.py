"""The forward and backward pass: 16 bits where the processor has them, and one CUDA graph on a single GPU."""

import contextlib

import torch
from torch import Tensor
from torch.nn.parallel import DistributedDataParallel

from ...data.batches import Batch
from ...models.network import Network
from ..cuda_graphs import GraphedCall
from ..distributed import init_distributed
from ..hardware import autotuning
from .objective import Objective
from .optimizer import Optimizer


class TrainStep:
    """Calling it leaves a batch's gradients in the weights, and returns the batch's losses."""

    def __init__(self, network: Network, objective: Objective, optimizer: Optimizer, parts: int = 1) -> None:
        self.network, self.objective, self.optimizer = network, objective, optimizer
        self.parts, self.ranks = parts, init_distributed().size
        # Each rank keeps its own batch-norm statistics.
        self._parallel = DistributedDataParallel(network, broadcast_buffers=False) if self.ranks > 1 else None
        self._kind = Batch
        self._graphed = GraphedCall(
            lambda images, targets: self._run(self._kind(images, targets)),
            network.device.type == "cuda" and self.ranks == 1,
            list(network.buffers()),
        )

    def __call__(self, batch: Batch) -> Tensor:
        self._kind = type(batch)
        with autotuning():
            return self._graphed(batch.images, batch.targets)

    def _run(self, batch: Batch) -> Tensor:
        self.optimizer.clear()
        *first, last = batch.split(self.parts)
        with self._parallel.no_sync() if self._parallel else contextlib.nullcontext():
            losses = [self._add_gradients(part) for part in first]
        return torch.stack([*losses, self._add_gradients(last)]).sum(0) / len(batch.images)

    def _add_gradients(self, batch: Batch) -> Tensor:
        with self.optimizer.precision.autocast():
            losses = self.objective((self._parallel or self.network)(batch.images), batch) * len(batch.images)
        # YOLOv5's learning rates are for a loss summed over the whole batch, and DDP takes the ranks' mean.
        self.optimizer.precision.scaler.scale(losses.sum() * self.ranks).backward()
        return losses.detach()
