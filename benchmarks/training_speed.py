"""Images a second that training takes in, beside a plain step of the same model.

    python -m benchmarks.training_speed --data datasets/InsulatorDataSet

The plain step is float32, square and channels-first: forward, backward and SGD on a batch that is already in memory,
with no detection loss. Ours is the trainer's whole default step, with loading, augmentation, loss, Muon and EMA.
Each runs in a process of its own, since the trainer changes how the process allocates memory.
"""

import logging
import multiprocessing
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial

import torch
import tyro

from yolov5_ke.commands.train import make_trainer
from yolov5_ke.commands.train_options import TrainOptions
from yolov5_ke.models.config import read_config
from yolov5_ke.models.network import Network
from yolov5_ke.utils.console import log, table
from yolov5_ke.utils.memory import keep_freed_memory

Step = Callable[[], object]
WARM_UP_STEPS = 3


def plain_step(cfg: str, imgsz: int, batch_size: int, our_allocator: bool = False) -> Step:
    if our_allocator:
        keep_freed_memory()
    network = Network(read_config(cfg), ["a", "b"]).to("cuda" if torch.cuda.is_available() else "cpu")
    optimizer = torch.optim.SGD(network.parameters(), 1e-4, 0.9)
    images = torch.rand(batch_size, 3, imgsz, imgsz, device=network.device)

    def step() -> None:
        optimizer.zero_grad()
        torch.stack([level.square().mean() for level in network(images)]).sum().backward()
        optimizer.step()

    return step


def our_step(options: TrainOptions) -> Step:
    log.setLevel(logging.WARNING)
    trainer = make_trainer(options)
    return partial(trainer.step, trainer.loader.stream(workers=options.workers))


def median_seconds(make_step: Callable[[], Step], steps: int) -> float:
    step, times = make_step(), []
    for _ in range(WARM_UP_STEPS + steps):
        began = time.perf_counter()
        step()
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        times.append(time.perf_counter() - began)
    return statistics.median(times[WARM_UP_STEPS:])


def main(data: str, cfg: str = "yolov5s", imgsz: int = 640, batch_size: int = 16, steps: int = 5) -> None:
    rates = {}
    with tempfile.TemporaryDirectory() as scratch:
        options = TrainOptions(data=data, cfg=cfg, imgsz=imgsz, batch_size=batch_size, project=scratch)
        contenders: dict[str, Callable[[], Step]] = {
            "plain step": partial(plain_step, cfg, imgsz, batch_size),
            "plain step, our allocator setting": partial(plain_step, cfg, imgsz, batch_size, our_allocator=True),
            "ours, photos in memory": partial(our_step, replace(options, cache="ram")),
            "ours, photos from disk": partial(our_step, replace(options, cache="disk")),
        }
        for name, make_step in contenders.items():
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                rates[name] = batch_size / process.submit(median_seconds, make_step, steps).result()
    rows = [[name, f"{rate:.2f}", f"{rate / rates['plain step']:.2f}×"] for name, rate in rates.items()]
    print(table([[f"{cfg} at {imgsz}, batch {batch_size}", "pictures/s", "ratio"], *rows]))


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
