"""From flight to flight: `--since`, merged runs, and decisions that carry over to new weights."""

import shutil
from dataclasses import replace

import pytest
from msgspec.structs import replace as changed

import yolov5_ke
from colours import save_shot, string_photo
from flights import photos_of, pylon, run_of, with_detections
from helpers import contents, needs_program, table
from reviews import ids_at, old_review_file, review_file, saved, string_keys
from yolov5_ke import InputError
from yolov5_ke.inspection.columns import LEGIBILITY, UNIT

BEFORE = [
    pylon("A", missing=[(0, 4), (3, 9)]),
    pylon("B", north=300, missing=[(1, 2)]),
    pylon("C", north=600, missing=[(1, 5)]),
]


@pytest.fixture
def may(tmp_path):
    return run_of(tmp_path / "may", photos_of(BEFORE), BEFORE)


@pytest.fixture
def june(tmp_path):
    """A has one defect mended and one new, B's mended string is illegible, and C is not flown."""
    towers = [pylon("A", missing=[(3, 9), (5, 9)]), pylon("B", north=300)]
    records = photos_of(towers, 2027)
    records[6:] = with_detections(records[6:], lambda each: changed(each, data=each.data | {LEGIBILITY: 0.4}))
    return run_of(
        tmp_path / "june",
        [replace(each, capture=replace(each.capture, height=each.capture.height - 7)) for each in records],
        BEFORE,
    )


def changes(folder):
    return sorted((row["tower"], row["disc"], row["change"]) for row in table(folder / "changes.csv"))


def test_each_kind_of_change_with_its_pictures(may, june):
    untouched = contents(may)
    assert yolov5_ke.main(["report", str(june), "--since", str(may)]) == 0
    expected = [
        ("A", "4", "repaired"),
        ("A", "9", "new"),
        ("A", "9", "still open"),
        ("B", "2", "not seen again"),
        ("C", "5", "not seen again"),
    ]
    assert changes(june) == expected and contents(may) == untouched
    at_a = [row for row in table(june / "changes.csv") if row["tower"] == "A"]
    assert all((june / row[key]).is_file() for row in at_a for key in ("crop", "earlier_crop"))
    assert changes(yolov5_ke.report(june).folder) == expected
    shutil.rmtree(may)
    assert not (yolov5_ke.report(june).folder / "changes.csv").exists()


def test_runs_in_the_wrong_order_are_refused_and_nothing_is_kept(may, june):
    with pytest.raises(InputError, match="after this one"):
        yolov5_ke.report(may, since=june)
    with pytest.raises(InputError, match="this run itself"):
        yolov5_ke.report(may, since=may)
    assert not (yolov5_ke.report(may).folder / "changes.csv").exists()


def redrawn(tmp_path):
    """May's photos under weights that draw every box a little aside, and miss disc 4."""

    def change(each):
        return None if each.data.get(UNIT) == 4 else changed(each, box=tuple(value + 3 for value in each.box))

    return run_of(tmp_path / "again", with_detections(photos_of(BEFORE), change), BEFORE)


def test_weights_that_miss_damage_on_the_same_photos_repair_nothing(may, tmp_path):
    kinds = [kind for *_, kind in changes(yolov5_ke.report(redrawn(tmp_path), since=may).folder)]
    assert kinds == ["not seen again"] + ["still open"] * 3


@pytest.mark.parametrize("given", ["file", "run", "version 1"])
def test_decisions_carry_over_to_new_weights(may, tmp_path, given):
    rows = {row["disc"]: row for row in yolov5_ke.report(may).findings}
    decided = dict.fromkeys((rows[2]["id"], *rows[2]["joined"].split()), "rejected")
    decided |= {rows[disc]["id"]: "confirmed" for disc in (4, 9)}
    old = old_review_file(tmp_path / "old.json", **{key: {"decision": value} for key, value in decided.items()})
    yolov5_ke.report(may, review=old)
    reviews = {"file": may / "records/review.json", "run": may, "version 1": [old, may]}[given]
    again = redrawn(tmp_path)
    result = yolov5_ke.report(again, review=reviews).findings
    assert sorted((row["tower"], row["review"]) for row in result) == [
        ("A", "confirmed"),
        ("A", "confirmed"),
        ("C", "unreviewed"),
    ]
    assert yolov5_ke.report(again, review=reviews).findings == result


def test_another_flights_run_gives_no_decisions(may, june):
    with pytest.raises(InputError, match="other photos"):
        yolov5_ke.report(june, review=may)


@needs_program("chromium")
def test_the_page_shows_changes_and_decides_all_views_of_a_card(may, june, visit, tmp_path):
    page = visit(yolov5_ke.report(june, since=may).report)
    page.click("[data-view=changes]")
    page.select_option("[name=change]", "repaired")
    assert page.locator(".change img").count() == 2 and "disc 4 of 13" in page.inner_text(".change")
    page.click("[data-view=strings]")
    page.select_option("[name=check]", "best")
    assert page.locator("section").first.locator(".string-tile").count() == 6
    page.click(".sign-off")
    assert page.evaluate("sites.map((site) => statusAt(work, site))") == [
        "damage found",
        "no damage found",
        "not inspected",
    ]

    page = visit(yolov5_ke.report(may).report)
    assert page.locator(".finding").count() == page.locator(".diagram circle").count() == 4
    page.locator(".finding .views .link").first.click()
    assert page.locator(".finding").count() == 5
    page.locator(".finding:has(.views figure) .reject").first.click()
    assert (
        len(yolov5_ke.report(redrawn(tmp_path), review=saved(page, tmp_path)).findings)
        <= page.evaluate("work.open.length")
        == 4
    )


def test_days_merge_with_their_reviews_although_cards_reuse_names(surveyed, tmp_path):
    key, string = ids_at(surveyed, "A")[0], string_keys(surveyed, "DJI_0003.JPG")[0]
    yolov5_ke.report(
        surveyed.folder,
        review=review_file(
            tmp_path / "r.json", surveyed, ("decision", key, "rejected"), ("string", string, "rejected")
        ),
    )
    shutil.move(tmp_path / "flight/far.jpg", tmp_path)
    shutil.rmtree(tmp_path / "flight")
    save_shot(tmp_path / "flight/card2/DJI_0001.JPG", string_photo(120), (47.012, 8))
    shutil.move(tmp_path / "far.jpg", tmp_path / "flight")
    second = yolov5_ke.detect(source="flight")
    merged = yolov5_ke.report(surveyed.folder, merge=second.folder, name="week")
    assert sorted(row["tower"] for row in merged.findings) == ["", "A", "B", "B", "E"]
    assert len(table(merged.folder / "photos.csv")) == 11 and all(
        (merged.folder / row["crop"]).is_file() for row in merged.findings
    )
    assert table(merged.folder / "tower_status.csv")[2]["status"] == "fly again"
    with pytest.raises(InputError, match="different classes"):
        yolov5_ke.report(second.folder, merge=yolov5_ke.detect(source="flight", classes=["broken"]).folder)
