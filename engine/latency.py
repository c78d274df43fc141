"""Timing networks side by side."""

import statistics
import time
from collections.abc import Sequence

import numpy as np

from ..utils.photos import PAD_GREY
from .predictor import Runtime

_WARM_UP_ROUNDS = 3


def latencies_ms(runtimes: Sequence[Runtime], size: Sequence[int], rounds: int = 30) -> list[float]:
    """Median time for one picture. The runtimes take turns, so that a busy machine slows them all alike."""
    picture = np.full((1, size[1], size[0], 3), PAD_GREY, np.uint8)
    times: list[list[float]] = [[] for _ in runtimes]
    for _ in range(_WARM_UP_ROUNDS + rounds):
        for runtime, own in zip(runtimes, times, strict=True):
            began = time.perf_counter()
            runtime(picture)
            own.append(1000 * (time.perf_counter() - began))
    return [statistics.median(own[_WARM_UP_ROUNDS:]) for own in times]
