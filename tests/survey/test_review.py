"""What a review does to the outputs."""

import shutil

import cv2
import numpy as np
import pytest

import yolov5_ke
from colours import save_shot, string_photo
from helpers import contents, table
from reviews import ids_at, old_review_file, review_file, string_keys
from yolov5_ke import InputError
from yolov5_ke.data.dataset import load_dataset
from yolov5_ke.utils.metadata import read_capture
from yolov5_ke.utils.photos import read_photo

ON_C = {"photo": "card2/DJI_0003.JPG", "box": [50, 160, 90, 200]}


def rows_after(run, *reviews):
    yolov5_ke.report(run.folder, review=reviews)
    return {row["id"]: row for row in table(run.folder / "findings.csv")}


def statuses(run):
    return {row["tower"]: row["status"] for row in table(run.folder / "tower_status.csv")}


def test_reviewers_who_disagree_leave_a_finding_open(surveyed, tmp_path):
    key, other = ids_at(surveyed, "A")
    said = ("decision", key, "confirmed"), ("severity", key, "critical"), ("comment", key, "climb")
    ann = review_file(tmp_path / "a.json", surveyed, *said, ("decision", other, "confirmed"), ("comment", other, "yes"))
    said = ("decision", key, "rejected"), ("comment", key, "shadow"), ("severity", key, "low")
    bo = review_file(tmp_path / "b.json", surveyed, *said, ("comment", other, "too"), author="Bo", at=2000)
    assert yolov5_ke.main(["report", str(surveyed.folder), "--review", str(ann), "--review", str(bo)]) == 0
    rows = rows_after(surveyed)
    assert [rows[key][name] for name in ("review", "severity", "comment", "reviewers")] == [
        "disputed",
        "critical",
        "Ann: climb\nBo: shadow",
        "Ann: confirmed; Bo: rejected",
    ]
    assert (rows[other]["review"], rows[other]["comment"]) == ("confirmed", "Ann: yes\nBo: too")
    assert all(key in (surveyed.folder / name).read_text("utf-8") for name in ("findings.geojson", "findings.kml"))
    settled = ("decision", key, "rejected", {"overrules": ["Ann"]})
    assert rows_after(surveyed, review_file(bo, surveyed, settled, author="Bo", at=3000))[key]["review"] == "rejected"


def test_only_the_member_that_is_parted_or_rejected_leaves_its_group(surveyed, tmp_path):
    a, b, c, d, e = (row["id"] for row in surveyed.findings)

    def groups(*edits, at):
        rows = rows_after(surveyed, review_file(tmp_path / "r.json", surveyed, *edits, at=at))
        return {key: row["joined"].split() for key, row in rows.items()}

    assert groups(("join", b, a), ("join", c, b), ("join", d, c), ("join", e, d), at=100) == {a: [b, c, d, e]}
    assert groups(("part", c, ""), at=200) == {a: [b, d, e], c: []}
    assert groups(("decision", a, "rejected"), at=300) == {a: [], b: [d, e], c: []}
    assert groups(("undo", "300", ""), ("join", d, c), at=400) == {c: [a, b, d, e]}


def test_a_tower_is_not_cleared_by_photos_that_a_review_takes_from_it(surveyed, tmp_path):
    host = ids_at(surveyed, "B")[0]
    edits = [("join", key, host) for key in ids_at(surveyed, "A")]
    edits += [("string", *string_keys(surveyed, "0003.JPG"), "rejected"), ("tower", "lost.jpg", "L1/E")]
    rows = rows_after(surveyed, review_file(tmp_path / "r.json", surveyed, *edits))
    assert sorted(row["tower"] for row in rows.values()) == ["B", "B", "E"]
    assert [statuses(surveyed)[tower] for tower in "ACE"] == ["not inspected", "fly again", "damage found"]


def test_a_review_of_version_1_opens_whole(surveyed, tmp_path):
    (first, second), (kept, false) = ids_at(surveyed, "A"), ids_at(surveyed, "B")
    entries = {
        first: {"decision": "confirmed", "severity": "low", "comment": "=1+1", "class_name": "Broken", "at": 5},
        second: {"same_as": first},
        false: {"decision": "rejected"},
        "m1": {"file": ON_C["photo"], "box": ON_C["box"], "class_name": "defect", "decision": "confirmed"},
    }
    rows = rows_after(surveyed, old_review_file(tmp_path / "a.json", **entries))
    assert [rows[first][key] for key in ("class", "severity", "comment", "joined")] == [
        "broken",
        "low",
        "'=1+1",
        second,
    ]
    assert (rows[false]["review"], rows[kept]["severity"], rows["m1"]["tower"]) == ("rejected", "high", "C")
    for name in ("findings.geojson", "findings.kml"):
        text = (surveyed.folder / name).read_text(encoding="utf-8")
        assert false not in text and "m1" in text and "=1+1" in text
    assert statuses(surveyed)["C"] == "damage found"
    later = old_review_file(tmp_path / "other/a.json", **{first: {"decision": "rejected", "at": 9000}})
    assert rows_after(surveyed, later)[first]["review"] == "disputed"


