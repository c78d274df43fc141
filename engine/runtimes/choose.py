"""From `--weights` to the fastest runtime here that gives PyTorch's results."""

import importlib.util
import shutil
from pathlib import Path

from ...models.shipped import find_weights
from ...utils.console import log
from ...utils.errors import InputError
from ...utils.files import error_context
from ..distributed import device_names
from .base import Runtime
from .converted import as_onnx
from .fixed_size import with_free_sizes
from .in_ncnn import NCNN_FILES, open_in_ncnn
from .in_onnxruntime import OnnxRuntime
from .in_openvino import open_in_openvino
from .quiet import ConversionError

_FASTEST_FIRST = ("openvino", "onnxruntime")


def open_runtime(
    weights: str | Path, kind: str = "auto", device: str = "", half: bool = False, many_photos: bool = False
) -> Runtime:
    path = model_file(weights)
    # The environment's default is for weights; these exports have only the CPU.
    is_for_cpu = path.name in NCNN_FILES or path.suffix.lower() in (".onnx", ".xml") or kind in _FASTEST_FIRST
    device = ",".join(names := device_names(device or "cpu" * is_for_cpu))
    on_cpu = set(names) <= {"cpu"}
    if path.name in NCNN_FILES:
        if kind != "auto" or not on_cpu:
            raise InputError(f"{weights}: this export runs on the CPU, in NCNN; leave --runtime and --device out")
        with error_context(path.parent):
            return open_in_ncnn(path.parent)
    if path.suffix.lower() == ".torchscript":
        if kind not in ("auto", "pytorch"):
            raise InputError(f"{weights}: this export runs in PyTorch; leave --runtime out")
        with error_context(path):
            return _in_torchscript(path, device)
    if path.suffix.lower() in (".onnx", ".xml"):
        if kind == "pytorch" or not on_cpu or (kind, path.suffix.lower()) == ("onnxruntime", ".xml"):
            raise InputError(f"{weights}: an export runs on the CPU, in OpenVINO or, if it is ONNX, in ONNX Runtime")
        with error_context(path):
            return exported_runtime(path, "openvino" if path.suffix.lower() == ".xml" else kind, half, many_photos)
    if kind not in ("auto", "pytorch") and not on_cpu:
        raise InputError(f"--runtime {kind} runs on the CPU only")
    if kind == "pytorch" or (kind == "auto" and (not on_cpu or not can_export() or (not device and _has_gpu()))):
        return _in_torch(path, device, half)
    try:
        return exported_runtime(as_onnx(path), kind, half, many_photos)
    except ModuleNotFoundError:
        raise _needs_torch(path) from None
    except (ConversionError, RuntimeError) as error:
        cause = str(error).splitlines()[0]
        if kind != "auto":
            raise InputError(f"{weights} can't run in {kind}: {cause}") from None
        log.warning(f"{weights} can't be converted, so it runs in PyTorch, which is slower: {cause}")
        return _in_torch(path, device, half)


def exported_runtime(model: Path | bytes, kind: str = "auto", half: bool = False, many_photos: bool = False) -> Runtime:
    if kind == "auto":
        kind = next(filter(importlib.util.find_spec, _FASTEST_FIRST), "onnxruntime")
    if isinstance(model, Path) and model.suffix.lower() == ".onnx":
        model = with_free_sizes(model)
    runtime = open_in_openvino(model, half, many_photos) if kind == "openvino" else OnnxRuntime(model, many_photos)
    if runtime.fixed_shape:
        raise InputError("another tool has fixed its input size; give the file that export.py wrote")
    return runtime


def can_export() -> bool:
    return bool(importlib.util.find_spec("onnx")) and any(map(importlib.util.find_spec, _FASTEST_FIRST))


def model_file(weights: str | Path) -> Path:
    """An OpenVINO or NCNN model may be named by its folder."""
    folder = Path(weights).expanduser()
    inside = [*folder.glob("*.xml"), *folder.glob(NCNN_FILES[1])] if str(weights) else []
    return inside[0] if len(inside) == 1 else find_weights(weights)


def _has_gpu() -> bool:
    """Looks for the driver first, since importing torch takes longer than a small job."""
    if not (shutil.which("nvidia-smi") or Path("/dev/nvidiactl").exists()) or not importlib.util.find_spec("torch"):
        return False
    from ..hardware import usable_gpus

    return bool(usable_gpus())


def _in_torch(path: Path, device: str, half: bool) -> Runtime:
    try:
        from ...models.weights import load_model
        from ..hardware import select_device
        from .pytorch import TorchRuntime
    except ModuleNotFoundError:
        raise _needs_torch(path) from None
    return TorchRuntime(load_model(path).to(select_device(device)), half)


def _in_torchscript(path: Path, device: str) -> Runtime:
    try:
        from ..hardware import select_device
        from .in_torchscript import TorchScriptRuntime
    except ModuleNotFoundError:
        raise _needs_torch(path) from None
    return TorchScriptRuntime(path.read_bytes(), select_device(device))


def _needs_torch(path: Path) -> InputError:
    return InputError(f"{path.name} needs torch; run export.py on a machine that has it, and give that to --weights")
