"""Running an exported model in ONNX Runtime, on the CPU."""

import base64
from pathlib import Path

from ...utils.boxes import Array
from ...utils.errors import InputError
from ...utils.threads import usable_cores
from .base import DESCRIPTION_KEY, INPUT_NAME, READER_KEY, Description, Runtime, as_input
from .quiet import import_quietly


class OnnxRuntime(Runtime):
    title = "ONNX Runtime"

    def __init__(self, source: Path | bytes, many_photos: bool = False) -> None:
        onnxruntime = import_quietly("onnxruntime")
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads, self.streams = (1, usable_cores()) if many_photos else (usable_cores(), 1)
        settings.log_severity_level = 3
        # Spinning threads would take the cores that read and write photos.
        settings.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._session = onnxruntime.InferenceSession(source, settings, ["CPUExecutionProvider"])
        except Exception:  # its errors share no base class
            raise InputError("it is damaged, or no model that ONNX Runtime reads") from None
        metadata = self._session.get_modelmeta().custom_metadata_map
        super().__init__(Description.from_json(metadata.get(DESCRIPTION_KEY)))
        if READER_KEY in metadata:
            self.reader = OnnxRuntime(base64.b64decode(metadata[READER_KEY]), many_photos)
        batch, _, height, width = self._session.get_inputs()[0].shape
        self.fixed_shape = (batch, height, width) if all(isinstance(n, int) for n in (batch, height, width)) else None
        self._warm_up()

    def __call__(self, images: Array) -> Array:
        return self._session.run(None, {INPUT_NAME: as_input(images)})[0]
