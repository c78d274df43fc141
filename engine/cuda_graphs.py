"""Replaying GPU work as CUDA graphs: launching a small network's kernels takes longer than running them."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from ..utils.console import log

SWITCH = "YOLOV5_KE_CUDA_GRAPHS"
_WARM_UP_PASSES = 2
_MOST_GRAPHS = 64


@dataclass(frozen=True)
class _Graph:
    graph: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    output: Tensor


class GraphedCall:
    """Calls `work`, through one graph for each shape of its inputs where that can be done."""

    def __init__(self, work: Callable[..., Tensor], is_wanted: bool, state: Sequence[Tensor] = ()) -> None:
        """`state` is what `work` changes, and what trying it out must leave as it was."""
        self.work, self.state = work, state
        self.is_on = is_wanted and os.environ.get(SWITCH, "").strip().lower() not in ("0", "off", "no", "false")
        self._graphs: dict[tuple[torch.Size, ...], _Graph] = {}

    def __call__(self, *inputs: Tensor) -> Tensor:
        shapes = tuple(each.shape for each in inputs)
        if self.is_on and shapes not in self._graphs and len(self._graphs) < _MOST_GRAPHS:
            self._try_to_capture(shapes, inputs)
        if not self.is_on or shapes not in self._graphs:
            return self.work(*inputs)
        captured = self._graphs[shapes]
        for own, given in zip(captured.inputs, inputs, strict=True):
            own.copy_(given)
        captured.graph.replay()
        return captured.output.clone()

    def _try_to_capture(self, shapes: tuple[torch.Size, ...], inputs: Sequence[Tensor]) -> None:
        before = [each.clone() for each in self.state]
        try:
            self._graphs[shapes] = self._capture([each.clone() for each in inputs])
        except RuntimeError as error:
            self.is_on = False
            self._graphs.clear()
            reason = str(error).partition("\n")[0]
            log.warning(f"continuing without CUDA graphs, which is slower: {reason}. {SWITCH}=0 skips trying them")
        for each, value in zip(self.state, before, strict=True):
            each.copy_(value)

    def _capture(self, inputs: list[Tensor]) -> _Graph:
        main, side = torch.cuda.current_stream(), torch.cuda.Stream()
        side.wait_stream(main)
        graph, pool = torch.cuda.CUDAGraph(), next((each.graph.pool() for each in self._graphs.values()), None)
        try:
            # Also around the capture, which leaves its own stream in force when it fails.
            with torch.cuda.stream(side):
                for _ in range(_WARM_UP_PASSES):
                    self.work(*inputs)
                with _refusing_to_wait():
                    self.work(*inputs)
                # Other threads load photos meanwhile.
                with torch.cuda.graph(graph, pool=pool, capture_error_mode="thread_local"):
                    return _Graph(graph, inputs, self.work(*inputs))
        finally:
            main.wait_stream(side)


@contextlib.contextmanager
def _refusing_to_wait() -> Iterator[None]:
    """Work that waits for the GPU can't be captured. Finding that out beforehand leaves no broken capture behind."""
    mode = torch.cuda.get_sync_debug_mode()
    torch.cuda.set_sync_debug_mode("error")
    try:
        yield
    finally:
        torch.cuda.set_sync_debug_mode(mode)
