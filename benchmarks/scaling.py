"""Time and peak memory with ten times the photos, in train.py from disk and in detect.py.

    python -m benchmarks.scaling [--photos 200]

The photos are rendered for the run. It needs Linux, for a child process's peak memory.
"""

import logging
import os
import subprocess
import tempfile
import time
from pathlib import Path

import tyro

import yolov5_ke
from yolov5_ke.utils.console import log, table

from .timing import script


def seconds_and_megabytes(words: list[str]) -> tuple[float, float]:
    began = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"this failed: {' '.join(words)}")
    return time.perf_counter() - began, usage.ru_maxrss / 1000


def main(photos: int = 200) -> None:
    log.setLevel(logging.ERROR)
    rows = [[f"{photos} photos, then {10 * photos}", "seconds", "ratio", "peak MB", "ratio"]]
    with tempfile.TemporaryDirectory() as scratch:
        sets = [yolov5_ke.render(style="plain", count=n, project=scratch).folder for n in (photos, 10 * photos)]
        yolov5_ke.load()  # converts the weights, which only a first run pays for
        settings = {"cfg": "yolov5n-ke", "img": 192, "epochs": 1, "cache": "disk", "project": scratch}
        jobs = {
            "train.py": [script("train", data=folder, **settings) for folder in sets],
            "detect.py": [script("detect", source=Path(folder, "images"), project=scratch) for folder in sets],
        }
        for name, commands in jobs.items():
            pairs = zip(*map(seconds_and_megabytes, commands), strict=True)
            rows.append([name, *(cell for a, b in pairs for cell in (f"{a:.1f}, {b:.1f}", f"{b / a:.2f}×"))])
    print(table(rows))


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
