"""What a training run is to do, and how far it has come. Both are plain data, saved for `--resume`."""

import math
from dataclasses import dataclass, field
from typing import Any

from ...data.recipe import Recipe

_LONGEST_WARM_UP = 0.2
_MAX_GAMMA_GAIN = 8.0


@dataclass(frozen=True)
class Plan:
    data: list[str]
    split: str | None
    recipe: Recipe
    epochs: int | None
    """None where `seconds` alone ends the run."""
    seconds: float | None = None
    single_class: bool = False
    sparsity: float = 0.0
    cosine: bool = False
    frozen: list[int] = field(default_factory=list)
    patience: int = 0
    val_period: int = 1
    """Epochs between validations; 0 for the last epoch only."""
    save_period: int = 0
    seed: int = 0
    cache: str = "auto"
    plots: bool = True
    teacher: str = ""
    accumulate: int = 1
    network: str = "detector"
    start: str = ""
    """The weights that it began from."""
    kept_classes: list[str] = field(default_factory=list)
    """Those that the data has no label of, and that the starting weights go on teaching."""
    photos: dict[str, list[str]] = field(default_factory=dict)
    """By part, so that a resumed run has the same split whatever was added since."""
    then: "Plan | None" = None
    """For the other network, once this one is done."""

    @classmethod
    def from_dict(cls, given: dict[str, Any]) -> "Plan":
        then = cls.from_dict(given["then"]) if given.get("then") else None
        return cls(**{**given, "recipe": Recipe(**given["recipe"]), "then": then})

    @property
    def prefix(self) -> str:
        """Of its own files in a run folder that a later plan writes to as well."""
        return f"{self.network}_" if self.then else ""


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0.0
    loss_sums: list[float] = field(default_factory=lambda: [0.0] * 3)
    best_fitness: float = -1.0
    best_epoch: int = 0
    stopped_early: bool = False
    rows: list[dict[str, float]] = field(default_factory=list)
    """One for each finished epoch, as in results.csv."""


@dataclass(frozen=True)
class Schedule:
    plan: Plan
    steps_per_epoch: int

    def done(self, progress: Progress) -> float:
        """From 0 to 1, by steps or by the clock, whichever is ahead: a timed run anneals fully too."""
        by_steps = progress.step / ((self.plan.epochs or math.inf) * self.steps_per_epoch)
        return min(1.0, max(by_steps, progress.seconds / (self.plan.seconds or math.inf)))

    def rate(self, progress: Progress) -> float:
        done, recipe = self.done(progress), self.plan.recipe
        fallen = (1 - math.cos(math.pi * done)) / 2 if self.plan.cosine else done
        return recipe.lr0 * (1 - (1 - recipe.lrf) * fallen)

    def warmup(self, progress: Progress) -> float:
        steps = max(self.plan.recipe.warmup_epochs * self.steps_per_epoch, 1)
        return min(1.0, max((progress.step + 1) / steps, self.done(progress) / _LONGEST_WARM_UP))

    def gamma_gain(self, progress: Progress) -> float:
        """A step moves γ by about its learning rate at most, so a short sparse run needs a higher one to reach zero."""
        recipe = self.plan.recipe
        rate_sum = recipe.lr0 * (1 + recipe.lrf) / 2 * progress.step / (self.done(progress) or 1)
        if not (self.plan.sparsity and rate_sum):
            return 1.0
        return min(max(recipe.sparse_rate_sum / rate_sum, 1.0), _MAX_GAMMA_GAIN)
