"""The processes that `torchrun` starts. A process on its own is rank 0 of 1, so there is one code path."""

import atexit
import functools
import logging
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar, cast

from ..utils.console import log

Value = TypeVar("Value")
# The others wait while rank 0 scans data or validates. torchrun ends them all if one dies.
_TIMEOUT = timedelta(days=1)
RENDEZVOUS = "YOLOV5_KE_RENDEZVOUS"
DEFAULT_DEVICE = "YOLOV5_KE_DEVICE"


def device_names(given: object) -> list[str]:
    """What `--device` lists, or else the environment."""
    names = (str(given).strip() or os.environ.get(DEFAULT_DEVICE, "")).lower().replace("cuda:", "")
    return re.findall(r"[^][(),\s']+", names)


@dataclass(frozen=True)
class Distributed:
    rank: int = 0
    size: int = 1

    @property
    def is_rank_zero(self) -> bool:
        return self.rank == 0

    def on_rank_zero(self, work: Callable[[], Value]) -> Value:
        """Rank 0 alone does `work`, and all get its result. A tensor in that would land on rank 0's GPU."""
        box: list[Any] = [work() if self.is_rank_zero else None]
        if self.size > 1:
            _torch().distributed.broadcast_object_list(box, device=_torch().device("cpu"))
        return cast(Value, box[0])

    def all_reduce_max(self, *numbers: float) -> list[float]:
        return self._all_reduce(numbers, "MAX")

    def all_reduce_mean(self, *numbers: float) -> list[float]:
        return [total / self.size for total in self._all_reduce(numbers, "SUM")]

    def _all_reduce(self, numbers: tuple[float, ...], operation: str) -> list[float]:
        if self.size == 1:
            return list(numbers)
        torch = _torch()
        values = torch.tensor(numbers, dtype=torch.float64)
        torch.distributed.all_reduce(values, getattr(torch.distributed.ReduceOp, operation))
        return cast(list[float], values.tolist())


@functools.cache
def init_distributed() -> Distributed:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1 or "LOCAL_RANK" not in os.environ:
        return Distributed()
    distributed = _torch().distributed
    backend = "cpu:gloo,cuda:nccl" if _torch().cuda.is_available() and distributed.is_nccl_available() else "gloo"
    rank, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    distributed.init_process_group(backend, os.environ.get(RENDEZVOUS), _TIMEOUT, size, rank)
    atexit.register(distributed.destroy_process_group)
    if distributed.get_rank():
        log.setLevel(logging.ERROR)
    return Distributed(distributed.get_rank(), distributed.get_world_size())


def _torch() -> Any:
    # Late, since an exported model runs without torch.
    import torch.distributed

    return torch
