"""The report's page, in a real browser."""

import shutil

import cv2
import numpy as np
import pytest

import yolov5_ke
from colours import SeesColours, save_shot, string_photo
from helpers import needs_program, save_text, table
from reviews import ids_at, open_review, review_file, saved
from yolov5_ke.inspection.columns import AXIS, AXIS_POINTS, DISCS, LEGIBILITY, UNIT
from yolov5_ke.inspection.inspector import Inspector
from yolov5_ke.survey.records import RunPlan
from yolov5_ke.utils.boxes import Detections
from yolov5_ke.utils.photos import read_photo

pytestmark = needs_program("chromium")
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def page(visit, surveyed, tmp_path):
    """Opened from a copy of the folder, as someone who was sent it would."""
    shutil.rmtree(tmp_path / "flight")
    return visit(shutil.copytree(surveyed.folder, tmp_path / "sent [1]") / "report.html")


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def edits_on(page):
    return page.evaluate("work.review.live.map((edit) => [edit.kind, edit.target, edit.value])")


def ids_on(page):
    return page.locator(".finding").evaluate_all("cards => cards.map(card => card.dataset.id)")


def middle_of(element):
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def touch(page, *paths):
    """Moves a finger along each path, from (x, y) to (x, y)."""
    session = page.context.new_cdp_session(page)
    for step in np.linspace(0, 1, 5):
        points = [
            dict(zip("xy", np.add(start, step * np.subtract(end, start)).tolist(), strict=True)) for start, end in paths
        ]
        session.send("Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_review_reload_save_and_merge(page, surveyed, tmp_path):
    assert sorted(ids_on(page)) == sorted(row["id"] for row in surveyed.findings) and page.inner_text("h2")[0] == "B"
    page.fill("[name=text]", "dji")
    press(page, ["Enter"])
    ids = ids_on(page)
    press(page, "cxt1m")
    page.keyboard.type("climb <b>now</b>, cx")
    press(page, ["Enter", "g", "j", "g"])
    page.fill("#author", "Ann Lee")
    page.fill(f"[data-id={ids[0]}] textarea", "still typing")
    page.reload()
    assert page.input_value(f"[data-id={ids[2]}] textarea") == "climb <b>now</b>, cx"
    assert "7 changes" in page.inner_text("#saved")
    path = saved(page, tmp_path)
    assert path.name.endswith(f"-{RunPlan.load(surveyed.folder).flight}-Ann-Lee.json") and not page.inner_text("#saved")

    yolov5_ke.report(surveyed.folder, review=path)
    rows = {row["id"]: row for row in table(surveyed.folder / "findings.csv")}
    assert [rows[key]["reviewers"] for key in ids[:3]] == ["Ann Lee: confirmed", "Ann Lee: rejected", ""]
    assert [rows[ids[2]][key] for key in ("class", "severity", "joined")] == ["broken", "low", ids[3]]
    assert rows[ids[0]]["comment"] == "still typing"
    page.evaluate("localStorage.clear()")
    page.goto(surveyed.report.absolute().as_uri())
    assert page.locator(".finding.confirmed").count() == page.locator(".finding.rejected").count() == 1


def test_severity_follows_at_once_and_a_dispute_takes_a_second_decision(page, surveyed, tmp_path):
    first, second = (page.locator(f"[data-id={key}]") for key in ids_at(surveyed, "B"))
    second.locator(".reject").click()
    assert first.locator(".badge").text_content() == "high"
    page.click("#undo")
    assert first.locator(".badge").text_content() == "critical"
    key = first.get_attribute("data-id")
    open_review(
        page, review_file(tmp_path / "r.json", surveyed, ("decision", key, "confirmed"), ("comment", key, "go"))
    )
    first.locator(".reject").dblclick()
    assert "Ann: confirmed" in first.inner_text() and "Ann: go" in first.inner_text()
    assert first.locator(".state").text_content() == "disputed"
    first.locator(".reject").click()
    assert first.locator(".state").text_content() == "rejected"


def test_keys_do_only_what_was_meant(page, surveyed, tmp_path):
    ids = ids_on(page)
    page.focus("[name=decision]")
    page.keyboard.type("unreviewed cx1t")
    press(page, ["Escape", "Escape"])
    assert not edits_on(page)
    page.select_option("[name=decision]", "")
    for _ in range(4):
        page.keyboard.down("x")
    page.keyboard.up("x")
    page.dblclick(f"[data-id={ids[1]}] .confirm")
    assert edits_on(page) == [["decision", ids[0], "rejected"], ["decision", ids[1], "confirmed"]]

    open_review(page, review_file(tmp_path / "r.json", surveyed))
    for _ in range(2):
        page.context.new_cdp_session(page).send(
            "Input.dispatchKeyEvent", {"type": "keyDown", "key": "\u044f", "code": "KeyZ"}
        )
    assert [kind for kind, *_ in edits_on(page)] == ["undo", "undo"]

    page.set_viewport_size({"width": 1280, "height": 400})
    page.locator(".finding").nth(3).evaluate("card => card.scrollIntoView({ block: 'center' })")
    page.reload()
    page.wait_for_function("() => scrollY > 0")
    in_view = page.locator(".finding").nth(3).get_attribute("data-id")
    press(page, "x")
    assert edits_on(page)[2:] == [["decision", in_view, "rejected"]]


def test_the_views_agree_with_the_tables_and_keep_their_place(page, surveyed):
    assert page.locator("h2", has_text="<img src=x onerror=alert(1)>&塔").count() == 1
    assert "1 finding has no position" in page.inner_text("#unplaced") and page.inner_text("h1") != "flight"
    rows = [row for row in table(surveyed.folder / "tower_status.csv") if row["latitude"]]
    for status in ("damage found", "fly again", "not inspected"):
        assert int(page.inner_text(f"[data-total='{status}'] b")) == [row["status"] for row in rows].count(status)
    page.select_option("[name=severity]", "low")
    assert "Nothing matches" in page.inner_text("#list")
    page.click("[data-view=towers]")
    assert page.locator("td:nth-child(3)").all_inner_texts() == [row["reason"] for row in rows]
    page.fill("[name=text]", "B ·")
    page.click("td button")
    page.reload()
    assert sorted(ids_on(page)) == ids_at(surveyed, "B")
    page.go_back()
    assert page.input_value("[name=text]") == "B ·" and page.locator("td button").count() == 1

    page.click("[data-view=photos]")
    page.select_option("[name=photo]", "retake")
    assert page.locator("section:has(h2:has-text('D · L1')) .photo").count() == page.locator(".photo").count() == 3
    page.select_option("[name=photo]", "unplaced")
    page.fill(".photo input", "e")
    press(page, ["Enter"])
    assert page.locator("#plan circle.damage").count() == 3 and page.is_hidden("#unplaced")


def test_a_print_says_what_it_leaves_out_and_names_each_tower(page):
    press(page, "xx")
    page.fill("[name=text]", "dji")
    page.emulate_media(media="print")
    assert not page.locator("button:visible:not(.view), h2:visible:has-text('B · L1')").count()
    assert page.inner_text("#filtered") == "Filtered: only “dji”."
    cards = page.locator(".finding:visible").all_inner_texts()
    assert len(cards) == 2 and all("塔 · L1" in text for text in cards)


def test_the_viewer_zooms_and_marks_only_when_asked(page, surveyed):
    page.click("[data-view=strings]")
    assert (
        middle_of(page.locator(".string-tile:has-text('lost') rect"))[0]
        < middle_of(page.locator(".string-tile:has-text('lost') .picture"))[0]
    )
    page.click("[data-view=photos]")
    page.click(".photo:has-text('0003') .view")
    x, y = middle_of(page.locator("#viewer svg"))
    whole = page.evaluate("viewerZoom.scale")

    def drag():
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 60, y + 60)
        page.mouse.up()

    press(page, ["+", "ArrowRight"])
    drag()
    page.mouse.wheel(0, -100)
    page.wait_for_function(f"() => viewerZoom.scale > {1.6 * whole}")
    assert not edits_on(page)
    press(page, "0d")
    page.once("dialog", lambda asked: asked.accept("corrosion"))
    page.select_option("#mark-class", "")
    drag()
    (mark,) = page.evaluate("work.review.ofKind('mark')")
    assert mark["value"] == "corrosion" and mark["box"] == pytest.approx([320, 180, 350, 210], abs=1)
    press(page, "z")
    assert not page.locator("#viewer .damage").count()


