import numpy as np
import pytest

from yolov5_ke.utils import plots
from yolov5_ke.utils.boxes import Detections
from yolov5_ke.utils.drawing import draw_detections
from yolov5_ke.utils.photos import read_photo

# A font that lacked these letters would draw both of a pair as the same row of boxes.
PAIRS = [("绝缘子", "自爆片"), ("скол", "кора"), ("がいし", "はそん"), ("애자", "파손")]


@pytest.mark.parametrize("pair", PAIRS)
def test_captions_are_legible(pair):
    image, box = np.zeros((100, 200, 3), np.uint8), Detections.of([10, 40, 90, 90], [0])
    assert not np.array_equal(*(draw_detections(image, box, [name]) for name in pair))


@pytest.mark.filterwarnings("error")
def test_charts_are_legible(tmp_path):
    for name in PAIRS[0]:
        plots.confusion_matrix(tmp_path / f"{name}.png", np.eye(3, dtype=int), [name, "скол"])
    assert not np.array_equal(*(read_photo(tmp_path / f"{name}.png") for name in PAIRS[0]))
