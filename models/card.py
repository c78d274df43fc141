"""The card that travels with weights and exports: what their classes mean, and the settings fitted to them."""

from dataclasses import dataclass
from typing import Annotated, Any

import msgspec

from ..data.classes import Classes
from ..utils.validation import validated

Positive = Annotated[float, msgspec.Meta(gt=0, le=256)]


@dataclass(frozen=True)
class ReaderSettings:
    disc_pixels: Positive = 26
    """How wide a disc is on the strips that show missing discs."""
    surface_disc_pixels: Positive = 56
    """And on those that show chips and burns."""
    smallest_surface_disc: float = 28
    """In the photo's pixels. Smaller discs show no chips or burns."""
    suspected_gap: float = 0.12
    """A string with a gap this likely is read at the larger size too, to confirm the gap and number it."""
    close_up_weight: float = 0.4
    """That reading's say in the gap's confidence."""
    least_porcelain: float = 0.7
    least_box_confidence: float = 0.03
    """The faintest of the finder's boxes that is read."""
    presence: tuple[float, float] = (0.5, 0.9)
    """How much of its axis the reader must take for a string, to begin to confirm a box and to confirm it fully."""
    outline_weight: float = 0.15
    """How far a string's box moves from the finder's towards the reader's outline."""
    legible_disc: tuple[float, float] = (9, 19)
    """In the photo's pixels: the disc sizes from which a gap begins to show, and shows fully."""
    agreeing_iou: float = 0.4
    box_vote: Positive = 0.3
    """The weight of the reader's damage box, beside the squared confidences of the detector's that agree with it."""
    detector_weight: float = 0.3
    """The detector's say in the confidence of damage."""
    trusted_string: Positive = 0.4
    """Damage on a less confident string is lowered in proportion."""


@dataclass(frozen=True)
class Card:
    classes: Classes
    close_ups: bool = False
    """Whether it was trained on strings seen close up."""
    photo_side: int | None = None
    """The usual long side of the photos that it was trained on."""
    reading: ReaderSettings | None = None
    """On a reader's card."""

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.classes]

    def as_dict(self) -> dict[str, Any]:
        return msgspec.to_builtins(self)

    @classmethod
    def from_dict(cls, content: object) -> "Card":
        return validated(content, cls)