def test_on_a_phone_fingers_move_the_photo_and_a_tap_leads_to_the_tower(visit, surveyed):
    page = visit(surveyed.report, **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    x, y = middle_of(page.locator("#plan circle.damage").last)
    page.touchscreen.tap(x, y)
    assert sorted(ids_on(page)) in (ids_at(surveyed, "A"), ids_at(surveyed, "B"))
    assert 0 < page.locator("#list h2").bounding_box()["y"] < 350
    page.locator(".finding .view").nth(1).tap()
    assert page.locator("#viewer .damage").first.is_visible()
    page.touchscreen.tap(180, 420)
    assert not edits_on(page)
    page.tap("#mark")
    page.touchscreen.tap(180, 420)
    page.wait_for_selector("#notice :text('Marked')")
    scale = page.evaluate("viewerZoom.scale")
    touch(page, ((150, 400), (60, 400)), ((210, 400), (300, 400)))
    touch(page, ((150, 400), (200, 450)))
    assert page.evaluate("viewerZoom.scale") > 2 * scale
    assert [kind for kind, *_ in edits_on(page)] == ["mark", "decision"]


def test_the_plan_has_every_tower_under_its_whole_name(by_colour, visit, tmp_path):
    rows = "".join(
        f"NORTH-GRID-400KV-{n},{line},47,{8 + east}\n"
        for n, line, east in [(1, "X", 0), (2, "X", 0.03), (1, "Y", 0.09)]
    )
    towers = save_text(tmp_path / "towers.csv", "id,line,latitude,longitude\n" + rows)
    page = visit(
        yolov5_ke.detect(source=save_shot(tmp_path / "photos/a.jpg", string_photo(), (47, 8)), towers=towers).report
    )
    labels = set(page.locator("#plan text").all_text_contents())
    assert labels > {"NORTH-GRID-400KV-1 · X", "NORTH-GRID-400KV-2", "NORTH-GRID-400KV-1 · Y"}
    page.click("[data-move=flight]")
    assert page.locator("#plan circle").count() == 1 and page.inner_text("h1") == "NORTH-GRID-400KV-1 · X"


def test_weights_that_cannot_judge_give_no_verdict(monkeypatch, visit, tmp_path):
    monkeypatch.setattr("yolov5_ke.commands.detect.open_runtime", lambda *_: SeesColours(("bench", "kite")))
    page = visit(yolov5_ke.detect(source=save_shot(tmp_path / "in/a.jpg", string_photo(100), (47, 8))).report)
    assert "clears no tower" in page.inner_text(".warning") and "kite" in page.inner_text(".photo")
    assert "finding" not in page.inner_text("#totals") and not page.locator("#plan circle.sound").count()


def test_the_wall_is_level_and_a_click_marks_the_disc_under_it(by_colour, monkeypatch, visit, tmp_path):
    """One string is slanted, and has the reader's columns. The other hangs, and has none."""
    photo = np.zeros((900, 900, 3), np.uint8)
    cv2.line(photo, (100, 100), (500, 400), (0, 255, 0), 40)
    photo[300:800, 700:760, 1] = 255
    axis = np.linspace((100, 100, 40), (500, 400, 40), AXIS_POINTS)
    read = Detections.of(
        [[80, 80, 520, 420], [180, 155, 220, 195]], [0, 1], [0.9, 0.9], [0, 0],
        **{AXIS: [axis, axis * np.nan], LEGIBILITY: [0.3, np.nan], DISCS: [13, 13], UNIT: [np.nan, 4]},
    )  # fmt: skip
    found, predict = (
        Detections.joined([Detections.of([[700, 300, 760, 800]], [0], [0.95], [1]), read]),
        Inspector.predict_each,
    )
    monkeypatch.setattr(Inspector, "predict_each", lambda *given: ((item, found) for item, _ in predict(*given)))
    run = yolov5_ke.detect(source=save_shot(tmp_path / "in/a.jpg", photo, (47, 8)))
    for index in (0, 1):
        crop = read_photo(next(run.folder.glob(f"report_files/*/*-{index}.jpg")))
        assert crop.shape[1] > 4 * len(crop) and crop[len(crop) // 2, 70:-70, 1].min() > 200

    page = visit(run.report)
    assert page.inner_text(".finding h3") == "missing disc · disc 4 of 13"
    page.click("[data-view=strings]")
    assert "hard to read" in page.inner_text(".string-tile") and "13 discs" in page.inner_text(".string-tile")
    on_the_damage = middle_of(page.locator(".string-tile rect"))
    press(page, "d")
    page.mouse.click(*on_the_damage)
    x, y = middle_of(page.locator(".string-tile .picture").nth(1))
    page.mouse.click(x - page.locator(".string-tile image").nth(1).bounding_box()["width"] / 4, y)
    page.click(".check-rest")
    assert page.locator(".string-tile.checked").count() == 2
    result = yolov5_ke.report(run.folder, review=saved(page, tmp_path))
    marks = [row for row in result.findings if not row["confidence"]]
    centres = [((row["x1"] + row["x2"]) / 2, (row["y1"] + row["y2"]) / 2) for row in marks]
    np.testing.assert_allclose(centres, [(200, 175), (730, 410)], atol=3)
    assert [row["severity"] for row in marks] == ["critical", "high"]
