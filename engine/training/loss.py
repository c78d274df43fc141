"""YOLOv5's detection loss with fixed shapes: pairs are masked, never selected, so no step waits for the device."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from ...data.recipe import Recipe
from ...models.head import BOX_AND_OBJECTNESS, Detect, decode_boxes
from .box_loss import box_loss

_LEVEL_BALANCE = {3: (4.0, 1.0, 0.4)}
_OTHER_BALANCE = (4.0, 1.0, 0.25, 0.06, 0.02)
_FOCAL_ALPHA = 0.25


class DetectionLoss:
    """Pairs are laid out as label × level × anchor × cell; a label's cells are its own and its two nearest."""

    def __init__(self, head: Detect, recipe: Recipe, canvas: Sequence[int]) -> None:
        self.recipe, self.anchors_per_level = recipe, head.anchors_per_level
        device, levels = head.anchors.device, len(head.strides)

        def constant(values: object) -> Tensor:
            return torch.as_tensor(values, device=device)

        strides = constant(head.strides)
        grids = constant([int(side) for side in canvas]) // strides[:, None]
        counts = grids.prod(1) * head.anchors_per_level
        self.anchors = head.anchors.clone()
        self.strides, self.grids = strides.view(-1, 1, 1, 1), grids.view(-1, 1, 1, 2)
        self.first_of_anchor = (counts.cumsum(0) - counts).view(-1, 1, 1) + constant(range(head.anchors_per_level))[
            :, None
        ]
        self.neighbours = constant([[0, 0], [1, 0], [0, 1]])
        self.class_ids = constant(range(head.classes))

        by_stride = _LEVEL_BALANCE.get(levels, _OTHER_BALANCE)
        balance = constant([by_stride[min(sorted(head.strides).index(s), len(by_stride) - 1)] for s in head.strides])
        self.objectness_weights = (balance / counts).repeat_interleave(counts)
        # As in YOLOv5, the gains are those for 3 levels, 80 classes and 640×640, and scale from there.
        area = int(canvas[0]) * int(canvas[1]) / 640**2
        class_gain = recipe.cls * head.classes / 80 if head.classes > 1 else 0.0
        self.gains = constant([recipe.box, recipe.obj * area, class_gain]) * 3 / levels
        self.positive_weights = constant([recipe.obj_pw, recipe.cls_pw])

    def __call__(self, levels: Sequence[Tensor], targets: Tensor, floor: Tensor | None = None) -> Tensor:
        """The box, objectness and class losses, as means over the batch. `floor` is the least objectness to aim for."""
        logits = torch.cat([level.flatten(1, 3) for level in levels], 1).float()
        rows, truth, used = self._assign(targets, rows_per_image=logits.shape[1])
        chosen = logits.flatten(0, 1).index_select(0, rows.flatten()).unflatten(0, rows.shape)
        weight = used / used.sum((0, 2, 3), keepdim=True).clamp(min=1)

        found = torch.cat(decode_boxes(chosen, self.anchors[:, :, None] / self.strides), -1)
        box_losses, iou = box_loss(found, truth, self.recipe.iou_loss)

        target = logits.new_zeros(logits.shape[:2]) if floor is None else floor.clone()
        target.view(-1).scatter_reduce_(0, rows.flatten(), (iou.detach() * used).flatten(), "amax")
        objectness = self._cross_entropy(logits[..., 4], target, self.positive_weights[0]).mean(0)

        smoothing, class_logits = self.recipe.label_smoothing, chosen[..., BOX_AND_OBJECTNESS:]
        is_class = (targets[:, 1].view(-1, 1, 1, 1, 1) == self.class_ids) * (1 - smoothing) + smoothing / 2
        classes = self._cross_entropy(class_logits, is_class.expand_as(class_logits), self.positive_weights[1]).mean(-1)

        sums = [(box_losses * weight).sum(), (objectness * self.objectness_weights).sum(), (classes * weight).sum()]
        return torch.stack(sums) * self.gains

    def _assign(self, targets: Tensor, rows_per_image: int) -> tuple[Tensor, Tensor, Tensor]:
        """For each pair: its row among the batch's logits, the label's box from that cell, and whether it counts."""
        ratios = targets[:, None, None, 4:].clamp(min=1e-3) / self.anchors
        misfit = torch.maximum(ratios, 1 / ratios).amax(-1)
        fits = (misfit < self.recipe.anchor_t) | (misfit == misfit.amin((1, 2), keepdim=True))

        centres, sizes = (targets[:, None, None, None, 2:] / self.strides).split(2, -1)
        own = torch.minimum(centres.floor(), self.grids - 1)
        cells = (own + self.neighbours * torch.where(centres - own < 0.5, -1, 1)).long()
        inside = ((cells >= 0) & (cells < self.grids)).all(-1)
        used = fits[..., None] & inside & (targets[:, 4] > 0).view(-1, 1, 1, 1)

        index = (cells[..., 1] * self.grids[..., 0] + cells[..., 0]) * inside * self.anchors_per_level
        rows = targets[:, 0].long().view(-1, 1, 1, 1) * rows_per_image + self.first_of_anchor + index
        return rows, torch.cat([centres - cells, sizes.expand_as(cells)], -1), used

    def _cross_entropy(self, logits: Tensor, target: Tensor, positive_weight: Tensor) -> Tensor:
        loss = functional.binary_cross_entropy_with_logits(logits, target, pos_weight=positive_weight, reduction="none")
        if self.recipe.fl_gamma:
            error = torch.lerp(logits.sigmoid(), (-logits).sigmoid(), target).clamp(min=1e-12)
            loss = loss * (1 - _FOCAL_ALPHA + target * (2 * _FOCAL_ALPHA - 1)) * error**self.recipe.fl_gamma
        return loss
