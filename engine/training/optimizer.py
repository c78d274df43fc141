"""From gradients to new weights: clipping, the L1 term, the optimizers and their rates."""

import itertools
from collections.abc import Mapping
from typing import Any, cast

import torch
from torch import Tensor, nn

from ...data.recipe import Recipe
from ...models.blocks.conv import Conv
from ...models.network import Network
from .muon import Muon
from .precision import Precision

_MAX_GRADIENT_NORM = 10.0
# YOLOv5 states its weight decay for a gradient summed over 64 images.
_NOMINAL_BATCH = 64


def _slowed(groups: list[dict[str, Any]], slow: set[nn.Parameter], rate_gain: float) -> list[dict[str, Any]]:
    return [
        group | {"params": [weight for weight in group["params"] if (weight in slow) == is_slow], "rate_gain": gain}
        for group in groups
        for is_slow, gain in ((False, 1.0), (True, rate_gain))
    ]


def _warming_biases(groups: list[dict[str, Any]], network: Network, rate: float) -> list[dict[str, Any]]:
    """Biases alone warm up from a high rate, not such weights as BiFPN's. The order stays, as saved state needs."""
    biases = {weight for name, weight in network.named_parameters() if name.endswith("bias")}
    return [
        group | {"params": list(weights), "warm_from": rate * is_bias}
        for group in groups
        for is_bias, weights in itertools.groupby(group["params"], biases.__contains__)
    ]


class Optimizer:
    def __init__(self, network: Network, recipe: Recipe, sparsity: float = 0.0) -> None:
        self.recipe, self.sparsity = recipe, sparsity
        self.weights = [weight for weight in network.parameters() if weight.requires_grad]
        self.gammas = [gamma for gamma in network.gammas() if gamma.requires_grad]
        self.precision = Precision(network.device)
        self._foreach = network.device.type != "mps"
        self.optimizers = self._build(network)
        # Gradients stay at one address, as a CUDA graph needs.
        self.grads = [torch.zeros_like(weight) for weight in self.weights]
        for weight, grad in zip(self.weights, self.grads, strict=True):
            weight.grad = grad

    def _build(self, network: Network) -> list[torch.optim.Optimizer]:
        recipe = self.recipe
        dense = [m.conv.weight for m in network.modules() if isinstance(m, Conv) and m.conv.groups == 1]
        by_muon = [weight for weight in dense if weight.requires_grad and recipe.optimizer == "Muon"]
        taken = {*by_muon, *self.gammas}
        rest = [weight for weight in self.weights if weight not in taken]
        decay = recipe.weight_decay * (recipe.batch_size / _NOMINAL_BATCH if recipe.optimizer in ("SGD", "Adam") else 1)
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in rest if weight.ndim > 1], "weight_decay": decay},
            {"params": [weight for weight in rest if weight.ndim <= 1]},
            {"params": self.gammas, "is_gamma": True},
        ]
        muon_groups: list[dict[str, Any]] = [{"params": by_muon}]
        if recipe.backbone_rate != 1:
            backbone = set(network.model[: len(network.config.source["backbone"])].parameters())
            groups, muon_groups = (_slowed(each, backbone, recipe.backbone_rate) for each in (groups, muon_groups))
        if recipe.optimizer == "SGD":
            groups = _warming_biases(groups, network, recipe.warmup_bias_lr)
            return [
                torch.optim.SGD(
                    groups, recipe.lr0, recipe.momentum, nesterov=recipe.momentum > 0, foreach=self._foreach
                )
            ]
        adam = torch.optim.Adam if recipe.optimizer == "Adam" else torch.optim.AdamW
        main = adam(groups, recipe.lr0, (recipe.momentum, 0.99), weight_decay=0, fused=True)
        return [main, Muon(muon_groups, recipe.lr0, recipe.momentum, decay)] if by_muon else [main]

    def clear(self) -> None:
        torch._foreach_zero_(self.grads)

    @property
    def param_groups(self) -> list[dict[str, Any]]:
        return [group for optimizer in self.optimizers for group in optimizer.param_groups]

    def step_unless_overflowed(self, *arguments: float) -> None:
        """The scaler takes this for one optimizer, so that in float16 all of them step or none does."""
        self.precision.scaler.step(cast(torch.optim.Optimizer, self), *arguments)
        self.precision.scaler.update()

    @torch.no_grad()
    def step(self, rate: float, warmup: float, gamma_gain: float = 1.0) -> None:
        """`warmup` runs from 0 to 1 over the warm-up, and γ learns at `gamma_gain` times the rate."""
        nn.utils.clip_grad_norm_(self.weights, _MAX_GRADIENT_NORM, foreach=self._foreach)
        if self.sparsity and self.gammas:
            # The gradient of λ Σ|γ|, added in float32 after clipping so that nothing rescales it.
            gammas: list[Any] = self.gammas
            torch._foreach_add_([gamma.grad for gamma in gammas], torch._foreach_sign(gammas), alpha=self.sparsity)
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                is_sgd = isinstance(optimizer, torch.optim.SGD)
                start = group.get("warm_from", 0.0)
                gain = gamma_gain if group.get("is_gamma") and self.sparsity else group.get("rate_gain", 1)
                group["lr"] = start + (rate * gain - start) * warmup
                if is_sgd and self.recipe.momentum:
                    group["momentum"] = self.recipe.warmup_momentum * (1 - warmup) + self.recipe.momentum * warmup
            optimizer.step()

    def state(self) -> dict[str, Tensor]:
        return {
            f"{number}.{index}.{name}": tensor
            for number, optimizer in enumerate(self.optimizers)
            for index, entry in optimizer.state_dict()["state"].items()
            for name, tensor in entry.items()
        }

    def load_state(self, tensors: Mapping[str, Tensor]) -> None:
        for number, optimizer in enumerate(self.optimizers):
            weights = [weight for group in optimizer.param_groups for weight in group["params"]]
            state: dict[int, dict[str, Tensor]] = {}
            for key, tensor in tensors.items():
                owner, index, name = key.split(".")
                if int(owner) == number:
                    # Fused optimizers walk memory, so a moment must be laid out as its weight is.
                    weight = weights[int(index)]
                    laid_out = torch.empty_like(weight).copy_(tensor) if tensor.shape == weight.shape else tensor
                    state.setdefault(int(index), {})[name] = laid_out
            optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
