"""The figures that need a GPU: training throughput, time to YOLOv5s's accuracy, and batch-1 latency.

python -m benchmarks.gpu_speed --cplid FOLDER
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import torch
import tyro

import yolov5_ke
from yolov5_ke.commands.options import DEFAULT_WEIGHTS
from yolov5_ke.engine.runtimes.choose import open_runtime
from yolov5_ke.models.config import read_config
from yolov5_ke.models.network import Network
from yolov5_ke.utils.console import table

from . import training_speed
from .peer import NAMES, SIZE
from .timing import Jobs, command, compare, script, seconds

BUDGETS = ("20s", "35s", "60s")


def time_to_accuracy(cplid: str, cfg: str) -> None:
    """Each budget is a run of its own, since the learning rate must have fallen by the end."""
    rows = [[f"{cfg}, --time", "seconds in all", "mAP@0.5 / @0.5:0.95"]]
    with tempfile.TemporaryDirectory() as scratch:
        for budget in BUDGETS:
            settings = {"cfg": cfg, "time": budget, "batch": 32, "noval": True, "noplots": True, "name": budget}
            taken = seconds(command(*script("train", data=cplid, project=scratch, **settings)))
            weights = Path(scratch, budget, "weights", "last.safetensors")
            metrics = yolov5_ke.val(weights=weights, data=cplid, project=scratch, noplots=True).metrics
            rows.append([budget, f"{taken:.0f}", f"{100 * metrics.map50:.1f} / {100 * metrics.map:.1f}"])
    print(table(rows))


@torch.inference_mode()
def time_one_image() -> None:
    yolov5s, image = Network(read_config("yolov5s"), NAMES).eval().cuda(), np.zeros((1, *SIZE[::-1], 3), np.uint8)

    def eager() -> object:
        return yolov5s.head.decode(yolov5s(torch.from_numpy(image).cuda().permute(0, 3, 1, 2) / 255)).cpu()

    jobs: Jobs = {DEFAULT_WEIGHTS: partial(open_runtime(DEFAULT_WEIGHTS), image), "YOLOv5s, eager": eager}
    compare("Batch 1, 640×480", jobs, rounds=5, repeats=50)


def main(cplid: str, cfg: str = "yolov5n-ke") -> None:
    if not torch.cuda.is_available():
        raise SystemExit("this benchmark needs a GPU")
    training_speed.main(cplid, batch_size=32, steps=40)
    time_to_accuracy(cplid, cfg)
    time_one_image()


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
