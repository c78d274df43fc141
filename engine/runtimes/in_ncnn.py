"""Running an exported model in NCNN, on the CPU."""

from pathlib import Path

import numpy as np

from ...utils.boxes import Array
from ...utils.errors import InputError
from ...utils.files import read_text
from ...utils.threads import usable_cores
from .base import READER_FOLDER, Description, Runtime, as_input, missing_reader
from .quiet import import_quietly

NCNN_FILES = "model.ncnn.param", "model.ncnn.bin"
DESCRIPTION_FILE = "metadata.json"


def open_in_ncnn(folder: Path) -> Runtime:
    runtime = NcnnRuntime(folder)
    if runtime.needs_reader:
        if not (folder / READER_FOLDER).is_dir():
            raise missing_reader()
        runtime.reader = NcnnRuntime(folder / READER_FOLDER)
    return runtime


class NcnnRuntime(Runtime):
    title = "NCNN"

    def __init__(self, folder: Path) -> None:
        described = folder / DESCRIPTION_FILE
        description = Description.from_json(read_text(described) if described.is_file() else None)
        super().__init__(description)
        self.needs_reader = description.has_reader
        self._ncnn = import_quietly("ncnn")
        self._net = self._ncnn.Net()
        settings = self._net.opt
        settings.num_threads, settings.use_vulkan_compute = usable_cores(), False
        settings.use_fp16_packed = settings.use_fp16_storage = settings.use_fp16_arithmetic = False
        settings.use_bf16_storage = False
        layers, weights = (str(folder / name) for name in NCNN_FILES)
        if self._net.load_param(layers) or self._net.load_model(weights):
            raise InputError("it is damaged, or has a layer that NCNN lacks")

    def __call__(self, images: Array) -> Array:
        return np.stack([self._run(image) for image in as_input(images)])

    def _run(self, image: Array) -> Array:
        with self._net.create_extractor() as extractor:
            extractor.input("in0", self._ncnn.Mat(image).clone())
            status, output = extractor.extract("out0")
            if status:
                raise InputError(f"NCNN can't run it on {image.shape[2]}×{image.shape[1]} pixels")
            return np.array(output)
