import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

import yolov5_ke
from colours import save_shot, string_photo
from helpers import SHARED, contents, needs_program, needs_shared_data, save_text, table
from yolov5_ke.survey.flight import inspection
from yolov5_ke.utils.photos import read_photo


def review(path, **findings):
    return save_text(path, json.dumps({"format_version": 1, "findings": findings}))


def test_findings_are_listed_by_tower_with_the_worst_first(surveyed):
    rows = table(surveyed.folder / "findings.csv")
    assert [(row["tower"], row["severity"], row["missing_on_string"]) for row in rows[:2]] == [
        ("B", "critical", "2")
    ] * 2
    assert sorted((row["tower"], row["latitude"]) for row in rows[2:]) == [("", ""), ("A", "46.9999"), ("A", "47.0001")]
    assert len({row["crop"] for row in rows}) == 5
    assert all(read_photo(surveyed.folder / row["crop"])[60, 80, 0] > 200 for row in rows)


def test_what_was_not_inspected_is_not_called_sound(surveyed):
    towers = {row["tower"] or row["site"]: row["status"] for row in table(surveyed.folder / "tower_status.csv")}
    assert towers == {
        "A": "damage found",
        "B": "damage found",
        "C": "no damage found",
        "D": "fly again",
        "E": "not inspected",
        "site 1": "no damage found",
        "no position": "damage found",
    }
    statuses = [row["status"] for row in table(surveyed.folder / "photos.csv")]
    assert statuses == ["read"] * 5 + ["thermal", "read", "blurred", "dark", "no-string"]


def test_names_stay_text_and_serial_numbers_stay_out(surveyed):
    name = next(row["tower_name"] for row in surveyed.findings if row["tower"] == "A")
    assert f"'{name}" in {row["tower_name"] for row in table(surveyed.folder / "findings.csv")}
    kml = ElementTree.parse(surveyed.folder / "findings.kml")
    assert name in {value.text for value in kml.iterfind(".//{*}value")}
    assert not any("<img" in text.text for text in kml.iterfind(".//{*}description"))
    assert "<img" not in surveyed.report.read_text(encoding="utf-8")
    assert not any(b"SERIAL" in content for content in contents(surveyed.folder).values())


def test_geojson_has_longitude_first_and_keeps_findings_without_a_position(surveyed):
    features = json.loads((surveyed.folder / "findings.geojson").read_text())["features"]
    assert features[0]["geometry"] == {"type": "Point", "coordinates": [8, 47.003]}
    assert [feature["geometry"] for feature in features].count(None) == 1


@needs_program("ogrinfo")
@pytest.mark.parametrize("name", ["findings.geojson", "findings.kml"])
def test_gdal_opens_the_gis_files(surveyed, name):
    done = subprocess.run(["ogrinfo", "-al", surveyed.folder / name], capture_output=True, text=True, check=True)
    assert done.stdout.count("POINT") == 4 and "(8.0 47.003" in done.stdout.replace("(8 ", "(8.0 ") and not done.stderr


def test_a_rebuild_needs_no_photos_and_changes_nothing(surveyed, tmp_path):
    before = contents(surveyed.folder)
    shutil.rmtree(tmp_path / "flight")
    assert yolov5_ke.main(["report", str(surveyed.folder)]) == 0
    assert contents(surveyed.folder) == before
    elsewhere = yolov5_ke.report(surveyed.folder, name="copy", tower_distance=5)
    assert {row["tower"] for row in elsewhere.findings} == {"", "B"} and contents(surveyed.folder) == before


def test_a_killed_run_says_what_it_missed_and_resumes_to_the_same_result(surveyed, tmp_path, monkeypatch):
    judged, judge = [], inspection.judge

    def dies_at_the_fourth(*given):
        judged.append(None)
        if len(judged) == 4:
            raise MemoryError
        return judge(*given)

    monkeypatch.setattr(inspection, "judge", dies_at_the_fourth)
    with pytest.raises(MemoryError):
        yolov5_ke.detect(source="flight", towers="towers.csv", save_csv=True, workers=0, name="cut")
    folder = tmp_path / "runs/detect/cut"
    with next(folder.glob("records/part-*")).open("a") as record_writer:
        record_writer.write('[{"file":"card2/DJI_0001.JPG","sta')
    yolov5_ke.report(folder)
    assert [row["status"] for row in table(folder / "photos.csv")].count("not-run") == 7

    assert yolov5_ke.main(["detect", "--resume"]) == 0
    assert len(judged) == 1 + 9
    for name in ("findings.csv", "photos.csv", "predictions.csv", "findings.kml"):
        assert (folder / name).read_bytes() == (surveyed.folder / name).read_bytes()


def test_classes_filter_the_finds_without_losing_sight_of_the_strings(by_colour, tmp_path):
    result = yolov5_ke.detect(
        source=save_shot(tmp_path / "in/a.jpg", string_photo(100)), classes=["defect"], save_txt=True
    )
    assert (result.folder / "labels/a.txt").read_text().count("\n") == 1
    assert table(result.folder / "photos.csv")[0]["status"] == "read"


@needs_shared_data
@needs_program("exiftool")
def test_cplids_positions_and_sites_agree_with_exiftool_and_its_own_groups():
    from yolov5_ke.survey.records import Record, Status
    from yolov5_ke.survey.worklist.sites import assign_sites
    from yolov5_ke.utils.metadata import read_capture

    photos = sorted((SHARED / "cplid/Normal_Insulators/images").iterdir())
    captures = [read_capture(photo) for photo in photos]
    tags = "-GPSLatitude", "-GPSLongitude", "-GPSAltitude", "-GimbalYawDegree", "-DateTimeOriginal"
    theirs = json.loads(
        subprocess.run(["exiftool", "-j", "-n", *tags, *photos[::6]], capture_output=True, check=True).stdout
    )
    for ours, other in zip(captures[::6], theirs, strict=True):
        numbers = *(float(other[tag[1:]]) for tag in tags[:3]), float(other["GimbalYawDegree"]) % 360
        assert (*ours.position, ours.altitude, ours.heading) == pytest.approx(numbers, abs=1e-3, rel=0)
        assert ours.position == pytest.approx(numbers[:2], abs=1e-7)
        assert ours.time.replace("-", ":").replace("T", " ") == other["DateTimeOriginal"]
    sites, _ = assign_sites([Record("", Status.READ, capture=capture) for capture in captures], [], 100)
    assert len(sites) == 112


def test_a_new_run_in_an_old_folder_sets_its_review_aside(surveyed, tmp_path):
    key = surveyed.findings[0]["id"]
    yolov5_ke.report(surveyed.folder, review=review(tmp_path / "r.json", **{key: {"decision": "rejected"}}))
    again = yolov5_ke.detect(source="flight", exist_ok=True)
    assert len(again.findings) == 5 and len(table(again.folder / "photos.csv")) == 10
    (aside,) = again.folder.glob("review-*.json")
    assert len(yolov5_ke.report(again.folder, review=aside).findings) == 4
