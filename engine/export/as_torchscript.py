"""`NAME.torchscript`, and `NAME_reader.torchscript` for programs that run the two networks themselves."""

import io
import json
from pathlib import Path

import torch
from torch import Tensor, nn

from ...models.network import Network
from ...utils.files import write_atomic
from ..runtimes.base import DESCRIPTION_KEY, READER_KEY, Description, Runtime
from ..runtimes.in_torchscript import TorchScriptRuntime
from .base import Export, ExportJob
from .portable import portable, traced


class _InATuple(nn.Module):
    """As YOLOv5's, whose C++ users unpack one."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, images: Tensor) -> tuple[Tensor]:
        return (self.module(images),)


class TorchScriptExport(Export):
    def __init__(self, job: ExportJob) -> None:
        super().__init__(job)
        self._reader = self._saved(job.model.reader, job.descriptions[1]) if job.model.reader else b""
        self._detector = self._saved(job.model.detector, job.descriptions[0], self._reader)

    def _saved(self, network: Network, description: Description, reader: bytes = b"") -> bytes:
        batch, height, width = self.job.shape or (1, network.imgsz, network.imgsz)
        yolov5s = {
            "shape": [batch, 3, height, width],
            "stride": network.stride,
            "names": dict(enumerate(network.names)),
        }
        extras = {DESCRIPTION_KEY: description.as_json(), READER_KEY: reader, "config.txt": json.dumps(yolov5s)}
        content = io.BytesIO()
        torch.jit.save(traced(_InATuple(portable(network)), network.stride), content, extras)
        return content.getvalue()

    def runtime(self) -> Runtime:
        return TorchScriptRuntime(self._detector, torch.device("cpu"))

    def write(self, stem: Path) -> Path:
        if self._reader:
            write_atomic(stem.with_name(f"{stem.name}_reader.torchscript"), self._reader)
        write_atomic(path := stem.with_name(f"{stem.name}.torchscript"), self._detector)
        return path
