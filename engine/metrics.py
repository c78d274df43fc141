"""Scoring detections against labels: COCO's mAP, precision and recall, and the confusion matrix."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from faster_coco_eval import COCO, COCOeval_faster

from ..utils.boxes import Array, Detections, box_iou, sides
from ..utils.console import table
from ..utils.errors import InputError

CONFIDENCES = np.linspace(0, 1, 201)
_MATCH_IOU = 0.5
_COCO_MAX_DETECTIONS = 100
_CONFUSION_CONFIDENCE = 0.25


@dataclass(frozen=True)
class ClassMetrics:
    labels: int
    precision: float
    recall: float
    ap50: float
    ap: float


@dataclass(frozen=True)
class Metrics:
    """Means are over the classes that have labels. Precision and recall are at the confidence of the best mean F1."""

    photos: int
    classes: dict[str, ClassMetrics]
    confidence: float
    precision_by_recall: dict[str, Array]
    f1_by_confidence: dict[str, Array]
    confusion: Array
    """Found class × true class, with background last."""

    def _mean(self, name: str) -> float:
        return float(np.mean([getattr(scores, name) for scores in self.classes.values()]))

    @property
    def precision(self) -> float:
        return self._mean("precision")

    @property
    def recall(self) -> float:
        return self._mean("recall")

    @property
    def map50(self) -> float:
        return self._mean("ap50")

    @property
    def map(self) -> float:
        return self._mean("ap")

    @property
    def fitness(self) -> float:
        return 0.1 * self.map50 + 0.9 * self.map

    def as_dict(self) -> dict[str, Any]:
        totals = {name: getattr(self, name) for name in ("map50", "map", "precision", "recall", "confidence", "photos")}
        return {**totals, "classes": {name: asdict(scores) for name, scores in self.classes.items()}}

    def __str__(self) -> str:
        labels = sum(scores.labels for scores in self.classes.values())
        rows = [("all", ClassMetrics(labels, self.precision, self.recall, self.map50, self.map)), *self.classes.items()]
        cells = [[name, s.labels, *(f"{v:.3f}" for v in (s.precision, s.recall, s.ap50, s.ap))] for name, s in rows]
        return table([["class", "labels", "P", "R", "mAP@0.5", "mAP@0.5:0.95"], *cells])


def score(detections: Sequence[Detections], truths: Sequence[Detections], names: Sequence[str]) -> Metrics:
    """One entry a photo in each list, both with the class ids of `names`."""
    counts = np.bincount(np.concatenate([truth.class_id for truth in truths]), minlength=len(names))
    labelled = np.flatnonzero(counts)
    if not len(labelled):
        raise InputError("these photos have no labels to score against")
    envelopes = _coco_precision(detections, truths, labelled)
    precision, recall = _by_confidence(detections, truths, labelled, counts)
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
    best = int(f1.mean(0).argmax())
    scored = [names[i] for i in labelled.tolist()]
    columns = precision[:, best], recall[:, best], envelopes[:, 0].mean(1), envelopes.mean((1, 2))
    figures = [column.tolist() for column in columns]
    return Metrics(
        photos=len(truths),
        classes=dict(zip(scored, map(ClassMetrics, counts[labelled].tolist(), *figures), strict=True)),
        confidence=float(CONFIDENCES[best]),
        precision_by_recall=dict(zip(scored, envelopes[:, 0], strict=True)),
        f1_by_confidence=dict(zip(scored, f1, strict=True)),
        confusion=_confusion(detections, truths, len(names)),
    )


def coco_records(photos: Sequence[Detections]) -> list[dict[str, Any]]:
    """Boxes as COCO's JSON has them, with each photo's place in the list as its id."""
    return [
        {"image_id": index, "category_id": class_id, "bbox": box, "score": confidence}
        for index, boxes in enumerate(photos)
        for box, class_id, confidence in zip(
            np.column_stack([boxes.xyxy[:, :2], sides(boxes.xyxy)]).tolist(),
            boxes.class_id.tolist(),
            boxes.confidence.tolist(),
            strict=True,
        )
    ]


def coco_dataset(photos: Sequence[Detections], classes: Array) -> dict[str, Any]:
    records = coco_records(photos)
    for number, record in enumerate(records, 1):
        record.update(id=number, area=record["bbox"][2] * record["bbox"][3], iscrowd=0)
    images, categories = ([{"id": int(i)} for i in ids] for ids in (range(len(photos)), classes))
    return {"info": {}, "images": images, "categories": categories, "annotations": records}


def _coco_precision(detections: Sequence[Detections], truths: Sequence[Detections], classes: Array) -> Array:
    """class × 10 IoU thresholds × 101 recalls."""
    labelled, found = (COCO(coco_dataset(photos, classes), use_deepcopy=False) for photos in (truths, detections))
    evaluation = COCOeval_faster(labelled, found, "bbox", print_function=lambda *_: None)
    evaluation.params.maxDets = [_COCO_MAX_DETECTIONS]
    evaluation.params.areaRng, evaluation.params.areaRngLbl = [[0, 1e12]], ["all"]
    evaluation.evaluate()
    evaluation.accumulate()
    return np.asarray(evaluation.eval["precision"])[:, :, :, 0, 0].transpose(2, 0, 1)


def _match(found: Detections, truth: Detections, same_class: bool) -> Array:
    """For each detection, the label that it takes, or -1. The most confident detection chooses first."""
    overlap = box_iou(found.xyxy, truth.xyxy)
    if same_class:
        overlap *= found.class_id[:, None] == truth.class_id
    taken = np.full(len(found), -1)
    near = np.flatnonzero(overlap.max(1, initial=0) >= _MATCH_IOU)
    for index in near[np.argsort(-found.confidence[near], kind="stable")]:
        if overlap[index].max() >= _MATCH_IOU:
            taken[index] = overlap[index].argmax()
            overlap[:, taken[index]] = 0
    return taken


def _by_confidence(
    detections: Sequence[Detections], truths: Sequence[Detections], classes: Array, counts: Array
) -> tuple[Array, Array]:
    """Precision and recall, each class × CONFIDENCES."""
    is_right = np.concatenate([_match(*pair, same_class=True) >= 0 for pair in zip(detections, truths, strict=True)])
    class_ids = np.concatenate([found.class_id for found in detections])
    confidences = np.concatenate([found.confidence for found in detections])

    def above(chosen: Array) -> Array:
        return chosen.sum() - np.searchsorted(np.sort(confidences[chosen]), CONFIDENCES)

    shown = np.array([above(class_ids == i) for i in classes])
    right = np.array([above((class_ids == i) & is_right) for i in classes])
    return right / np.maximum(shown, 1), right / counts[classes, None]


def _confusion(detections: Sequence[Detections], truths: Sequence[Detections], background: int) -> Array:
    matrix = np.zeros((background + 1, background + 1), np.int64)
    for everything, truth in zip(detections, truths, strict=True):
        found = everything[everything.confidence >= _CONFUSION_CONFIDENCE]
        taken = _match(found, truth, same_class=False)
        np.add.at(matrix, (found.class_id, np.append(truth.class_id, background)[taken]), 1)
        np.add.at(matrix[background], np.delete(truth.class_id, taken[taken >= 0]), 1)
    return matrix
