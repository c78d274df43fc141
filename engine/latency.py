"""Putting a network in memory into its fastest runtime, and timing networks side by side."""

import contextlib
import statistics
import time
from collections.abc import Sequence

import numpy as np

from ..models.model import Model
from ..models.network import Network
from ..utils.errors import InputError
from ..utils.photos import PAD_GREY
from .runtimes.base import Runtime
from .runtimes.choose import can_export, exported_runtime
from .runtimes.pytorch import TorchRuntime

_WARM_UP_ROUNDS = 3
_WORTH_CONVERTING, _WORTH_CONVERTING_SLOWLY = 100, 1000


def timed_runtime(network: Model | Network, may_be_slow: bool = True) -> Runtime:
    """The runtime that `detect` would choose for this network."""
    if Model.of(network).detector.device.type == "cpu" and can_export():
        from .runtimes.to_onnx import to_onnx

        with contextlib.suppress(RuntimeError, InputError):
            return exported_runtime(to_onnx(network, may_be_slow))
    return TorchRuntime(network)


def scoring_runtime(network: Model | Network, photos: int) -> Runtime:
    """Converting takes seconds, so it is done only where there is much to score."""
    is_on_cpu = Model.of(network).detector.device.type == "cpu"
    if is_on_cpu and photos >= _WORTH_CONVERTING:
        return timed_runtime(network, may_be_slow=photos >= _WORTH_CONVERTING_SLOWLY)
    return TorchRuntime(network, graphs=False)


def latencies_ms(runtimes: Sequence[Runtime], size: Sequence[int], rounds: int = 30) -> list[float]:
    """Median time for one image. The runtimes take turns, so that a busy machine slows them all alike."""
    image = np.full((1, size[1], size[0], 3), PAD_GREY, np.uint8)
    times: list[list[float]] = [[] for _ in runtimes]
    for _ in range(_WARM_UP_ROUNDS + rounds):
        for runtime, own in zip(runtimes, times, strict=True):
            began = time.perf_counter()
            runtime(image)
            own.append(1000 * (time.perf_counter() - began))
    return [statistics.median(own[_WARM_UP_ROUNDS:]) for own in times]
