"""The processes that `torchrun` starts. A process on its own is a team of one, so there is one code path."""

import atexit
import functools
import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar, cast

from ..utils.console import log

Value = TypeVar("Value")
# The others wait while the leader scans data or validates. torchrun ends them all if one dies.
_PATIENCE = timedelta(days=1)


@dataclass(frozen=True)
class Distributed:
    rank: int = 0
    size: int = 1

    @property
    def is_rank_zero(self) -> bool:
        return self.rank == 0

    def on_rank_zero(self, work: Callable[[], Value]) -> Value:
        """The leader alone does `work`, and all get its result."""
        box: list[Any] = [work() if self.is_rank_zero else None]
        if self.size > 1:
            _distributed().broadcast_object_list(box, device=_torch().device("cpu"))
        return cast(Value, box[0])

    def all_reduce_max(self, *numbers: float) -> list[float]:
        if self.size == 1:
            return list(numbers)
        values = _torch().tensor(numbers, dtype=_torch().float64)
        _distributed().all_reduce(values, _distributed().ReduceOp.MAX)
        return cast(list[float], values.tolist())

    def add_up(self, tensors: Sequence[Any]) -> None:
        """Replace each tensor by its sum over the team, in one exchange."""
        if self.size > 1:
            flat = _torch().cat([tensor.reshape(-1) for tensor in tensors])
            _distributed().all_reduce(flat)
            parts = flat.split([tensor.numel() for tensor in tensors])
            _torch()._foreach_copy_(
                tensors, [part.view_as(tensor) for part, tensor in zip(parts, tensors, strict=True)]
            )


@functools.cache
def init_distributed() -> Distributed:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1 or "LOCAL_RANK" not in os.environ:
        return Distributed()
    distributed = _distributed()
    distributed.init_process_group("cpu:gloo,cuda:nccl" if _torch().cuda.is_available() else "gloo", timeout=_PATIENCE)
    atexit.register(distributed.destroy_process_group)
    if distributed.get_rank():
        log.setLevel(logging.ERROR)
    return Distributed(distributed.get_rank(), distributed.get_world_size())


def _torch() -> Any:
    # Late, since an exported model runs without torch.
    import torch.distributed

    return torch


def _distributed() -> Any:
    return _torch().distributed
