"""Seconds for whole verbs, cold as a script and as the command, and warm through the Python API.

    python -m benchmarks.verb_speed --weights W --data D [--peer OTHER_ENV/bin/yolo --peer-model yolo26n.onnx]

The photos are rendered for the run. The peer is Ultralytics' command, from an environment of its own.
"""

import logging
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import tyro

import yolov5_ke
from yolov5_ke.data.anchors import fit_anchors, measure_fit
from yolov5_ke.utils.console import log, table
from yolov5_ke.utils.files import PACKAGE_ROOT


def seconds(work: Callable[[], object]) -> str:
    began = time.perf_counter()
    work()
    return f"{time.perf_counter() - began:.2f}"


def cold(*words: object) -> str:
    offline = {**os.environ, "YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false"}
    return seconds(partial(subprocess.run, list(map(str, words)), check=True, capture_output=True, env=offline))


def each_interface(verb: str, **options: object) -> list[str]:
    flags = [word for key, value in options.items() for word in (f"--{key}", value)]
    return [
        cold(sys.executable, PACKAGE_ROOT / f"{verb}.py", *flags),
        cold(sys.executable, PACKAGE_ROOT / "yolov5_ke.py", verb, *flags),
        seconds(partial(getattr(yolov5_ke, verb), **options)),
    ]


def main(weights: str, data: str, peer: str = "", peer_model: str = "") -> None:
    log.setLevel(logging.ERROR)
    yolov5_ke.load(weights)
    rows = [["seconds", "script", "command", "API", "peer"]]
    rows.append(["--help", cold(sys.executable, PACKAGE_ROOT / "train.py", "--help"), "", "", ""])
    with tempfile.TemporaryDirectory() as scratch:
        for count, width in ((1, 1152), (200, 1152), (16, 4000)):
            source = yolov5_ke.render(count=count, imgsz=width, project=scratch).folder / "images" / "train"
            times = each_interface("detect", weights=weights, source=source, imgsz=640, project=scratch)
            settings = f"model={peer_model}", f"source={source}", "imgsz=480,640", f"project={scratch}"
            title = f"detect at 640: {len(list(source.iterdir()))} photos {width} wide"
            rows.append([title, *times, cold(peer, "detect", "predict", *settings) if peer else ""])
        rows.append(["val", *each_interface("val", weights=weights, data=data, project=scratch), ""])
        rows.append(["anchors", *each_interface("anchors", data=data, project=scratch), ""])
        pruning = each_interface("prune", weights=weights, data=data, epochs=0, project=scratch)
        rows.append(["prune, no fine-tuning", *pruning, ""])
    sizes = np.random.default_rng(0).lognormal(4, 1, (1_000_000, 2)).astype(np.float32)
    fitting = seconds(lambda: measure_fit(sizes, fit_anchors(sizes, "iou")))
    print(table([*rows, ["anchors for a million boxes", "", "", fitting, ""]]))


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
