import shutil

import numpy as np
import pytest

import yolov5_ke
from helpers import SHARED, contents, needs_shared_data, save_photo, save_text, table
from yolov5_ke import InputError
from yolov5_ke.data.formats.yolo import read_rows
from yolov5_ke.survey.flight.listing import list_files
from yolov5_ke.survey.flight.sources import as_sources
from yolov5_ke.utils.boxes import to_corners
from yolov5_ke.utils.photos import photo_size


@pytest.fixture
def flight(learned, tmp_path):
    scene = sorted((learned[1].parent / "images/val").iterdir())[0]
    for name in ("a/DJI_0001.JPG", "b [2]/DJI_0001.JPG", "=塔.jpg"):
        (tmp_path / "flight" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(scene, tmp_path / "flight" / name)
    return tmp_path / "flight"


def test_a_folder_gives_pictures_labels_crops_and_csv_under_its_own_subfolders(learned, flight):
    before, saves = contents(flight), dict.fromkeys(("save_txt", "save_conf", "save_crop", "save_csv"), True)
    result = yolov5_ke.detect(weights=learned[0].weights, source=flight, conf_thres=0.02, **saves)
    found = yolov5_ke.load(learned[0].weights, conf_thres=0.02)(flight / "a/DJI_0001.JPG")
    assert len(found)
    for sub in ("a", "b [2]"):
        assert photo_size(result.folder / sub / "DJI_0001.JPG") == (96, 72)
        rows = np.array(read_rows(result.folder / "labels" / sub / "DJI_0001.txt", 2))
        np.testing.assert_allclose(rows[:, 1:] * (96, 72, 96, 72), found.xyxy, atol=0.01)
    finds = table(result.folder / "predictions.csv")
    assert len(finds) == len(list(result.folder.glob("crops/**/*.jpg"))) == 3 * len(found)
    assert {row["file"] for row in finds} == {"'=塔.jpg", "a/DJI_0001.JPG", "b [2]/DJI_0001.JPG"}
    assert contents(flight) == before


def test_an_unreadable_photo_is_listed_and_fails_the_command(learned, flight, tmp_path):
    (flight / "cut.jpg").write_bytes((flight / "=塔.jpg").read_bytes()[:900])
    assert yolov5_ke.main(["detect", "--weights", str(learned[0].weights), "--source", "flight", "--save-txt"]) == 1
    statuses = {row["file"]: row["status"] for row in table(tmp_path / "runs/detect/exp/photos.csv")}
    assert statuses.pop("cut.jpg") == "unreadable" and len(statuses) == 3 and "unreadable" not in statuses.values()
    assert not (tmp_path / "runs/detect/exp/labels/cut.txt").exists()


@needs_shared_data
def test_a_yolov5_checkpoint_detects_what_yolov5_does():
    detector = yolov5_ke.load(SHARED / "peers/yolov5n.pt", imgsz=320, conf_thres=0.05, classes=["train"])
    found = detector(SHARED / "peers/yolov5n-input.png")
    rows = np.loadtxt(SHARED / "peers/yolov5n-expected.csv", delimiter=",", skiprows=1)
    surest = rows[np.argmax(rows[:, 4] * rows[:, 6] * (rows[:, 5] == 6))]
    assert found.confidence[0] == pytest.approx(surest[4] * surest[6], abs=1e-4)
    np.testing.assert_allclose(found.xyxy[0], to_corners(surest).clip(0, (320, 192) * 2), atol=0.01)


def test_results_never_go_over_the_photos(learned, flight):
    before = contents(flight)
    with pytest.raises(InputError, match="written over"):
        yolov5_ke.detect(weights=learned[0].weights, source=flight, project=flight.parent, name="flight", exist_ok=True)
    assert contents(flight) == before


@pytest.mark.parametrize(
    "sources, names",
    [
        (["in/b [2]"], ["x.jpg"]),
        (["in/b [2]/*.jpg"], ["x.jpg"]),
        (["in/**/x.jpg"], ["a/x.jpg", "b [2]/x.jpg"]),
        (["in/a/x.jpg", "in/b [2]/x.jpg", "in/a/x.jpg"], ["a/x.jpg", "b [2]/x.jpg"]),
        (["list.txt"], ["x.png"]),
        (["."], ["in/a/x.jpg", "in/a/x.png", "in/b [2]/x.jpg", "runs/x.jpg"]),
    ],
)
def test_sources(tmp_path, sources, names):
    for name in ("in/a/x.jpg", "in/a/x.png", "in/a/._x.jpg", "in/b [2]/x.jpg", "runs/x.jpg"):
        save_photo(tmp_path / name)
    save_text(tmp_path / "list.txt", "in\\a\\x.png\r\n")
    photos = as_sources(*list_files(sources))
    assert [photo.name.as_posix() for photo in photos] == names
    assert len({(photo.name.parent, photo.stem) for photo in photos}) == len(names)
