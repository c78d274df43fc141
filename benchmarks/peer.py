"""YOLO26n, from its ONNX export of a fixed 640×480, in each runtime and precision."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from yolov5_ke.data.classes import default_classes
from yolov5_ke.engine.runtimes.base import Description, Runtime, as_input
from yolov5_ke.engine.runtimes.quiet import import_quietly
from yolov5_ke.models.card import Card
from yolov5_ke.utils.boxes import Array
from yolov5_ke.utils.photos import fitted_size, pad_to, resize, size_of
from yolov5_ke.utils.yaml_files import write_yaml

from .timing import Jobs

SIZE = 640, 480
NAMES = ["insulator", "defect"]


class Peer(Runtime):
    title = "YOLO26n"

    def __init__(self, onnx_file: str) -> None:
        super().__init__(Description(Card(default_classes(NAMES)), max(SIZE), 32, {}))
        self._file, self._openvino = onnx_file, import_quietly("openvino")
        self._model = self._openvino.Core().read_model(onnx_file)
        self._request = self._openvino.Core().compile_model(self._model, "CPU").create_infer_request()

    def __call__(self, images: Array) -> Array:
        (image,) = images
        scale = min(SIZE[0] / image.shape[1], SIZE[1] / image.shape[0])
        canvas, corner = pad_to(resize(image, fitted_size(size_of(image), int(scale * max(image.shape)))), SIZE)
        rows = self._request.infer(as_input(canvas[None]))[0][0].T
        return np.column_stack([(rows[:, :4] - (*corner, 0, 0)) / scale, np.ones(len(rows)), rows[:, 4:]])[None]

    def networks(self, images: Sequence[Array]) -> Jobs:
        """`images`, of SIZE, calibrate the INT8 form."""
        nncf, inputs = import_quietly("nncf"), [as_input(image[None]) for image in images]
        session = import_quietly("onnxruntime").InferenceSession(self._file)
        jobs = {"YOLO26n, ONNX Runtime": partial(session.run, None, {session.get_inputs()[0].name: inputs[0]})}
        int8 = nncf.quantize(self._model, nncf.Dataset(inputs), subset_size=len(inputs))
        for name, model in (("float", self._model), ("INT8", int8)):
            compiled = self._openvino.Core().compile_model(model, "CPU", {"PERFORMANCE_HINT": "LATENCY"})
            jobs[f"YOLO26n, {name}"] = partial(compiled.create_infer_request().infer, inputs[0], share_inputs=True)
        return jobs

    def predict_words(self, yolo: str, source: Path, scratch: Path) -> list[object]:
        """Ultralytics' own command on this network in OpenVINO, from photos to label files."""
        folder = scratch / "peer_openvino_model"
        self._openvino.save_model(self._model, folder / "peer.xml")
        facts = {"task": "detect", "stride": 32, "batch": 1, "imgsz": list(SIZE[::-1]), "names": dict(enumerate(NAMES))}
        write_yaml(folder / "metadata.yaml", facts)
        settings = {"model": folder, "source": source, "imgsz": "480,640", "project": scratch}
        settings |= {"save": False, "save_txt": True}
        return [yolo, "detect", "predict", *(f"{key}={value}" for key, value in settings.items())]
