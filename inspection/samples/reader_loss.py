"""The reader's loss: weighted cross-entropy on its maps, and L1 on its geometry. Its shapes are fixed."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from ...data.batches import Batch
from ...data.recipe import Recipe
from ...engine.training.objective import Objective
from ...models.network import Network
from ...models.reader_layout import CHANNELS, DAMAGE_MAPS, HEAT_CHANNELS, LOGIT_FIELDS, Field, Heatmap

# By `Heatmap`, and by `Field` up to the extents. Each term is a mean over all cells, most of them empty.
_HEAT_GAINS = 16.0, 60.0, 70.0, 70.0, 30.0
_FIELD_GAINS = 1.0, 0.6, 3.0, 0.25, 0.15, 0.8, 0.8, 3.0
_EXTENT_GAIN = 30.0
_LOGITS = HEAT_CHANNELS + LOGIT_FIELDS
_EXTENTS = HEAT_CHANNELS + Field.EXTENTS


class ReaderObjective(Objective):
    names = ("disc", "damage", "axis", "box")

    def __init__(
        self, recipe: Recipe, device: torch.device, teacher: Network | None = None, kept: Sequence[Heatmap] = ()
    ) -> None:
        """`kept` is damage that the data has no label of, which the teacher alone teaches."""
        self.teacher = teacher and teacher.fused().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.distil = recipe.distil
        subcells = HEAT_CHANNELS // len(Heatmap)
        self.is_labelled = torch.ones(CHANNELS, 1, 1, device=device)
        for heatmap in kept:
            self.is_labelled[heatmap * subcells : (heatmap + 1) * subcells] = 0
        gains = [gain / subcells for gain in _HEAT_GAINS for _ in range(subcells)]
        self.gains = torch.tensor([*gains, *_FIELD_GAINS, *[_EXTENT_GAIN] * 2 * len(DAMAGE_MAPS)], device=device)
        terms = [int(heatmap in DAMAGE_MAPS) for heatmap in Heatmap for _ in range(subcells)]
        terms += [2] * Field.EXTENTS + [3] * 2 * len(DAMAGE_MAPS)
        self.term_of_channel = functional.one_hot(torch.tensor(terms, device=device)).float()

    def __call__(self, outputs: Sequence[Tensor], batch: Batch) -> Tensor:
        output, (values, weights) = outputs[0].float(), batch.targets.unbind(1)
        taught = self.teacher(batch.images)[0].float() if self.teacher else None
        with torch.autocast(output.device.type, enabled=False):
            cos_squared, values, weights = values[:, -1:], values[:, :-1], weights[:, :-1]
            losses = _errors(_with_upright_extents(output, cos_squared), values) * weights * self.is_labelled
            if taught is not None:
                losses = losses + self.distil * _imitation(output, taught, weights)
            return (losses.mean((0, 2, 3)) * self.gains) @ self.term_of_channel


def _errors(output: Tensor, values: Tensor) -> Tensor:
    logits = functional.binary_cross_entropy_with_logits(output[:, :_LOGITS], values[:, :_LOGITS], reduction="none")
    return torch.cat(
        [logits, functional.smooth_l1_loss(output[:, _LOGITS:], values[:, _LOGITS:], reduction="none", beta=0.05)], 1
    )


def _with_upright_extents(output: Tensor, cos_squared: Tensor) -> Tensor:
    """Labels are upright boxes, so extents along and across the string are compared by the box about their ellipse."""
    along, across = (2 * output[:, _EXTENTS:].clamp(-5, 5)).exp().unflatten(1, (-1, 2)).unbind(2)
    upright = torch.stack([torch.lerp(across, along, cos_squared), torch.lerp(along, across, cos_squared)], 2)
    return torch.cat([output[:, :_EXTENTS], upright.log().flatten(1, 2) / 2], 1)


def _imitation(output: Tensor, taught: Tensor, weights: Tensor) -> Tensor:
    """Where the labels count, and for the discs of real strings, which have no labels of their own."""
    values = torch.cat([taught[:, :_LOGITS].sigmoid(), taught[:, _LOGITS:]], 1)
    heat = weights[:, :HEAT_CHANNELS].unflatten(1, (len(Heatmap), -1))
    of_discs = heat[:, Heatmap.MISSING]
    heat = torch.stack([of_discs, of_discs, heat[:, Heatmap.BROKEN], heat[:, Heatmap.FLASHOVER], of_discs], 1).flatten(
        1, 2
    )
    on_string = values[:, HEAT_CHANNELS + Field.STRING, None]
    is_straight = of_discs.amax((1, 2, 3), keepdim=True)
    fields = [torch.ones_like(on_string), *[on_string * is_straight] * 2, *[on_string] * (Field.EXTENTS - 3)]
    return (_errors(output, values) - _errors(taught, values)) * torch.cat([heat, *fields, weights[:, _EXTENTS:]], 1)
