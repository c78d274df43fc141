"""What the report costs: its share of detection on 4000×2250 photos, and its page with a very large flight.

    python -m benchmarks.report_speed

The page is timed in Chromium, which must be on the PATH.
"""

import logging
import shutil
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

import yolov5_ke
from yolov5_ke.survey.records import RunPlan, read_records, record_writer
from yolov5_ke.utils.console import log, table
from yolov5_ke.utils.metadata import Capture

from .rendered_flight import make_flight, position_at
from .timing import seconds

PHOTOS, FINDINGS, PHOTOS_A_SITE = 20_000, 5_000, 20


def enlarge(folder: Path) -> None:
    """Repeat one damaged photo's record along a long line."""
    plan = RunPlan.load(folder)
    model, damage = next(
        (record, each)
        for record, *_ in read_records(folder, plan).values()
        for each in record.detections
        if each.class_id in plan.finding_classes
    )
    strings = [each for each in model.detections if each.class_id not in plan.finding_classes]
    replace(plan, files=[f"{number}.jpg" for number in range(PHOTOS)]).save(folder)
    with record_writer(folder, 0) as add:
        for number in range(PHOTOS):
            kept = strings + [damage] * (number % (PHOTOS // FINDINGS) == 0)
            capture = Capture(*position_at(300 * (number // PHOTOS_A_SITE), number % PHOTOS_A_SITE))
            add([replace(model, file=f"{number}.jpg", capture=capture, detections=kept)])


def main() -> None:
    log.setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        make_flight(Path(scratch, "flight"), towers=10, width=4000, seed=11)
        detect = partial(yolov5_ke.detect, source=Path(scratch, "flight", "photos"), project=scratch, nosave=True)
        folder = detect().folder
        rounds = [[seconds(partial(detect, noreport=without)) for without in (True, False)] for _ in range(3)]
        bare, whole = map(min, zip(*rounds, strict=True))
        enlarge(folder)
        rebuild = seconds(partial(yolov5_ke.report, folder))
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        times = {
            "detect, 18 photos, --noreport": bare,
            f"with the report (+{whole / bare - 1:.0%})": whole,
            f"report.py, {PHOTOS:,} photos and {FINDINGS:,} findings": rebuild,
            "opening that page": seconds(partial(page.goto, (folder / "report.html").as_uri())),
            "a decision": seconds(lambda: [page.keyboard.press("c") for _ in range(20)]) / 20,  # type: ignore[func-returns-value]
            "a search": seconds(partial(page.fill, "[name=text]", "12")),
        }
    print(table([["", "seconds"], *([name, f"{value:.3f}"] for name, value in times.items())]))


if __name__ == "__main__":
    main()
