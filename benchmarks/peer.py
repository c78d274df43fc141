"""YOLO26n, from its ONNX export of a fixed 640×480, in each runtime and precision."""

import itertools
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from yolov5_ke.data.classes import default_classes
from yolov5_ke.engine.runtimes.base import Description, Runtime, as_input
from yolov5_ke.engine.runtimes.in_openvino import compile_for_bytes, read_model
from yolov5_ke.engine.runtimes.quiet import import_quietly
from yolov5_ke.models.card import Card
from yolov5_ke.utils.boxes import Array
from yolov5_ke.utils.photos import fitted_size, pad_to, read_photo, resize, size_of
from yolov5_ke.utils.threads import prefetch_map, usable_cores
from yolov5_ke.utils.yaml_files import write_yaml

from .timing import Jobs

SIZE = 640, 480
NAMES = ["insulator", "defect"]
_OVERLAP = 0.2


class PeerRuntime(Runtime):
    title = "YOLO26n"

    def __init__(self, model: Any) -> None:
        super().__init__(Description(Card(default_classes(NAMES)), max(SIZE), 32, {}))
        self._request = compile_for_bytes(model, half=True, many_photos=False).create_infer_request()

    def __call__(self, images: Array) -> Array:
        (image,) = images
        scale = min(SIZE[0] / image.shape[1], SIZE[1] / image.shape[0])
        canvas, corner = pad_to(resize(image, fitted_size(size_of(image), int(scale * max(image.shape)))), SIZE)
        rows = self._request.infer(canvas[None], share_inputs=True)[0][0].T
        return np.column_stack([(rows[:, :4] - (*corner, 0, 0)) / scale, np.ones(len(rows)), rows[:, 4:]])[None]


class Peer:
    def __init__(self, onnx_file: Path, photos: Sequence[Path]) -> None:
        """`photos` calibrate the INT8 form."""
        nncf, self._file = import_quietly("nncf"), onnx_file
        inputs = [as_input(resize(read_photo(photo), SIZE)[None]) for photo in photos]
        self.models = {"float": read_model(onnx_file)}
        self.models["INT8"] = nncf.quantize(self.models["float"], nncf.Dataset(inputs), subset_size=len(inputs))
        self._tiles = import_quietly("openvino").AsyncInferQueue(compile_for_bytes(self.models["INT8"], True, True))

    def networks(self, image: Array) -> Jobs:
        session = import_quietly("onnxruntime").InferenceSession(self._file)
        inputs = {session.get_inputs()[0].name: as_input(image[None])}
        requests = {
            name: compile_for_bytes(model, True, False).create_infer_request() for name, model in self.models.items()
        }
        jobs = {
            f"YOLO26n, {name}": partial(each.infer, image[None], share_inputs=True) for name, each in requests.items()
        }
        return jobs | {"YOLO26n, ONNX Runtime": partial(session.run, None, inputs)}

    def run_on_tiles(self, photos: Sequence[Path]) -> None:
        """Decoding and the INT8 network only, with every core busy."""
        for image in prefetch_map(read_photo, photos, usable_cores()):
            for left, top in itertools.product(*map(_tile_starts, size_of(image), SIZE)):
                self._tiles.start_async(np.ascontiguousarray(image[None, top : top + SIZE[1], left : left + SIZE[0]]))
        self._tiles.wait_all()

    def predict_words(self, yolo: str, source: Path, scratch: Path) -> list[object]:
        """Ultralytics' own command on this network in OpenVINO, from photos to label files."""
        folder = scratch / "peer_openvino_model"
        import_quietly("openvino").save_model(self.models["float"], folder / "peer.xml")
        facts = {"task": "detect", "stride": 32, "batch": 1, "imgsz": list(SIZE[::-1]), "names": dict(enumerate(NAMES))}
        write_yaml(folder / "metadata.yaml", facts)
        settings = {"model": folder, "source": source, "imgsz": "480,640", "project": scratch}
        settings |= {"save": False, "save_txt": True}
        return [yolo, "detect", "predict", *(f"{key}={value}" for key, value in settings.items())]


def _tile_starts(length: int, tile: int) -> list[int]:
    count = math.ceil((length - tile) / (tile * (1 - _OVERLAP))) + 1
    return [round(start) for start in np.linspace(0, length - tile, count)]
