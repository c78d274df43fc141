import shutil
from pathlib import Path

import pytest

import yolov5_ke
from colours import save_shot, string_photo
from helpers import contents, save_text, table
from yolov5_ke import InputError
from yolov5_ke.survey.flight.run_files import locked

ALL_OUTPUTS = {"save_txt": True, "save_crop": True, "save_csv": True}


@pytest.fixture
def may(by_colour, tmp_path):
    """A photo with damage, and one that is cut short."""
    save_shot(tmp_path / "card/DJI_0001.JPG", string_photo(100), (47, 8))
    cut = save_shot(tmp_path / "card/DJI_0002.JPG", string_photo(200), (47, 8))
    cut.write_bytes(cut.read_bytes()[:3000])
    return yolov5_ke.detect(source="card", **ALL_OUTPUTS)


def test_resuming_takes_a_fresh_copy_but_no_other_flight(may, tmp_path):
    save_shot(tmp_path / "card/DJI_0002.JPG", string_photo(200), (48, 8))
    with pytest.raises(InputError, match="not the file that this run began with"):
        yolov5_ke.detect(resume=True)
    save_shot(tmp_path / "card/DJI_0002.JPG", string_photo(200), (47, 8))
    assert len(yolov5_ke.detect(resume=True).findings) == 2
    save_shot(tmp_path / "card/DJI_0001.JPG", string_photo(), (47, 8))
    with pytest.raises(InputError, match=r"DJI_0001\.JPG is not the file"):
        yolov5_ke.detect(resume=True)


def test_resuming_without_the_files_loses_nothing(may, tmp_path):
    (tmp_path / "card/DJI_0002.JPG").unlink()
    before = table(may.folder / "photos.csv")
    assert yolov5_ke.detect(resume=True).findings == may.findings and table(may.folder / "photos.csv") == before
    shutil.rmtree(tmp_path / "card")
    with pytest.raises(InputError, match="connect the card"):
        yolov5_ke.detect(resume=True)


@pytest.mark.parametrize("name", ["DJI_0001.JPG", "dji_0001.jpg", "labels/DJI_0001.txt", "photos.csv"])
def test_a_file_that_no_run_wrote_is_never_replaced(may, tmp_path, name):
    save_text(tmp_path / "archive" / name, "the user's own")
    before = contents(tmp_path / "archive")
    with pytest.raises(InputError, match="no run wrote it"):
        yolov5_ke.detect(source="card", project=tmp_path, name="archive", exist_ok=True, **ALL_OUTPUTS)
    assert contents(tmp_path / "archive") == before


def test_an_original_put_over_a_runs_copy_is_kept(may, tmp_path):
    shutil.copy(tmp_path / "card/DJI_0001.JPG", may.folder)
    with pytest.raises(InputError, match="no run wrote it"):
        yolov5_ke.detect(source="card", exist_ok=True)


def test_a_rerun_leaves_nothing_of_the_earlier_flight_and_all_of_the_users(may, tmp_path):
    own = [save_text(may.folder / name, "mine") for name in ("labels/notes.txt", "other.jpg")]
    yolov5_ke.detect(source=save_shot(tmp_path / "june/b.jpg", string_photo()), exist_ok=True, noreport=True)
    left = {path.relative_to(may.folder).as_posix() for path in contents(may.folder) if path.parent.name != "records"}
    tables = {"findings.csv", "findings.geojson", "findings.kml", "photos.csv", "tower_status.csv"}
    tables |= {"findings.kmz", "tower_status.geojson"}
    assert left == {"b.jpg", "labels/notes.txt", "other.jpg", *tables} and all(path.exists() for path in own)


@pytest.mark.parametrize("source", [".", "**/*.JPG"])
def test_a_run_inside_the_source_is_known_by_its_records(may, tmp_path, source):
    may.folder.rename(tmp_path / "card/results")
    save_shot(tmp_path / "runs/DJI_0003.JPG", string_photo())
    save_shot(tmp_path / "card/results/DJI_0004.JPG", string_photo())
    files = [Path(row["file"]).name for row in table(yolov5_ke.detect(source=source).folder / "photos.csv")]
    assert files == [f"DJI_000{number}.JPG" for number in (1, 2, 4, 3)]


def test_two_runs_never_share_a_folder(may):
    before = contents(may.folder)
    with locked(may.folder):
        for start in (
            lambda: yolov5_ke.detect(source="card", exist_ok=True),
            lambda: yolov5_ke.detect(resume=True),
            lambda: yolov5_ke.report(may.folder),
        ):
            with pytest.raises(InputError, match="another run is writing"):
                start()
    assert contents(may.folder) == before


def test_a_failed_rebuild_leaves_the_earlier_report_whole(may, tmp_path, monkeypatch):
    def report_files():
        return {path: content for path, content in contents(may.folder).items() if path.parent.name != "records"}

    before = report_files()
    monkeypatch.setattr("yolov5_ke.survey.report.html.write_page", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        yolov5_ke.report(may.folder, towers=save_text(tmp_path / "t.csv", "id,lat,lon\n41,47,8"))
    assert report_files() == before


def test_a_table_that_is_open_in_excel_loses_no_report(may, tmp_path, monkeypatch):
    replace = Path.replace

    def refusing(path, target):
        if target == may.folder / "findings.csv":
            raise PermissionError
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", refusing)
        yolov5_ke.report(may.folder, towers=save_text(tmp_path / "t.csv", "id,lat,lon\n塔1,47,8"))
    assert (may.folder / "findings.new.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")
    assert table(may.folder / "findings.new.csv")[0]["tower"] == table(may.folder / "photos.csv")[0]["tower"] == "塔1"
    yolov5_ke.report(may.folder)
    assert not (may.folder / "findings.new.csv").exists()
