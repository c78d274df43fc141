"""Scoring detections by where they are, for photos whose boxes were drawn in another manner than the training set's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..utils.boxes import Array, Detections, centres, sides

_LOOSEST = 4


@dataclass(frozen=True)
class PositionScore:
    ap: float
    """The area under the precision envelope, from 0 to 1."""
    recall: float
    false_positives_per_photo: float


def score_positions(
    detections: Sequence[Detections], labels: Sequence[Detections], class_id: int, confidence: float
) -> PositionScore:
    """Recall and false positives are at `confidence`. There must be a label of the class."""
    pairs = [
        [boxes[boxes.class_id == class_id].by_confidence() for boxes in pair]
        for pair in zip(detections, labels, strict=True)
    ]
    is_right = np.concatenate([_match(found.xyxy, truth.xyxy) for found, truth in pairs])
    scores, wanted = np.concatenate([found.confidence for found, _ in pairs]), sum(len(truth) for _, truth in pairs)
    # Among equals the wrong ones come first, so that a tie never flatters.
    ranked = is_right[np.lexsort((is_right, -scores))]
    precisions = np.arange(1, ranked.sum() + 1) / (np.flatnonzero(ranked) + 1)
    shown = is_right[scores >= confidence]
    area = np.maximum.accumulate(precisions[::-1]).sum()
    return PositionScore(float(area / wanted), float(shown.sum() / wanted), float((~shown).sum() / len(pairs)))


def _match(found: Array, truth: Array) -> Array:
    """A detection is right if one box holds the other's centre and it isn't far too large. A label counts once."""
    apart, own, theirs = abs(centres(found)[:, None] - centres(truth)), sides(found)[:, None], sides(truth)
    holds = (apart <= own / 2).all(2) | (apart <= theirs / 2).all(2)
    distances = np.where(holds & (own <= _LOOSEST * theirs).all(2), np.hypot(apart[..., 0], apart[..., 1]), np.inf)
    is_right = np.zeros(len(found), bool)
    for index, row in enumerate(distances):
        if row.min(initial=np.inf) < np.inf:
            is_right[index], distances[:, row.argmin()] = True, np.inf
    return is_right
