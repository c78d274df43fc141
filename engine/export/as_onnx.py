"""`NAME.onnx`, and `NAME_reader.onnx` for programs that run the two networks themselves."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...utils.boxes import Array
from ...utils.files import write_atomic
from ..runtimes.base import Runtime
from ..runtimes.fixed_size import simplified, with_fixed_size
from ..runtimes.in_onnxruntime import OnnxRuntime
from ..runtimes.to_onnx import with_reader
from .base import ExportJob, QuantisableExport, with_its_reader
from .int8 import quantise_onnx


class OnnxExport(QuantisableExport):
    def __init__(self, job: ExportJob) -> None:
        super().__init__(job)
        self._graphs = [simplified(graph) if job.simplify or job.shape else graph for graph in job.graphs]

    def runtime(self) -> Runtime:
        return with_its_reader([OnnxRuntime(graph.SerializeToString()) for graph in self._graphs])

    def fixed_runtime(self) -> Runtime | None:
        return OnnxRuntime(self._detector().SerializeToString()) if self.job.shape else None

    def quantise(self, images: Sequence[Sequence[Array]]) -> None:
        self._graphs = [quantise_onnx(graph, seen) for graph, seen in zip(self.job.graphs, images, strict=True)]

    def write(self, stem: Path) -> Path:
        reader = next(iter(self._graphs[1:]), None)
        if reader:
            write_atomic(stem.with_name(f"{stem.name}_reader.onnx"), reader.SerializeToString())
        write_atomic(path := stem.with_name(f"{stem.name}.onnx"), with_reader(self._detector(), reader))
        return path

    def _detector(self) -> Any:
        return with_fixed_size(self._graphs[0], self.job.shape) if self.job.shape else self._graphs[0]
