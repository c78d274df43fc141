"""Inference beside the peers, in one run.

    python -m benchmarks.inference_speed --cplid FOLDER --peer-onnx yolo26n.onnx [--peer OTHER_ENV/bin/yolo]

`--peer` is Ultralytics' command, from an environment of its own. With `--strips`, each network is scored too, and
accuracy is plotted against latency.
"""

import logging
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import cv2
import tyro

import yolov5_ke
from yolov5_ke.commands.options import DEFAULT_WEIGHTS
from yolov5_ke.data.render.tower import render_tower
from yolov5_ke.engine.runtimes.choose import open_runtime
from yolov5_ke.models.config import read_config
from yolov5_ke.models.network import Network
from yolov5_ke.models.weights import save_weights
from yolov5_ke.utils.console import log
from yolov5_ke.utils.photos import find_photos, read_photo, resize, write_photo

from .peer import NAMES, SIZE, Peer
from .timing import command, compare, script
from .trade_off import show_trade_off

TOWERS = 12


def time_networks(models: Mapping[str, str | Path], peer: Peer, folder: Path) -> dict[str, float]:
    images = [resize(read_photo(photo), SIZE) for photo in find_photos(folder)[:8]]
    ours = {name: partial(open_runtime(path, device="cpu"), images[0][None]) for name, path in models.items()}
    return compare("The network alone, 640×480", {**ours, **peer.networks(images)}, rounds=6, repeats=12)


def time_commands(edge: str | Path, peer: Peer, yolo: str, folder: Path, scratch: Path) -> None:
    save_weights(Network(read_config("yolov5s"), NAMES), yolov5s := scratch / "yolov5s.safetensors")
    boxes_only = partial(
        script, "detect", project=scratch, device="cpu", img=640, zoom="off", nosave=True, noreport=True, save_txt=True
    )
    photos = find_photos(folder)
    for title, source, rounds in ((f"{len(photos)} photos, files to boxes", folder, 2), ("One photo", photos[0], 3)):
        jobs = {"detect.py, edge model in INT8": command(*boxes_only(weights=edge, source=source))}
        if yolo:
            jobs["yolo predict, OpenVINO"] = command(*peer.predict_words(yolo, source, scratch))
        jobs["detect.py, YOLOv5s in PyTorch"] = command(*boxes_only(weights=yolov5s, runtime="pytorch", source=source))
        compare(f"{title}, from a cold command", jobs, rounds)


def time_towers(folder: Path) -> None:
    towers, detector = [folder / f"{number}.jpg" for number in range(TOWERS)], yolov5_ke.load(device="cpu")
    for number, path in enumerate(towers):
        write_photo(path, render_tower(1, number, (4000, 2250)).image)
    jobs = {
        "decoding them in OpenCV": lambda: [cv2.imread(str(path)).shape for path in towers],  # type: ignore[union-attr]
        "the default model, a photo at a time": lambda: list(map(detector, towers)),
    }
    compare(f"{TOWERS} towers of 4000×2250", jobs, rounds=3)


def main(
    cplid: str,
    peer_onnx: str,
    peer: str = "",
    strips: str = "",
    edge: str = "insulators-edge",
    plot: Path = Path("runs/trade_off.png"),
) -> None:
    log.setLevel(logging.ERROR)
    folder, yolo26n = Path(cplid, "Defective_Insulators", "images"), Peer(peer_onnx)
    with tempfile.TemporaryDirectory() as scratch:
        models: dict[str, str | Path] = {}
        for weights in (edge, DEFAULT_WEIGHTS):
            int8 = yolov5_ke.export(weights=weights, include="openvino", int8=True, data=cplid, project=scratch)
            models |= {f"{weights}, INT8": int8.files["openvino"], f"{weights}, float": weights}
        latencies = time_networks(models, yolo26n, folder)
        time_commands(models[f"{edge}, INT8"], yolo26n, peer, folder, Path(scratch))
        time_towers(Path(scratch, "towers"))
        if strips:
            runtimes = {name: open_runtime(path, device="cpu", many_photos=True) for name, path in models.items()}
            show_trade_off({**runtimes, "YOLO26n, float": yolo26n}, latencies, cplid, strips, plot)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
