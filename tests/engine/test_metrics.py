import json

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import yolov5_ke
from helpers import save_text
from yolov5_ke import InputError
from yolov5_ke.engine.metrics import coco_dataset, coco_records, score
from yolov5_ke.utils.boxes import Detections


def by_pycocotools(labels, detections):
    truth = COCO()
    truth.dataset = labels
    truth.createIndex()
    evaluation = COCOeval(truth, truth.loadRes(detections), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return evaluation.stats[1], evaluation.stats[0]


@pytest.mark.parametrize("seed", range(3))
def test_map_equals_pycocotools(seed):
    rng, truths, detections = np.random.default_rng(seed), [], []
    for count in rng.integers(0, 8, 12):
        corner = rng.uniform(0, 200, (count, 2))
        truths.append(
            Detections.of(np.hstack([corner, corner + rng.uniform(40, 90, (count, 2))]), rng.integers(0, 2, count))
        )
        near = truths[-1][rng.integers(0, max(count, 1), count * rng.choice([0, 2, 40]))]
        ids = np.where(rng.random(len(near)) < 0.1, 2, near.class_id)
        detections.append(Detections.of(near.xyxy + rng.normal(0, 5, near.xyxy.shape), ids, rng.random(len(near))))
    metrics = score(detections, truths, ["a", "b", "unlabelled"])
    assert list(metrics.classes) == ["a", "b"]
    expected = by_pycocotools(coco_dataset(truths, np.arange(3)), coco_records(detections))
    assert (metrics.map50, metrics.map) == pytest.approx(expected, abs=1e-9)


def test_precision_recall_and_confusion_worked_out_on_paper():
    a, b, c, d = ([x, 0, x + 10, 10] for x in (0, 20, 40, 60))
    truth = Detections.of([a, b, c], [0, 0, 0])
    found = Detections.of([a, d, b, a, c], [0, 0, 0, 0, 1], [0.9, 0.8, 0.7, 0.3, 0.6])
    metrics = score([found], [truth], ["a", "b"])
    assert (metrics.precision, metrics.recall) == pytest.approx((2 / 3, 2 / 3))
    assert metrics.map50 == pytest.approx((34 + 33 * 2 / 3) / 101)
    assert metrics.confusion.tolist() == [[2, 0, 2], [1, 0, 0], [0, 0, 0]]


def test_no_finds_score_zero():
    metrics = score([Detections.of()], [Detections.of([[0, 0, 9, 9]], [0])], ["a"])
    assert (metrics.map50, metrics.precision, metrics.recall) == (0, 0, 0)


def test_val_writes_what_training_reported_and_pycocotools_agrees(learned):
    trained, data = learned
    folder = yolov5_ke.val(weights=trained.weights, data=data, save_json=True).folder
    written, labels, detections = (
        json.loads((folder / f"{n}.json").read_text()) for n in ("metrics", "labels", "predictions")
    )
    assert (written["map50"], written["map"]) == pytest.approx(by_pycocotools(labels, detections))
    assert written["classes"]["insulator"]["ap"] == pytest.approx(trained.metrics.classes["insulator"].ap)
    assert {path.name for path in folder.glob("*.png")} == {"PR_curve.png", "F1_curve.png", "confusion_matrix.png"}


def test_val_scores_the_part_asked_for(learned):
    options = {"weights": learned[0].weights, "data": learned[1], "noplots": True}
    assert [yolov5_ke.val(**options, task=task).metrics.photos for task in ("val", "all")] == [40, 200]
    with pytest.raises(InputError, match="no 'test' photos"):
        yolov5_ke.val(**options, task="test")


def test_val_matches_classes_by_name(learned, tmp_path):
    trained, data = learned

    def scored(names):
        renamed = save_text(tmp_path / "renamed.yaml", f"path: {data.parent}\nval: images/val\nnames: {names}")
        return yolov5_ke.val(weights=trained.weights, data=renamed, noplots=True).metrics.classes

    assert scored("[INSULATOR, nest]")["INSULATOR"].ap50 == pytest.approx(trained.metrics.classes["insulator"].ap50)
    assert scored("[defect, insulator]")["defect"].ap50 < trained.metrics.classes["insulator"].ap50 / 3
    with pytest.raises(InputError, match="know none"):
        scored("[cat, dog]")
