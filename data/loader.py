"""The one loader of training batches. A batch depends only on the seed and its step, which makes resuming exact."""

import itertools
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

import cv2
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from ..utils.boxes import Array
from ..utils.errors import InputError
from ..utils.threads import prefetch_map
from .batches import Batch
from .recipe import Recipe

Loaded = TypeVar("Loaded")
_BATCHES_AHEAD = 2


class Loader(ABC, Generic[Loaded]):
    """Workers `load` each image of a batch ahead of time, and the training process `collate`s them on its device."""

    canvas: Array
    """The images' (width, height)."""
    steps_per_epoch: int
    title: str
    """What it loads, as in "200 photos"."""
    is_python_bound = False
    """Whether `load` holds the GIL, so that threads would not run it side by side."""

    def __init__(self, recipe: Recipe, seed: int, device: torch.device) -> None:
        self.recipe, self.seed, self.device = recipe, seed, device
        self.mosaic = True
        self.is_cached = False
        self.indices = range(recipe.batch_size)
        """The images of each batch that this process makes."""

    @property
    @abstractmethod
    def cache_bytes(self) -> int: ...

    @abstractmethod
    def cache(self, workers: int) -> None:
        """Read every photo once, and keep it."""

    @abstractmethod
    def load(self, step: int, index: int) -> Loaded: ...

    @abstractmethod
    def collate(self, step: int, loaded: Sequence[Loaded]) -> Batch: ...

    def stream(self, first_step: int = 0, workers: int = 0) -> Iterator[Batch]:
        """Endless batches. Setting `mosaic` takes effect with the very next one."""
        step = first_step
        while True:
            mosaic, loaded = self.mosaic, self._prefetch(step, workers)
            while self.mosaic == mosaic:
                yield self.collate(step, list(itertools.islice(loaded, len(self.indices))))
                step += 1

    def images(self, most_batches: int, first_step: int = 0, workers: int = 0) -> Iterator[Tensor]:
        """Images alone, for measuring a network's statistics: a few batches, and no more than an epoch."""
        count = min(most_batches, self.steps_per_epoch)
        return (batch.images for batch in itertools.islice(self.stream(first_step, workers), count))

    def _prefetch(self, first_step: int, workers: int) -> Iterator[Loaded]:
        keys = ((step, index) for step in itertools.count(first_step) for index in self.indices)
        ahead = _BATCHES_AHEAD * len(self.indices)
        if self.is_python_bound and self.device.type == "cpu":
            workers = 0  # the network has every core already
        # Forked workers share the cached photos. Where forking is unsafe, threads do what they can.
        if self.is_python_bound and workers and sys.platform == "linux":
            return _in_processes(self.load, keys, workers, ahead)
        return prefetch_map(lambda key: self.load(*key), keys, workers, ahead)


class _Items(Dataset[Any]):
    def __init__(self, load: Callable[[int, int], Any]) -> None:
        self.load = load

    def __getitem__(self, key: tuple[int, int]) -> Any:
        try:
            return self.load(*key)
        except InputError as error:  # raised here, it would reach the user inside a traceback
            return error


def _in_processes(
    load: Callable[[int, int], Loaded], keys: Iterable[tuple[int, int]], workers: int, ahead: int
) -> Iterator[Loaded]:
    for item in DataLoader(
        _Items(load),
        batch_size=None,
        sampler=keys,
        num_workers=workers,
        collate_fn=lambda item: item,
        worker_init_fn=lambda _: cv2.setNumThreads(0),
        multiprocessing_context="fork",
        prefetch_factor=max(ahead // workers, 2),
    ):
        if isinstance(item, InputError):
            raise item
        yield item
