"""Paper A's second method, after EagleEye (Li et al., 2020): try random rates, and keep the best."""

from collections.abc import Callable, Sequence

import numpy as np
from torch import Tensor

from ...models.network import Network
from ...utils.boxes import Array
from ...utils.console import log, progress
from ..metrics import Metrics
from ..training.averages import recalibrate_batch_norms
from .selection import Selector


def search(
    selector: Selector,
    cut: Callable[[Array], Network],
    ratio: float,
    batches: Sequence[Tensor],
    judge: Callable[[Network], Metrics],
    candidates: int,
    seed: int,
) -> Network:
    """A cut spoils the batch norms' statistics, so a candidate's accuracy says little until they are made anew."""
    rng = np.random.default_rng(seed)

    def attempt(number: int) -> tuple[float, Network]:
        network = cut(selector.by_random_rates(ratio, rng))
        recalibrate_batch_norms(network, batches)
        metrics = judge(network)
        log.info(f"Candidate {number + 1}: mAP {metrics.map50:.3f} / {metrics.map:.3f} on training photos")
        return metrics.fitness, network

    return max(map(attempt, progress(range(candidates), "Searching")), key=lambda scored: scored[0])[1]
