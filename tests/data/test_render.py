import numpy as np

import yolov5_ke
from helpers import contents
from yolov5_ke.data.render.scene import render_scene


def test_a_series_is_the_same_on_any_number_of_threads():
    runs = [yolov5_ke.render(count=6, imgsz=96, workers=workers).folder for workers in (0, 2)]
    other = yolov5_ke.render(count=6, imgsz=96, seed=1).folder
    assert sorted(contents(runs[0]).values()) == sorted(contents(runs[1]).values()) != sorted(contents(other).values())


def test_every_defect_lies_on_a_string():
    defects = 0
    for number in range(30):
        _, labels = render_scene(0, number, (128, 96))
        strings = labels.xyxy[labels.class_id == 0]
        for box in labels.xyxy[labels.class_id == 1]:
            defects += 1
            assert np.any((strings[:, :2] <= box[:2]).all(1) & (strings[:, 2:] >= box[2:]).all(1))
    assert 10 < defects < 45
