import os
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

import yolov5_ke
from colours import save_shot, string_photo
from helpers import SHARED, needs_shared_data, save_text, table
from yolov5_ke.inspection.columns import LEGIBILITY
from yolov5_ke.survey.flight import inspection
from yolov5_ke.survey.flight.quality import judge
from yolov5_ke.survey.records import Record, Status
from yolov5_ke.survey.worklist.sites import assign_sites
from yolov5_ke.survey.worklist.towers import Tower
from yolov5_ke.utils.boxes import Detections
from yolov5_ke.utils.metadata import Capture
from yolov5_ke.utils.photos import read_photo

A, B, C = (47, 8), (47.003, 8), (47.006, 8)


@pytest.fixture
def flight(by_colour, tmp_path):
    """One sound photo of each of three towers, with numbers to spare between them."""
    save_text(tmp_path / "towers.csv", "id,lat,lon\nA,47,8\nB,47.003,8\nC,47.006,8")
    for number, position in ((1, A), (3, B), (5, C)):
        save_shot(tmp_path / f"in/DJI_000{number}.JPG", string_photo(), position)
    return tmp_path / "in"


def column(name, key="status"):
    return [row[key] for row in table(yolov5_ke.report("runs/detect/exp").folder / name)]


def run():
    return yolov5_ke.detect(source="in", towers="towers.csv", workers=0, nosave=True)


def test_a_cut_photo_counts_against_its_own_tower(flight):
    cut = save_shot(flight / "DJI_0002.JPG", string_photo(), A)
    cut.write_bytes(cut.read_bytes()[:3000])
    run()
    assert column("tower_status.csv") == ["fly again", "no damage found", "no damage found"]
    assert column("tower_status.csv", "reason")[0] == "1 file damaged or cut short"


@pytest.mark.parametrize("name, status", [("DJI_0002.JPG", "fly again"), ("DJI_0002.DNG", "not inspected")])
def test_a_file_with_no_metadata_counts_against_its_neighbours(flight, name, status):
    (flight / name).write_bytes(b"")
    (flight / "DJI_0005.DNG").write_bytes(b"a raw twin")
    assert list(run().unreadable) == [flight / name]
    assert column("tower_status.csv") == [status, status, "no damage found"]
    assert len(column("photos.csv")) == 5


def test_damage_with_no_position_keeps_its_neighbours_in_time_from_being_cleared():
    shots = [(A, "10:00:00"), (B, "10:09:00"), ((), "10:09:05"), (C, "10:20:00")]
    record = Record("a.jpg", Status.READ, size=(9, 9))
    records = [replace(record, capture=Capture(*position, time=f"2024-05-06T{time}")) for position, time in shots]
    sites, _ = assign_sites(records, [Tower("", "", "", *position) for position in (A, B, C)], 100, {2})
    assert [(site.records, site.doubts) for site in sites] == [([0], []), ([1], [2]), ([3], []), ([2], [])]


def test_a_stopped_run_clears_only_the_towers_that_it_finished(flight, monkeypatch):
    save_shot(flight / "DJI_0004.JPG", string_photo(100), B)
    statuses = iter([Status.READ] * 2)
    monkeypatch.setattr(inspection, "judge", lambda *_: next(statuses, None) or 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run()
    assert column("tower_status.csv") == ["no damage found", "not inspected", "not inspected"]


def test_a_subfolder_that_cannot_be_opened_has_a_row(flight, monkeypatch):
    (flight / "card2").mkdir()
    scandir = os.scandir

    def guarded(path):
        if str(path).endswith("card2"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", guarded)
    assert list(run().unreadable) == [flight / "card2"]
    assert column("photos.csv") == ["read"] * 3 + ["unreadable"]


def test_thermal_frames_by_name_or_metadata_clear_nothing(by_colour, tmp_path):
    thermal = ["DJI_0001_THRM.JPG", "DJI_20240101120000_0001_T.JPG", "IRX_0001.JPG", "img_ir_00001.jpg"]
    for name in thermal:
        save_shot(tmp_path / "in" / name, string_photo(), A)
    for name in ("T42.jpg", "T42_T.jpg", "pair_1.jpg"):
        save_shot(tmp_path / "in" / name, string_photo(), B)
    exif = Image.Exif()
    exif[271] = "Teledyne FLIR"
    Image.fromarray(string_photo()).save(tmp_path / "in/z.jpg", exif=exif)
    yolov5_ke.detect(source="in")
    statuses = dict(zip(column("photos.csv", "file"), column("photos.csv"), strict=True))
    assert [file for file in statuses if statuses[file] != "read"] == [*thermal, "z.jpg"]
    assert column("tower_status.csv") == ["fly again", "no damage found"]


def test_formats_that_are_read_but_not_written(by_colour, tmp_path):
    Image.fromarray(string_photo(100)).save(tmp_path / "a.avif", quality=95, speed=10)
    result = yolov5_ke.detect(source="a.avif")
    assert len(result.findings) == 1 and read_photo(result.folder / "a.avif.jpg").shape == (360, 640, 3)


@pytest.mark.parametrize("legibility, status", [([0.2, 0.6], "read"), ([0.59, np.nan], "blurred")])
def test_the_reader_says_whether_a_string_was_read(legibility, status):
    strings = Detections.of([[40, 150, 440, 210]] * 2, [0, 0], **{LEGIBILITY: legibility})
    assert judge(string_photo(), string_photo(), strings) == status


@needs_shared_data
@pytest.mark.parametrize("degrees", [0, 30, 45, 90, 120])
def test_a_real_string_smeared_in_any_direction_is_not_read(degrees):
    image = read_photo(SHARED / "tower/images/val/DJI_0048.jpg")
    x, y = (np.loadtxt(SHARED / "tower/labels/val/DJI_0048.txt", ndmin=2)[0, 1:3] * (4000, 2250)).astype(int)
    crop = np.ascontiguousarray(image[max(y - 250, 0) : y + 250, max(x - 250, 0) : x + 250])
    dx, dy = np.round(15 * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])).astype(int).tolist()
    kernel = cv2.line(np.zeros((31, 31), np.float32), (15 - dx, 15 - dy), (15 + dx, 15 + dy), 1)
    smeared, strings = cv2.filter2D(crop, -1, kernel / kernel.sum()), Detections.of([[60, 60, 440, 440]], [0])
    assert (judge(crop, crop, strings), judge(smeared, smeared, strings)) == ("read", "blurred")
