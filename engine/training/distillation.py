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

_NEVER = -12.0


class Distillation:
    """Student and teacher share their anchors, so each candidate is compared with its like.

    `kept` are classes that the labels lack. With any, the teacher teaches those alone, and the labels all the rest.
    """

    def __init__(self, teacher: Network, student: Network, loss: DetectionLoss, kept: Sequence[str] = ()) -> None:
        if teacher.head.strides != student.head.strides or not np.array_equal(
            teacher.config.anchors, student.config.anchors
        ):
            raise InputError("--teacher must have the same strides and anchors as the model that it teaches")
        if unknown := unknown_names(kept or student.names, teacher.names):
            raise InputError(f"--teacher doesn't know the class '{unknown[0]}'")
        self.teacher = teacher.fused().to(student.device).channels_last()
        ids = ids_by_name(student.names, teacher.names)
        columns = [*range(BOX_AND_OBJECTNESS), *(BOX_AND_OBJECTNESS + ids)]
        self.columns, self.loss = torch.tensor(columns, device=student.device), loss
        self.is_known = torch.tensor([True] * BOX_AND_OBJECTNESS + (ids >= 0).tolist(), device=student.device)
        self.kept = torch.from_numpy(BOX_AND_OBJECTNESS + ids_by_name(kept, student.names)).to(student.device)

    def __call__(self, levels: Sequence[Tensor], images: Tensor) -> tuple[Tensor, Tensor | None]:
        """Terms to add to the box, objectness and class losses; and each candidate's objectness for a kept class."""
        logits = torch.cat([level.flatten(1, 3) for level in levels], 1).float()
        teacher_logits = torch.cat([level.flatten(1, 3) for level in self.teacher(images)], 1)[..., self.columns]
        teacher_logits = torch.where(self.is_known, teacher_logits.float(), _NEVER)
        target = teacher_logits.sigmoid()
        # Less the teacher's own entropy, so that a perfect copy adds nothing.
        own, least = (
            functional.binary_cross_entropy_with_logits(each[..., 4:], target[..., 4:], reduction="none")
            for each in (logits, teacher_logits)
        )
        kl = own - least
        floor = target[..., 4] * target[..., self.kept].amax(-1) if len(self.kept) else None
        weight = (target[..., 4] if floor is None else floor) ** 2
        weight = weight * (len(levels) / weight.sum().clamp(min=1))
        box = ((logits[..., :4].sigmoid() - target[..., :4]).abs().sum(-1) * weight).sum()
        objectness = (kl[..., 0].mean(0) * self.loss.objectness_weights).sum() * (floor is None)
        classes = (kl[..., 1:].mean(-1) * weight).sum()
        return torch.stack([box, objectness, classes]) * self.loss.gains * self.loss.recipe.distil, floor
