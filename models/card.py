"""The card that travels with weights and exports: what their classes mean, and the settings fitted to them."""

from dataclasses import dataclass
from typing import Any

import msgspec

from ..data.classes import Classes
from ..utils.validation import validated


@dataclass(frozen=True)
class Card:
    classes: Classes
    close_ups: bool = False
    """Whether it was trained on strings seen close up."""
    photo_side: int | None = None
    """The usual long side of the photos that it was trained on."""

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.classes]

    def as_dict(self) -> dict[str, Any]:
        return msgspec.to_builtins(self)

    @classmethod
    def from_dict(cls, content: object) -> "Card":
        return validated(content, cls)
