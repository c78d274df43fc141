"""Learning from a teacher's outputs as well as from the labels (Mehta and Ozturk's objectness-scaled form, 2018)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...models.head import BOX_AND_OBJECTNESS
from ...models.network import Network
from ...utils.errors import InputError
from ...utils.names import ids_by_name, unknown_names
from .loss import DetectionLoss


def _check(teacher: Network, student: Network) -> None:
    if teacher.head.strides != student.head.strides or not np.array_equal(
        teacher.config.anchors, student.config.anchors
    ):
        raise InputError("--teacher must have the same strides and anchors as the model that it teaches")
    if unknown := unknown_names(student.names, teacher.names):
        raise InputError(f"--teacher doesn't know the class '{unknown[0]}'")


class Distillation:
    """Student and teacher share their anchors, so each candidate is compared with its like."""

    def __init__(self, teacher: Network, student: Network, loss: DetectionLoss) -> None:
        _check(teacher, student)
        self.teacher = teacher.fused().to(student.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        columns = [*range(BOX_AND_OBJECTNESS), *(BOX_AND_OBJECTNESS + ids_by_name(student.names, teacher.names))]
        self.columns, self.loss = torch.tensor(columns, device=student.device), loss

    def __call__(self, levels: Sequence[Tensor], images: Tensor) -> Tensor:
        """Terms to add to the box, objectness and class losses."""
        logits = torch.cat([level.flatten(1, 3) for level in levels], 1).float()
        teacher_logits = torch.cat([level.flatten(1, 3) for level in self.teacher(images)], 1)[
            ..., self.columns
        ].float()
        target = teacher_logits.sigmoid()
        # Less the teacher's own entropy, so that a perfect copy adds nothing.
        kl = functional.binary_cross_entropy_with_logits(logits[..., 4:], target[..., 4:], reduction="none")
        kl = kl - functional.binary_cross_entropy_with_logits(
            teacher_logits[..., 4:], target[..., 4:], reduction="none"
        )
        weight = target[..., 4] ** 2
        weight = weight * (len(levels) / weight.sum().clamp(min=1))
        box = ((logits[..., :4].sigmoid() - target[..., :4]).abs().sum(-1) * weight).sum()
        objectness = (kl[..., 0].mean(0) * self.loss.objectness_weights).sum()
        classes = (kl[..., 1:].mean(-1) * weight).sum()
        return torch.stack([box, objectness, classes]) * self.loss.gains * self.loss.recipe.distil
