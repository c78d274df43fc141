import numpy as np
import pytest

from yolov5_ke.engine.nms import Thresholds, non_max_suppression
from yolov5_ke.engine.predictor import Predictor

ROWS = np.array(
    [
        [20, 20, 20, 20, 0.8, 1, 0],
        [21, 20, 20, 20, 0.9, 1, 0],
        [20, 20, 20, 20, 0.7, 0, 1],
        [50, 20, 9, 9, 0.4, 0.5, 0],
    ],
    np.float32,
)


@pytest.mark.parametrize(
    "thresholds, kept",
    [
        ({}, [0.9, 0.7]),
        ({"confidence": 0.1}, [0.9, 0.7, 0.2]),
        ({"iou": 0.95}, [0.9, 0.8, 0.7]),
        ({"class_agnostic": True}, [0.9]),
        ({"classes": [1]}, [0.7]),
        ({"max_boxes": 1}, [0.9]),
        ({"confidence": 0.99}, []),
    ],
)
def test_suppression(thresholds, kept):
    assert non_max_suppression(ROWS, Thresholds(**thresholds)).confidence.tolist() == pytest.approx(kept)


@pytest.mark.parametrize("width, height", [(1000, 330), (200, 900), (50, 40)])
def test_boxes_come_back_in_the_photos_own_pixels(width, height):
    class FindsWhite:
        names, imgsz, stride, batch_size = ("white",), 320, 32, 1

        def __call__(self, images):
            ys, xs = np.nonzero(images[0, ..., 0] > 127)
            return np.array([[[xs.mean() + 0.5, ys.mean() + 0.5, np.ptp(xs) + 1, np.ptp(ys) + 1, 1, 1]]], np.float32)

    photo = np.zeros((height, width, 3), np.uint8)
    photo[10:30, 20:45] = 255
    np.testing.assert_allclose(Predictor(FindsWhite())(photo).xyxy, [[20, 10, 45, 30]], atol=max(width, height) / 320)


def test_voting_moves_a_box_towards_those_that_it_suppressed():
    assert non_max_suppression(ROWS[:2], Thresholds(), vote=True).xyxy[0, 0] == pytest.approx(10 + 0.81 / (0.81 + 0.64))
