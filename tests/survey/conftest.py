import shutil

import cv2
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import yolov5_ke
from colours import save_shot, string_photo
from helpers import save_text

HOSTILE = "=<img src=x onerror=alert(1)>&塔"
TOWERS = f"""id,name,line,latitude,longitude
A,{HOSTILE},L1,47,8
B,,L1,47.003,8
C,,L1,47.006,8
D,,L1,47.009,8
E,,L1,47.012,8
"""


@pytest.fixture
def surveyed(by_colour, tmp_path):
    """A has one missing disc on two cards' photos, B has two, C is sound, D's photos are no use, and E has none."""
    flight = tmp_path / "flight"
    for name, picture, position in [
        ("card1/DJI_0001.JPG", string_photo(100), (47.0001, 8.0001)),
        ("card2/DJI_0001.JPG", string_photo(120), (46.9999, 8)),
        ("card2/DJI_0002.JPG", string_photo(100, 300), (47.003, 8)),
        ("card2/DJI_0002_T.JPG", string_photo(100), (47.003, 8)),
        ("card2/DJI_0003.JPG", string_photo(), (47.006, 8)),
        ("card2/DJI_0004.JPG", cv2.GaussianBlur(string_photo(), (0, 0), 6), (47.009, 8)),
        ("card2/DJI_0005.JPG", string_photo() // 8, (47.009, 8)),
        ("card2/DJI_0006.JPG", np.minimum(string_photo(), 150), (47.009, 8)),
        ("far.jpg", string_photo(), (-33.5, -70.25)),
        ("lost.jpg", string_photo(200), (0, 0)),
    ]:
        save_shot(flight / name, picture, position)
    return yolov5_ke.detect(source=flight, towers=save_text(tmp_path / "towers.csv", TOWERS), save_csv=True)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a report in a browser of its own. The page may log no error and ask no network."""
    contexts, faults = [], []

    def opened(report, **device):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 900}} | device))
        page = contexts[-1].new_page()
        page.set_default_timeout(10_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda asked: asked.url.startswith(("file:", "data:", "blob:")) or faults.append(asked))
        page.goto(report.absolute().as_uri())
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults
