"""Inference beside the peers, in one run.

    python -m benchmarks.inference_speed --cplid FOLDER --peer-onnx yolo26n.onnx [--peer OTHER_ENV/bin/yolo]

The peer's network is timed in its fastest runtime and precision here. `--peer` is Ultralytics' command, from an
environment of its own; it is given the same network in OpenVINO. With a GPU, batch-1 latency there is timed too.
"""

import logging
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import tyro

import yolov5_ke
from yolov5_ke.data.render.tower import render_tower
from yolov5_ke.engine.runtimes.choose import open_runtime
from yolov5_ke.engine.runtimes.in_onnxruntime import as_input
from yolov5_ke.engine.runtimes.quiet import import_quietly
from yolov5_ke.models.config import read_config
from yolov5_ke.models.network import Network
from yolov5_ke.models.weights import save_weights
from yolov5_ke.utils.console import log, table
from yolov5_ke.utils.files import PACKAGE_ROOT, write_yaml
from yolov5_ke.utils.photos import photos_below, read_photo, resize, write_photo

Jobs = Mapping[str, Callable[[], object]]


def compare(title: str, jobs: Jobs, rounds: int, repeats: int = 1) -> None:
    """The jobs take turns, so that a busy machine slows them all alike. Ratios are to the first."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            for _ in range(repeats):
                began = time.perf_counter()
                job()
                times[name].append(1000 * (time.perf_counter() - began))
    medians = {name: statistics.median(each) for name, each in times.items()}
    rows = [[name, f"{ms:,.1f}", f"{ms / next(iter(medians.values())):.2f}×"] for name, ms in medians.items()]
    print(table([[title, "ms", "ratio"], *rows]), end="\n\n", flush=True)


def command(*words: object) -> Callable[[], object]:
    quiet = {**os.environ, "YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false", "CI": "true"}
    return partial(subprocess.run, list(map(str, words)), check=True, capture_output=True, env=quiet)


def peer_networks(onnx_file: str, pictures: list[Any], scratch: Path) -> tuple[Jobs, Path]:
    openvino, nncf, onnxruntime = map(import_quietly, ("openvino", "nncf", "onnxruntime"))
    core, inputs = openvino.Core(), [as_input(picture[None]) for picture in pictures]
    model = core.read_model(onnx_file)
    session = onnxruntime.InferenceSession(onnx_file)
    jobs = {"YOLO26n, ONNX Runtime": partial(session.run, None, {session.get_inputs()[0].name: inputs[0]})}
    for name, each in (("float", model), ("INT8", nncf.quantize(model, nncf.Dataset(inputs), subset_size=len(inputs)))):
        request = core.compile_model(each, "CPU", {"PERFORMANCE_HINT": "LATENCY"}).create_infer_request()
        jobs[f"YOLO26n, OpenVINO {name}"] = partial(request.infer, inputs[0], share_inputs=True)
    folder = scratch / "peer_openvino_model"
    openvino.save_model(model, folder / "peer.xml")
    facts = {"task": "detect", "stride": 32, "batch": 1, "imgsz": [480, 640], "names": {0: "insulator", 1: "defect"}}
    write_yaml(folder / "metadata.yaml", facts)
    return jobs, folder


def main(cplid: str, peer_onnx: str, peer: str = "", edge: str = "insulators", default: str = "insulators") -> None:
    log.setLevel(logging.ERROR)
    folder = Path(cplid, "Defective_Insulators", "images")
    photos = photos_below(folder)
    pictures = [resize(read_photo(photo), (640, 480)) for photo in photos[:8]]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        int8 = yolov5_ke.export(weights=edge, include="openvino", int8=True, data=cplid, project=scratch).files[
            "openvino"
        ]
        ours = {
            f"{edge}, OpenVINO {kind}": partial(open_runtime(path, device="cpu"), pictures[0][None])
            for kind, path in (("INT8", int8), ("float", edge))
        }
        theirs, peer_model = peer_networks(peer_onnx, pictures, scratch)
        compare("The network alone, 640×480", {**ours, **theirs}, rounds=5, repeats=12)

        yolov5s = Network(read_config("yolov5s"), ["insulator", "defect"]).eval()
        save_weights(yolov5s, scratch / "yolov5s.safetensors")
        detect = sys.executable, PACKAGE_ROOT / "detect.py", "--project", scratch, "--device", "cpu", "--img", 640
        boxes_only = *detect, "--zoom", "off", "--nosave", "--noreport", "--save-txt"
        predict = (
            peer,
            "detect",
            "predict",
            f"model={peer_model}",
            "imgsz=480,640",
            f"project={scratch}",
            "save=False",
            "save_txt=True",
        )
        for title, source, rounds in (
            (f"{len(photos)} photos, files in to boxes out", folder, 1),
            ("One photo, cold", photos[0], 3),
        ):
            jobs = {f"detect.py, {edge} in INT8": command(*boxes_only, "--weights", int8, "--source", source)}
            jobs |= {"yolo predict, OpenVINO": command(*predict, f"source={source}")} if peer else {}
            eager = "--weights", scratch / "yolov5s.safetensors", "--runtime", "pytorch"
            compare(
                title,
                {**jobs, "detect.py, YOLOv5s in PyTorch": command(*boxes_only, *eager, "--source", source)},
                rounds,
            )

        towers, detector = (
            [scratch / f"tower{number}.jpg" for number in range(6)],
            yolov5_ke.load(default, device="cpu"),
        )
        for number, path in enumerate(towers):
            write_photo(path, render_tower(1, number, (4000, 2250)).picture)
        jobs = {
            "decoding": lambda: list(map(read_photo, towers)),
            f"decoding and {default}": lambda: list(map(detector, towers)),
        }
        compare("Six towers of 4000×2250", jobs, rounds=3)

    if torch.cuda.is_available():
        images, yolov5s = torch.from_numpy(np.ascontiguousarray(as_input(pictures[0][None]))).cuda(), yolov5s.cuda()
        with torch.inference_mode():
            on_gpu: Jobs = {
                default: partial(open_runtime(default, half=True), pictures[0][None]),
                "YOLOv5s, eager": lambda: yolov5s.head.decode(yolov5s(images)).cpu(),
            }
            compare("Batch 1 on the GPU", on_gpu, rounds=5, repeats=50)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
