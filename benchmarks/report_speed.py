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
from yolov5_ke.survey.records import RunPlan, forget_records, read_records, record_writer
from yolov5_ke.utils.console import log, table
from yolov5_ke.utils.metadata import Capture

from .rendered_flight import make_flight, position_at
from .timing import seconds

PHOTOS, FINDINGS, PHOTOS_A_SITE = 20_000, 5_000, 20


def enlarge(folder: Path) -> None:
    """Repeat one damaged photo's record along a long line."""
    model = next(each for each, *_ in read_records(folder).values() if any(row[4] for row in each.finds))
    strings = [index for index, row in enumerate(model.finds) if not row[4]]
    damage = next(index for index, row in enumerate(model.finds) if row[4])
    forget_records(folder)
    replace(RunPlan.load(folder), files=[f"{number}.jpg" for number in range(PHOTOS)]).save(folder)
    with record_writer(folder, 0) as add:
        for number in range(PHOTOS):
            kept = strings + [damage] * (number % (PHOTOS // FINDINGS) == 0)
            capture = Capture(*position_at(300 * (number // PHOTOS_A_SITE), number % PHOTOS_A_SITE))
            finds, windows = [model.finds[index] for index in kept], [model.windows[index] for index in kept]
            add([replace(model, file=f"{number}.jpg", capture=capture, finds=finds, windows=windows)])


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
