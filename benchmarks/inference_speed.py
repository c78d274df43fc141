"""The plain detector beside the peers, in one run: one pass at 640 pixels, for its speed and its accuracy alike.

    python -m benchmarks.inference_speed --data FOLDER [--edge WEIGHTS] [--int8 EXPORT] [--yolo OTHER_ENV/bin/yolo]

FOLDER holds cplid and peers/yolo26n-cplid.onnx. `--int8` is the edge model's export, if it is made already.
`--yolo` is Ultralytics' command, from an environment of its own.
"""

import logging
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import tyro

import yolov5_ke
from yolov5_ke.commands.options import DEFAULT_WEIGHTS
from yolov5_ke.data.dataset import load_dataset
from yolov5_ke.data.samples import Dataset
from yolov5_ke.engine.evaluation import Evaluator
from yolov5_ke.engine.predictor import Predictor
from yolov5_ke.engine.runtimes.choose import model_file, open_runtime
from yolov5_ke.engine.runtimes.in_openvino import OpenVinoRuntime, read_model
from yolov5_ke.models.config import read_config
from yolov5_ke.models.network import Network
from yolov5_ke.models.weights import save_weights
from yolov5_ke.utils.console import log, table
from yolov5_ke.utils.photos import find_photos, read_photo, resize

from .peer import NAMES, SIZE, Peer, PeerRuntime
from .timing import command, compare, script

Models = Mapping[str, str | Path]
_INT8 = "edge, INT8"


def load_peer(data: Path) -> Peer:
    photos = load_dataset([str(data / "cplid")], "unseen").part("train")[::20]
    return Peer(data / "peers" / "yolo26n-cplid.onnx", [each.path for each in photos])


def in_int8(weights: str, data: Path, scratch: str) -> Path:
    """At a fixed size, as the peer is. `detect.py` frees it again."""
    settings = {"include": "openvino", "int8": True, "imgsz": SIZE[::-1], "data": data / "cplid"}
    return yolov5_ke.export(weights=weights, project=scratch, **settings).files["openvino"]


def compare_networks(models: Models, peer: Peer, cplid: Dataset) -> None:
    runtimes = {name: open_runtime(path, device="cpu") for name, path in models.items()}
    image = resize(read_photo(cplid.part("val")[0].path), SIZE)
    fixed = {f"{_INT8}, fixed size": OpenVinoRuntime(read_model(model_file(models[_INT8])))}
    ours = {name: partial(runtime, image[None]) for name, runtime in (fixed | runtimes).items()}
    compare("The network alone, 640×480", {**ours, **peer.networks(image)}, rounds=6, repeats=12)

    evaluator = Evaluator(cplid.part("val"), cplid.names, 2, partial(Predictor, imgsz=max(SIZE)), keep=True)
    runtimes |= {f"YOLO26n, {name}": PeerRuntime(model) for name, model in peer.models.items()}
    scores = {name: evaluator.score(runtime) for name, runtime in runtimes.items()}
    rows = [[name, f"{100 * each.map50:.1f} / {100 * each.map:.1f}"] for name, each in scores.items()]
    print(table([["That same pass on CPLID unseen", "mAP@0.5 / @0.5:0.95"], *rows]), end="\n\n", flush=True)


def compare_commands(edge: str | Path, peer: Peer, yolo: str, folder: Path, scratch: Path) -> None:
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


def main(data: Path, edge: str = "insulators-edge", int8: Path | None = None, yolo: str = "") -> None:
    log.setLevel(logging.ERROR)
    peer = load_peer(data)
    with tempfile.TemporaryDirectory() as scratch:
        models: Models = {
            _INT8: int8 or in_int8(edge, data, scratch),
            "edge, float": edge,
            "default, float": DEFAULT_WEIGHTS,
        }
        compare_networks(models, peer, load_dataset([str(data / "cplid")], "unseen"))
        compare_commands(models[_INT8], peer, yolo, data / "cplid" / "Defective_Insulators" / "images", Path(scratch))


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
