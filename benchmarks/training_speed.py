"""Pictures a second that training takes in, beside a plain step of the same model.

    python -m benchmarks.training_speed --data datasets/InsulatorDataSet

The plain step is float32, square and channels-first: forward, backward and SGD on a batch that is already in memory,
with no detection loss. Ours is the trainer's whole default step, with loading, augmentation, loss, Muon and EMA.
"""

import logging
import statistics
import tempfile
import time
from collections.abc import Callable

import torch
import tyro

from yolov5_ke.engine.options import TrainOptions
from yolov5_ke.engine.verbs.train import make_trainer
from yolov5_ke.models.config import read_config
from yolov5_ke.models.network import Network
from yolov5_ke.utils.console import log, table

WARM_UP_STEPS = 2


def plain_step(network: Network, imgsz: int, batch_size: int) -> Callable[[], object]:
    optimiser = torch.optim.SGD(network.parameters(), 1e-4, 0.9)
    pictures = torch.rand(batch_size, 3, imgsz, imgsz, device=network.device)

    def step() -> None:
        optimiser.zero_grad()
        torch.stack([level.square().mean() for level in network(pictures)]).sum().backward()
        optimiser.step()

    return step


def main(data: str, cfg: str = "yolov5s", imgsz: int = 640, batch_size: int = 16, steps: int = 5) -> None:
    log.setLevel(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:

        def our_step(cache: str) -> Callable[[], object]:
            settings = {"data": data, "cfg": cfg, "imgsz": imgsz, "batch_size": batch_size, "cache": cache}
            trainer = make_trainer(TrainOptions(project=scratch, **settings))  # type: ignore[arg-type]
            stream = trainer.batches.stream(workers=trainer.workers)
            return lambda: trainer.step(stream)

        device = "cuda" if torch.cuda.is_available() else "cpu"
        contenders = {
            "plain step": plain_step(Network(read_config(cfg), ["a", "b"]).to(device), imgsz, batch_size),
            "ours, photos in memory": our_step("ram"),
            "ours, photos from disk": our_step("disk"),
        }
        times: dict[str, list[float]] = {name: [] for name in contenders}
        # They take turns, so that a busy machine slows them all alike.
        for _ in range(WARM_UP_STEPS + steps):
            for name, step in contenders.items():
                began = time.perf_counter()
                step()
                if device == "cuda":
                    torch.cuda.synchronize()
                times[name].append(time.perf_counter() - began)
    rates = {name: batch_size / statistics.median(own[WARM_UP_STEPS:]) for name, own in times.items()}
    rows = [[name, f"{rate:.2f}", f"{rate / rates['plain step']:.2f}×"] for name, rate in rates.items()]
    print(table([[f"{cfg} at {imgsz}, batch {batch_size}, {device}", "pictures/s", "ratio"], *rows]))


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
