"""`NAME_ncnn_model/`, converted from TorchScript by pnnx."""

import subprocess
import tempfile
from pathlib import Path

from ...models.network import Network
from ...utils.files import write_atomic
from ..runtimes.base import READER_FOLDER, Runtime
from ..runtimes.in_ncnn import DESCRIPTION_FILE, NCNN_FILES, open_in_ncnn
from ..runtimes.quiet import ConversionError, import_quietly
from .base import Export, ExportJob
from .portable import NCNN_STAND_INS, portable, traced

_HALF_TOLERANCE = 0.05


class NcnnExport(Export):
    packages = "pnnx", "ncnn"

    def __init__(self, job: ExportJob) -> None:
        super().__init__(job)
        self.tolerance = _HALF_TOLERANCE if job.half else self.tolerance
        self._files: dict[Path, bytes] = {}
        parts = zip(job.model.networks.values(), job.descriptions, ("", READER_FOLDER), strict=False)
        for network, description, folder in parts:
            files = {**_converted(network, job.half), DESCRIPTION_FILE: description.as_json().encode()}
            self._files |= {Path(folder, name): content for name, content in files.items()}

    def runtime(self) -> Runtime:
        with tempfile.TemporaryDirectory() as scratch:
            return open_in_ncnn(self.write(Path(scratch, "model")))

    def write(self, stem: Path) -> Path:
        folder = stem.with_name(f"{stem.name}_ncnn_model")
        for name, content in self._files.items():
            write_atomic(folder / name, content)
        return folder


def _converted(network: Network, half: bool) -> dict[str, bytes]:
    # Its Python wrapper would also run the script that it generates. Two shapes leave the sizes free.
    stride = network.stride
    shapes = f"inputshape=[1,3,{2 * stride},{3 * stride}]", f"inputshape2=[1,3,{5 * stride},{4 * stride}]"
    with tempfile.TemporaryDirectory() as scratch:
        traced(portable(network, NCNN_STAND_INS), stride).save(str(Path(scratch, "model.pt")))
        command = [import_quietly("pnnx").EXEC_PATH, "model.pt", *shapes, f"fp16={half:d}"]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, errors="replace")
        if done.returncode or not all(Path(scratch, name).is_file() for name in NCNN_FILES):
            raise ConversionError(f"pnnx failed: {done.stderr.strip().rpartition(chr(10))[2]:.200}")
        files = {name: Path(scratch, name).read_bytes() for name in NCNN_FILES}
    # pnnx passes an operator that it can't convert through, under torch's name for it.
    layers = [line.split()[0] for line in files[NCNN_FILES[0]].decode().splitlines()[2:]]
    if unknown := [layer for layer in layers if not layer.isidentifier()]:
        raise ConversionError(f"NCNN has no layer for {unknown[0]}")
    return files