def test_one_flights_review_never_lands_on_another(by_colour, tmp_path):
    may, june = (
        yolov5_ke.detect(source=save_shot(tmp_path / name / "DJI_0001.JPG", string_photo(shift=shift)))
        for name, shift in (("may", 0), ("june", 9))
    )
    new = review_file(tmp_path / "new.json", may, ("mark", "m1", "defect", ON_C | {"photo": "DJI_0001.JPG"}))
    old = old_review_file(
        tmp_path / "old.json", m1={"file": "DJI_0001.JPG", "box": ON_C["box"], "class_name": "defect"}
    )
    before = contents(june.folder)
    for path in (new, old):
        with pytest.raises(InputError, match="review of another run"):
            yolov5_ke.report(june.folder, review=path)
    assert contents(june.folder) == before and list(rows_after(may, new)) == ["m1"]


def test_a_mark_gets_a_sharp_close_up_without_the_photos(by_colour, tmp_path):
    noise = np.random.default_rng(0).normal(0, 3, (1440, 2560, 3))
    photo = (cv2.resize(string_photo(100), (2560, 1440)) + noise).clip(0, 255).astype(np.uint8)
    photo[1000:1100, 2000:2100] = 170 * (np.arange(100) // 2 % 2)[:, None]
    source = save_shot(tmp_path / "in/a.jpg", photo, (47, 8))
    run = yolov5_ke.detect(source=source)
    assert sum(map(len, contents(run.folder).values())) < 1.5 * source.stat().st_size
    source.unlink()
    edits = ("new_class", "nest", ""), ("mark", "../m1", "Nest", {"photo": "a.jpg", "box": [2020, 1020, 2080, 1080]})
    row = rows_after(run, review_file(tmp_path / "r.json", run, *edits))["../m1"]
    close_up = read_photo(run.folder / row["crop"])
    assert row["class"] == "nest" and close_up.shape == (135, 180, 3) and close_up[40:90, 60:120].std() > 70


def test_only_photos_whose_strings_were_checked_become_a_training_set(surveyed, tmp_path):
    with pytest.raises(InputError, match="check its strings"):
        decided = [("decision", row["id"], "confirmed") for row in surveyed.findings if row["tower"] != "B"]
        yolov5_ke.report(surveyed.folder, review=review_file(tmp_path / "r.json", surveyed, *decided), to_dataset=True)
    first, second = ids_at(surveyed, "A")
    edits = [
        ("string", key, "checked")
        for file in ("0001.JPG", "0002.JPG", "0003.JPG")
        for key in string_keys(surveyed, file)
    ]
    edits += [
        ("string", *string_keys(surveyed, "far.jpg"), "rejected"),
        ("join", second, first),
        ("class", first, "broken"),
    ]
    edits += [("new_class", "nest", ""), ("mark", "m1", "nest", ON_C), ("decision", "m1", "confirmed")]
    path = review_file(tmp_path / "r.json", surveyed, *edits, at=2000)
    assert yolov5_ke.main(["report", str(surveyed.folder), "--review", str(path), "--to-dataset"]) == 0
    dataset = load_dataset([str(surveyed.folder / "dataset")])
    labels = {each.path.as_posix().split("images/")[1]: each.labels.class_id.tolist() for each in dataset.part("all")}
    assert labels == {
        "card1/DJI_0001.jpg": [0, 2],
        "card2/DJI_0001.jpg": [0, 2],
        "card2/DJI_0003.jpg": [0, 3],
        "far.jpg": [],
    }
    assert dataset.names[3] == "nest" and not any(read_capture(each.path).position for each in dataset.part("all"))
    assert not any(b"SERIAL" in content for content in contents(surveyed.folder).values())

    with pytest.raises(InputError, match="not empty"):
        yolov5_ke.report(surveyed.folder, to_dataset=tmp_path / "flight")
    june = shutil.copytree(tmp_path / "flight", tmp_path / "june")
    save_shot(june / "card1/DJI_0001.JPG", string_photo(), (47.0001, 8.0001))
    with pytest.raises(InputError, match="not the file that was inspected"):
        yolov5_ke.report(surveyed.folder, to_dataset=tmp_path / "set", source=june)
    assert not (tmp_path / "set").exists()


def test_a_training_set_holds_out_whole_towers(by_colour, tmp_path):
    for number in range(10):
        save_shot(tmp_path / f"in/{number}.jpg", string_photo(shift=number), (47 + number % 5 / 100, 8))
    run = yolov5_ke.detect(source=tmp_path / "in", nosave=True)
    path = review_file(tmp_path / "r.json", run, *(("string", key, "checked") for key in string_keys(run)))
    dataset = load_dataset([str(yolov5_ke.report(run.folder, review=path, to_dataset=True).dataset)])
    assert [each.path.stem for each in dataset.part("val")] == ["4", "9"] and len(dataset.part("train")) == 8
