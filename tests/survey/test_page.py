"""The report's page, in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

import yolov5_ke
from helpers import needs_program, table

pytestmark = needs_program("chromium")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, surveyed, tmp_path):
    """Opened from a copy of the folder, as someone who was sent it would. It may log no error and ask no network."""
    sent = shutil.copytree(surveyed.folder, tmp_path / "sent [1]")
    shutil.rmtree(tmp_path / "flight")
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        opened, faults = context.new_page(), []
        opened.on("pageerror", faults.append)
        opened.on("dialog", faults.append)
        opened.on("console", lambda message: message.type == "error" and faults.append(message.text))
        opened.on(
            "request", lambda request: request.url.startswith(("file:", "data:", "blob:")) or faults.append(request)
        )
        opened.goto((sent / "report.html").as_uri())
        yield opened
        assert not faults


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def test_review_reload_save_and_merge(page, surveyed, tmp_path):
    ids = page.locator(".finding").evaluate_all("cards => cards.map(card => card.dataset.id)")
    assert (
        sorted(ids) == sorted(row["id"] for row in surveyed.findings)
        and page.locator("h2").first.inner_text()[0] == "B"
    )
    press(page, "cxt1m")
    page.keyboard.type("climb <b>now</b>, cx")
    press(page, ["Enter", "g", "j", "g"])

    page.click("[data-view=photos]")
    page.fill("[name=text]", "dji_0003")
    string = page.locator(".photo .picture").nth(1)
    middle = string.bounding_box()["height"] / 2
    string.drag_to(string, source_position={"x": 80, "y": middle - 15}, target_position={"x": 120, "y": middle + 15})

    page.reload()
    assert page.locator(f"[data-id={ids[2]}] textarea").input_value() == "climb <b>now</b>, cx"
    assert "5 changes" in page.inner_text("#saved")
    with page.expect_download() as download:
        press(page, "s")
    download.value.save_as(tmp_path / "review.json")
    assert not page.inner_text("#saved")

    yolov5_ke.report(surveyed.folder, review=tmp_path / "review.json")
    rows = {row["id"]: row for row in table(surveyed.folder / "findings.csv")}
    assert [rows[key]["review"] for key in ids[:3]] == ["confirmed", "rejected", "unreviewed"]
    assert [rows[ids[2]][key] for key in ("class", "severity", "comment", "joined")] == [
        "broken",
        "low",
        "climb <b>now</b>, cx",
        ids[3],
    ]
    (missed,) = (row for key, row in rows.items() if key not in ids)
    assert (
        missed["tower"] == "C"
        and 40 < float(missed["x1"]) < float(missed["x2"]) < 440
        and 150 < float(missed["y1"]) < 180
    )

    page.evaluate("localStorage.clear()")
    page.goto(surveyed.report.absolute().as_uri())
    assert page.locator(".finding.confirmed").count() == 2 and page.locator(".finding.rejected").count() == 1


def test_filters_the_plan_and_names_as_text(page):
    assert page.locator("h2", has_text="<img src=x onerror=alert(1)>&塔").count() == 1
    page.select_option("[name=severity]", "critical")
    assert page.locator(".finding").count() == 2
    page.click("[data-view=places]")
    page.select_option("[name=outcome]", "not inspected")
    assert page.locator("td button").all_inner_texts() == ["E"]
    page.click("[data-view=photos]")
    page.select_option("[name=status]", "retake")
    assert page.locator(".photo").count() == 3
    assert page.locator("#plan circle.damage").count() == 2


def test_it_fits_a_phone_and_prints_without_its_controls(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.emulate_media(media="print")
    assert not page.locator("button:visible").count() and page.locator(".finding:visible").count() == 5


def test_a_joined_group_is_as_severe_on_the_page_as_in_the_table(page, surveyed, tmp_path):
    ids = page.locator(".finding").evaluate_all("cards => cards.map(card => card.dataset.id)")
    worse, leader = (page.locator(f"[data-id={key}]") for key in (ids[0], ids[2]))
    assert (worse.locator(".badge").text_content(), leader.locator(".badge").text_content()) == ("critical", "high")
    for card in (leader, worse):
        card.locator(".join").click()
    with page.expect_download() as download:
        press(page, "s")
    download.value.save_as(tmp_path / "review.json")
    rows = {row["id"]: row for row in yolov5_ke.report(surveyed.folder, review=tmp_path / "review.json").findings}
    assert leader.locator(".badge").text_content() == rows[ids[2]]["severity"] == "critical"
