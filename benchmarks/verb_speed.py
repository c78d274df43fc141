"""Seconds for whole verbs, cold as a script and as the command, and warm through the Python API.

python -m benchmarks.verb_speed --data FOLDER [--weights W]
"""

import logging
import tempfile
from functools import partial

import numpy as np
import tyro

import yolov5_ke
from yolov5_ke.commands.options import DEFAULT_WEIGHTS
from yolov5_ke.data.anchors import fit_anchors, measure_fit
from yolov5_ke.utils.console import log, table

from .timing import Job, command, script, seconds


def timed(job: Job) -> str:
    return f"{seconds(job):.1f}"


def each_interface(verb: str, **options: object) -> list[str]:
    python, path, *flags = script(verb, **options)
    return [
        verb,
        timed(command(python, path, *flags)),
        timed(command(python, yolov5_ke.__file__, verb, *flags)),
        timed(partial(getattr(yolov5_ke, verb), **options)),
    ]


def main(data: str, weights: str = DEFAULT_WEIGHTS) -> None:
    log.setLevel(logging.ERROR)
    yolov5_ke.load(weights)  # converts the weights, which only a first run pays for
    rows = [["seconds", "script", "command", "API"], ["--help", timed(command(*script("train", help=True))), "", ""]]
    with tempfile.TemporaryDirectory() as scratch:
        rows.append(each_interface("anchors", data=data, project=scratch))
        rows.append(each_interface("val", weights=weights, data=data, project=scratch))
        rows.append(each_interface("export", weights=weights, project=scratch))
        rows.append(each_interface("prune", weights=weights, data=data, epochs=0, project=scratch))
    sizes = np.random.default_rng(0).lognormal(4, 1, (1_000_000, 2)).astype(np.float32)
    fitting = timed(lambda: measure_fit(sizes, fit_anchors(sizes, "iou")))
    print(table([*rows, ["anchors for a million boxes", "", "", fitting]]))


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
