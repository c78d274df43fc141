import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import yolov5_ke
from colours import SeesColours
from helpers import SHARED, needs_shared_data, save_text
from yolov5_ke.data.formats.yolo import format_rows
from yolov5_ke.engine.position_score import score_positions
from yolov5_ke.utils.boxes import Detections, to_corners


def test_a_case_worked_by_hand():
    labels = Detections.of([(0, 0, 10, 10), (50, 0, 60, 10)], [1, 1])
    # Right, a repeat, far too large, right but faint.
    found = Detections.of(
        [(2, 2, 5, 5), (0, 0, 10, 10), (20, 0, 90, 10), (48, 0, 70, 9)], [1] * 4, [0.9, 0.8, 0.7, 0.1]
    )
    score = score_positions([found], [labels], 1, 0.25)
    assert (score.ap, score.recall, score.false_positives_per_photo) == ((1 + 2 / 4) / 2, 0.5, 2)


@needs_shared_data
def test_it_agrees_with_the_reference_scorer(tmp_path):
    rng, sets = np.random.default_rng(0), {}
    for kind in ("truth", "found"):
        boxes = to_corners(rng.uniform((30, 30, 5, 5), (70, 70, 40, 40), (20, 3, 4)))
        sets[kind] = [Detections.of(each, [1] * 3, rng.random(3)) for each in boxes]
        for number, each in enumerate(sets[kind]):
            save_text(tmp_path / kind / f"{number}.txt", format_rows(each, (100, 100), kind == "found"))
    command = [sys.executable, SHARED.parent / "tools" / "field_score.py", "truth", "found"]
    theirs = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    ours = score_positions(sets["found"], sets["truth"], 1, 0.25)
    assert (100 * ours.ap, 100 * ours.recall) == pytest.approx((theirs["ap"], theirs["recall"]), abs=0.06)


def test_val_prints_it_and_holds_no_photo_out_of_all(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("yolov5_ke.commands.val.open_runtime", lambda *_, **__: SeesColours())
    image = np.zeros((128, 128, 3), np.uint8)
    image[40:80, 8:120, 1] = image[48:72, 48:80, 0] = 255
    save_text(tmp_path / "set/classes.txt", "defect")
    for name in "abc":
        Image.fromarray(image).save(save_text(tmp_path / f"set/{name}.txt", "0 .5 .47 .1 .1").with_suffix(".png"))
    metrics, printed = yolov5_ke.val(data="set", task="all", noplots=True).metrics, capsys.readouterr().out
    assert (metrics.photos, metrics.map50) == (3, 0)
    assert "right place: defect 1.000" in printed and "held out" not in printed
