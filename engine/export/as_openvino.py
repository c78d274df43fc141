"""`NAME_openvino_model/`."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...utils.boxes import Array
from ...utils.files import write_atomic
from ..runtimes.base import READER_FOLDER, Runtime
from ..runtimes.in_openvino import OpenVinoRuntime, at_fixed_size, open_model, read_model
from ..runtimes.quiet import import_quietly
from .base import ExportJob, QuantisableExport, with_its_reader
from .int8 import quantise_with_nncf


class OpenVinoExport(QuantisableExport):
    packages = ("openvino",)

    def __init__(self, job: ExportJob) -> None:
        super().__init__(job)
        self._graphs = [read_model(graph.SerializeToString()) for graph in job.graphs]

    def runtime(self) -> Runtime:
        return with_its_reader([open_model(graph) for graph in self._as_written()])

    def fixed_runtime(self) -> Runtime | None:
        return OpenVinoRuntime(self._as_written()[0]) if self.job.shape else None

    def quantise(self, images: Sequence[Sequence[Array]]) -> None:
        self._graphs = [quantise_with_nncf(graph, seen) for graph, seen in zip(self._graphs, images, strict=True)]

    def write(self, stem: Path) -> Path:
        folder = stem.with_name(f"{stem.name}_openvino_model")
        with tempfile.TemporaryDirectory() as scratch:
            for graph, name in zip(self._as_written(), (stem.name, f"{READER_FOLDER}/reader"), strict=False):
                import_quietly("openvino").save_model(graph, Path(scratch, "model.xml"), compress_to_fp16=self.job.half)
                for suffix in ("bin", "xml"):
                    write_atomic(folder / f"{name}.{suffix}", Path(scratch, f"model.{suffix}").read_bytes())
        return folder

    def _as_written(self) -> list[Any]:
        detector, *readers = self._graphs
        return [at_fixed_size(detector, self.job.shape) if self.job.shape else detector, *readers]
