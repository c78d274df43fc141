import shutil
from dataclasses import replace

import numpy as np
import pytest

import yolov5_ke
from colours import SeesColours, save_shot, string_photo
from helpers import ROOT, table
from reviews import review_file, string_keys
from yolov5_ke import InputError
from yolov5_ke.survey.records import Record, RunPlan, Status, as_rows, read_records, record_writer
from yolov5_ke.utils.boxes import Detections

OLD_RUN = ROOT / "tests/fixtures/0.3.0/run"


def detect_with(monkeypatch, tmp_path, names, *gaps, **options):
    monkeypatch.setattr("yolov5_ke.commands.detect.open_runtime", lambda *_: SeesColours(names))
    return yolov5_ke.detect(source=save_shot(tmp_path / "in/a.jpg", string_photo(*gaps), (47, 8)), **options)


def test_a_run_of_0_3_0_rebuilds_with_its_ids_and_its_review(tmp_path):
    folder = yolov5_ke.report(shutil.copytree(OLD_RUN, tmp_path / "run")).folder
    for name in ("findings.csv", "predictions.csv"):
        old = table(OLD_RUN / name)
        # A mark had no crop then.
        new = [row | {"crop": ""} if row.get("id") == "m1" else row for row in table(folder / name)]
        assert len(old) >= 5 and [{key: row[key] for key in old[0]} for row in new] == old


def test_every_column_of_the_detections_is_recorded(surveyed):
    axis = [[[1, 2], [3, np.nan]], np.full((2, 2), np.nan)]
    given = Detections.of([[0, 0, 9, 9], [1, 1, 4, 4]], [0, 1], [0.5, 0.25], [0, 0], axis=axis, disc=[np.nan, 6])
    with record_writer(surveyed.folder, 0) as add:
        add([Record("\udce9.jpg", Status.READ, detections=as_rows(given))])
    (record,) = read_records(surveyed.folder, replace(RunPlan.load(surveyed.folder), files=["\udce9.jpg"]))[
        "\udce9.jpg"
    ]
    assert record.detections[1].data == {"disc": 6}
    np.testing.assert_equal(vars(record.as_detections()), vars(given))


def test_a_flight_is_known_by_its_files_content(by_colour, tmp_path):
    plans = []
    for name, gap in (("may", 100), ("copy", 100), ("june", 120)):
        folder = yolov5_ke.detect(source=save_shot(tmp_path / name / "DJI_0001.JPG", string_photo(gap))).folder
        plans.append(plan := RunPlan.load(folder))
        assert read_records(folder, plan)["DJI_0001.JPG"][0].digest == plan.digests["DJI_0001.JPG"]
    assert plans[0].flight == plans[1].flight != plans[2].flight


def test_findings_follow_roles_and_crews_read_the_cards_words(monkeypatch, tmp_path):
    (row,) = detect_with(monkeypatch, tmp_path, ["JYZ", "zibao"], 100).findings
    assert (row["class"], row["label"], row["severity"]) == ("zibao", "missing disc", "high")


@pytest.mark.parametrize(
    "names, classes, reason",
    [(["person", "car"], (), "these weights"), (["insulator", "defect"], ["insulator"], "--classes")],
)
def test_a_run_that_cannot_judge_clears_no_tower(monkeypatch, tmp_path, names, classes, reason):
    result = detect_with(monkeypatch, tmp_path, names, 100, classes=classes)
    (site,) = table(result.folder / "tower_status.csv")
    assert site["status"] == "not inspected" and reason in site["reason"]
    assert not result.findings and len(next(iter(result.finds.values())))


def test_filtered_damage_is_not_taught_as_background(monkeypatch, tmp_path):
    result = detect_with(monkeypatch, tmp_path, ["insulator", "broken", "defect"], 100, classes=["defect"])
    review = review_file(tmp_path / "r.json", result, ("string", *string_keys(result), "checked"))
    with pytest.raises(InputError, match="no photo"):
        yolov5_ke.report(result.folder, review=review, to_dataset=True)


def test_a_stopped_run_of_0_3_0_is_resumed(by_colour, tmp_path, monkeypatch):
    folder = shutil.copytree(OLD_RUN, tmp_path / "run")
    (part,) = folder.glob("records/part-*")
    part.write_text(part.read_text().splitlines(keepends=True)[0])
    with pytest.raises(InputError, match=r"connect the card|has changed"):
        yolov5_ke.detect(resume=folder)
    monkeypatch.setattr("yolov5_ke.commands.detect._digest", lambda _: RunPlan.load(folder).weights_digest)
    for name, gaps, latitude in (("a", (100, 300), 47), ("b", (200,), 47.003), ("c", (), 47.006)):
        save_shot(tmp_path / f"flight/{name}.jpg", string_photo(*gaps), (latitude, 8))
    yolov5_ke.detect(resume=folder)
    old = {row["id"] for row in table(OLD_RUN / "findings.csv") if row["file"] != "d.mp4"}
    assert {row["id"] for row in table(folder / "findings.csv")} == old
