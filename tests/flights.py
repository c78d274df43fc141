"""Simulated runs over towers whose strings and damage a test chooses."""

from dataclasses import replace

import numpy as np

from benchmarks.power_line import HungString, Pylon, fly
from benchmarks.rendered_flight import position_at
from benchmarks.simulated_flight import FLAWLESS, save_run, simulate
from helpers import save_photo
from yolov5_ke.survey.worklist.towers import Tower


def pylon(name, east=0, north=0, line="L", discs=13, missing=(), strings=None):
    """On a line that runs north. Its strings are west, middle and east, each first southward and then northward."""
    foot, steps = np.array([east, north, 0.0]), 0.9 + 0.154 * np.arange(discs)[:, None]
    arms = [foot + np.array([across, 0, 16]) for across in (-5.5, 0, 5.5)]
    units = [arm + steps * (0, sign, -0.1) for arm in arms for sign in (-1, 1)]
    hung = [
        HungString(each, frozenset(disc for string, disc in missing if string == n)) for n, each in enumerate(units)
    ]
    return Pylon(Tower(name, "", line, *position_at(east, north), strings), foot, np.array([0, 1, 0]), 0.28, arms, hung)


def photos_of(pylons, year=2026, photos=6, seed=0, faults=FLAWLESS, flown=None):
    return simulate(pylons, fly(flown or pylons, seed, photos, year), seed + year, faults)


def run_of(folder, records, listed):
    """Every photo has the same picture."""
    save_run(folder, [replace(record, image_stem="0/a") for record in records], listed)
    save_photo(folder / "report_files/0/a.jpg")
    for index in {n for record in records for n, each in enumerate(record.detections) if each.class_id} | set(
        range(24)
    ):
        save_photo(folder / f"report_files/0/a-{index}.jpg", (32, 24))
    return folder


def with_detections(records, change):
    """`change` gives a detection's replacement, or None."""
    return [replace(each, detections=list(filter(None, map(change, each.detections)))) for each in records]
