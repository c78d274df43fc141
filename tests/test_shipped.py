import cv2
import numpy as np
import pytest

import yolov5_ke
from benchmarks.disc_numbers import score_numbering
from helpers import SHARED, needs_shared_data
from yolov5_ke.data.dataset import load_dataset
from yolov5_ke.data.render.strings import DEFECT, NAMES, STRING
from yolov5_ke.data.render.tower import render_tower
from yolov5_ke.engine.position_score import score_positions
from yolov5_ke.inspection.columns import DISCS, LEGIBILITY
from yolov5_ke.models.shipped import find_weights
from yolov5_ke.models.summary import count_gflops
from yolov5_ke.models.weights import load_weights
from yolov5_ke.utils.boxes import box_iou
from yolov5_ke.utils.photos import read_photo


def test_it_is_small_pruned_and_has_the_four_classes():
    network = load_weights("insulators")
    assert network.names == NAMES and network.history["pruned"] > 0 and network.history["split"] == "unseen"
    assert find_weights("insulators").stat().st_size <= 10e6


def test_the_edge_model_is_smaller_still():
    edge, parent = load_weights("insulators-edge"), load_weights("insulators")
    assert edge.names == NAMES and count_gflops(edge, 640) < 0.6 * count_gflops(parent, 640)
    assert find_weights("insulators-edge").stat().st_size <= 3e6


@pytest.mark.parametrize("weights", ["insulators", "insulators-edge"])
def test_by_default_it_finds_the_strings_and_missing_discs_of_whole_towers(weights):
    detector, scenes = yolov5_ke.load(weights), [render_tower(99, number, (4000, 2250)) for number in range(5)]
    detections, labels = [detector(scene.image) for scene in scenes], [scene.labels for scene in scenes]
    overlaps = [
        box_iou(truth.xyxy[truth.class_id == STRING], found.xyxy[found.class_id == STRING]).max(1, initial=0)
        for found, truth in zip(detections, labels, strict=True)
    ]
    assert np.mean(np.concatenate(overlaps) > 0.5) > 0.8
    assert score_positions(detections, labels, DEFECT, 0.25).recall > 0.5


@needs_shared_data
def test_it_finds_real_missing_discs_on_other_lines():
    samples, detector = load_dataset([str(SHARED / "strips")]).part("all"), yolov5_ke.load(conf_thres=0.01)
    detections = [detector(sample.path) for sample in samples]
    assert score_positions(detections, [sample.labels for sample in samples], DEFECT, 0.25).ap > 0.85


def test_it_numbers_missing_discs_from_the_tower_end():
    result = score_numbering(yolov5_ke.load(), towers=8)
    assert result.given > result.missing / 3 and result.right > 0.7 * result.given


@needs_shared_data
def test_it_counts_the_discs_of_a_real_tower_and_reads_none_once_the_photo_is_smeared():
    detector, image = yolov5_ke.load(), read_photo(sorted((SHARED / "tower").glob("images/*/*"))[0])
    sharp, smeared = detector(image), detector(cv2.blur(image, (61, 61)))
    assert np.nanmedian(sharp.column(DISCS)) == 13 and np.nanmax(sharp.column(LEGIBILITY)) > 0.9
    assert not (smeared.column(LEGIBILITY) > 0.5).any()


def test_fine_tuning_it_keeps_to_close_ups(scenes):
    changes = ["crop=64", "rendered=0.3"]
    tuned = yolov5_ke.train(
        weights="insulators", data=scenes, imgsz=96, epochs=1, batch_size=4, set=changes, noplots=True
    )
    assert yolov5_ke.load(tuned.weights, runtime="pytorch").zooms((128, 96))
