"""Users' photos and folders, through whole verbs."""

import shutil

import numpy as np
import pytest
import torch
from PIL import ExifTags, Image

import yolov5_ke
from colours import SeesColours, string_photo
from helpers import STORED, contents, save_text, table
from yolov5_ke import InputError
from yolov5_ke.commands.train import make_trainer
from yolov5_ke.commands.train_options import TrainOptions
from yolov5_ke.data.formats.yolo import format_rows
from yolov5_ke.utils.boxes import Detections


def turned_set(folder, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    labels = format_rows(Detections.of([(40, 150, 440, 210), (100, 160, 140, 200)], [0, 1]), (640, 360))
    Image.fromarray(STORED[orientation](string_photo(100))).save(
        save_text(folder / "a.txt", labels).with_suffix(".png"), exif=exif
    )
    return save_text(folder / "data.yaml", "train: a.png\nval: a.png\nnames: [insulator, defect]")


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_turned_photo_trains_scores_and_detects_as_the_upright_one(
    orientation, quick, by_colour, tmp_path, monkeypatch
):
    monkeypatch.setattr("yolov5_ke.commands.val.open_runtime", lambda *_, **__: SeesColours())
    sets = [turned_set(tmp_path / str(number), number) for number in (1, orientation)]
    for changes in ([], ["crop=64"]):
        options = quick | {"cfg": "yolov3-tiny", "set": changes, "noautoanchor": True}
        upright, turned = (next(make_trainer(TrainOptions(**options | {"data": s})).loader.stream()) for s in sets)
        assert torch.equal(upright.images, turned.images) and torch.equal(upright.targets, turned.targets)
    assert yolov5_ke.val(data=sets[1], noplots=True).metrics.map50 == 1
    (upright,), (turned,) = (yolov5_ke.detect(source=each.parent, noreport=True).finds.values() for each in sets)
    assert len(upright) == 2 and np.array_equal(upright.xyxy, turned.xyxy)


@pytest.fixture
def own_set(scenes, tmp_path):
    folder = shutil.copytree(scenes.parent, tmp_path / "线路 [Север] (2)")
    save_text(
        folder / scenes.name, "path: C:\\Users\\li\\set\ntrain: images\\train\nval: images\\val\nnames: [绝缘子, скол]"
    )
    for name in ("Thumbs.db", "._000001.jpg", ".DS_Store"):
        save_text(folder / "images/train" / name, "no photo")
    return folder


def test_a_read_only_set_with_foreign_names_goes_through_the_chain_unchanged(own_set, quick):
    for path in (own_set, *own_set.rglob("*")):
        path.chmod(0o555 if path.is_dir() else 0o444)
    before, common = contents(own_set), {"data": own_set, "project": "опыт [1]"}
    yolov5_ke.anchors(**common)
    trained = yolov5_ke.train(**quick | common, epochs=1)
    pruned = yolov5_ke.prune(weights=trained.weights, epochs=0, noplots=True, **common)
    assert set(yolov5_ke.val(weights=pruned.weights, task="all", **common).metrics.classes) == {"绝缘子", "скол"}
    found = yolov5_ke.detect(weights=pruned.weights, source=own_set, conf_thres=0, max_det=3, save_crop=True)
    assert len(table(found.folder / "photos.csv")) == 10 and not found.unreadable
    assert {path.name for path in (found.folder / "crops").iterdir()} <= {"绝缘子", "скол"}
    assert contents(own_set) == before


def test_a_cut_off_photo_stops_training_and_scoring_with_its_name(own_set, quick):
    weights = yolov5_ke.train(**quick | {"data": own_set}, epochs=1).weights
    cut = next((own_set / "images/val").iterdir())
    cut.write_bytes(cut.read_bytes()[:-400] + b"\xff\xd9")
    with pytest.raises(InputError, match=f"{cut.name} can't be read"):
        yolov5_ke.train(**quick | {"data": own_set}, epochs=1)
    with pytest.raises(InputError, match=f"{cut.name} can't be read"):
        yolov5_ke.val(weights=weights, data=own_set, runtime="pytorch")
