"""Timing jobs and commands side by side."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from functools import partial

from yolov5_ke.utils.console import table
from yolov5_ke.utils.files import PACKAGE_ROOT

Job = Callable[[], object]
Jobs = Mapping[str, Job]
# The peer would otherwise fetch and report things.
_OFFLINE = {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false", "CI": "true"}


def seconds(job: Job) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def script(verb: str, **options: object) -> list[str]:
    """The words that run a verb's script; True is a bare flag."""
    flags = ([f"--{key}"] if value is True else [f"--{key}", str(value)] for key, value in options.items())
    return [sys.executable, str(PACKAGE_ROOT / f"{verb}.py"), *(word for flag in flags for word in flag)]


def command(*words: object) -> Job:
    return partial(subprocess.run, list(map(str, words)), check=True, capture_output=True, env=os.environ | _OFFLINE)


def medians_ms(jobs: Jobs, rounds: int, repeats: int = 1) -> dict[str, float]:
    """The jobs take turns, so that a busy machine slows them all alike."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            times[name] += [1000 * seconds(job) for _ in range(repeats)]
    return {name: statistics.median(each) for name, each in times.items()}


def compare(title: str, jobs: Jobs, rounds: int, repeats: int = 1) -> dict[str, float]:
    """Also prints them."""
    medians = medians_ms(jobs, rounds, repeats)
    rows = [[name, f"{ms:,.1f}", f"{ms / next(iter(medians.values())):.2f}×"] for name, ms in medians.items()]
    print(table([[title, "ms", "ratio"], *rows]), end="\n\n", flush=True)
    return medians
