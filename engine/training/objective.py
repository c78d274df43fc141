"""What the training loop minimises."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from torch import Tensor

from ...data.batches import Batch
from .distillation import Distillation
from .loss import DetectionLoss


class Objective(ABC):
    names: tuple[str, ...]
    """Of its terms, as results.csv has them."""

    @abstractmethod
    def __call__(self, outputs: Sequence[Tensor], batch: Batch) -> Tensor:
        """Each term's mean over the batch. It is called under autocast, with the network's raw outputs."""


class DetectionObjective(Objective):
    names = ("box", "obj", "cls")

    def __init__(self, loss: DetectionLoss, distillation: Distillation | None = None) -> None:
        self.loss, self.distillation = loss, distillation

    def __call__(self, outputs: Sequence[Tensor], batch: Batch) -> Tensor:
        distilled, floor = self.distillation(outputs, batch.images) if self.distillation else (0, None)
        return self.loss(outputs, batch.targets, floor) + distilled
