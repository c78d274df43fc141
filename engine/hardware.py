"""Choosing the device, and the settings under which it is fastest."""

import contextlib
import functools
import os
import re
from collections.abc import Iterator

import torch

from ..utils.console import log
from ..utils.errors import InputError
from .distributed import device_names

# These have float16, but no tensor cores to make it fast, and cuDNN has given NaN in it.
_WITHOUT_TENSOR_CORES = re.compile(r"GTX 16|\bT\d{3,4}\b")


def select_device(name: str = "") -> torch.device:
    """`cpu`, `mps`, a GPU's number, a list with one for each process, or nothing for the first GPU that works."""
    names = device_names(name)
    if names in ([], ["cuda"]):
        names = [str(index) for index in usable_gpus()] or names or ["cpu"]
    rank, processes = int(os.environ.get("LOCAL_RANK", 0)), int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    if set(names) == {"cpu"}:
        return torch.device("cpu")
    if "LOCAL_RANK" in os.environ and len(set(names[:processes])) < processes:
        raise InputError(f"{processes} processes need a GPU each, and have only {','.join(dict.fromkeys(names))}")
    if names[rank] == "mps" and torch.backends.mps.is_available():
        return torch.device("mps")
    if not (names[rank].isdecimal() and int(names[rank]) in usable_gpus()):
        choices = ["cpu", *["mps"] * torch.backends.mps.is_available(), *map(str, usable_gpus())]
        raise InputError(f"--device {names[rank]} is not available; choose one of: {', '.join(choices)}")
    torch.cuda.set_device(int(names[rank]))
    return torch.device("cuda", int(names[rank]))


def usable_gpus() -> list[int]:
    """Found without starting anything on any of them."""
    return [index for index in range(torch.cuda.device_count() if torch.cuda.is_available() else 0) if _runs_on(index)]


def _runs_on(index: int) -> bool:
    built = [found.groups() for name in torch.cuda.get_arch_list() if (found := re.match(r"(sm|compute)_(\d+)", name))]
    major, minor = torch.cuda.get_device_capability(index)
    # A binary serves later cards of its own major version, and PTX all later cards. ROCm lists neither.
    if not built or any(
        int(version) <= 10 * major + minor and (kind == "compute" or int(version) // 10 == major)
        for kind, version in built
    ):
        return True
    _warn_once(
        f"GPU {index}, {torch.cuda.get_device_name(index)}, is skipped: this torch has no kernels for its compute "
        f"capability, {major}.{minor}. pytorch.org has builds for other versions of CUDA"
    )
    return False


_warn_once = functools.cache(log.warning)


def has_bfloat16(device: torch.device) -> bool:
    """Whether it is done in hardware; emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return device.type == "cpu" and bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())


def has_float16(device: torch.device) -> bool:
    """Whether training gains from it."""
    if device.type != "cuda" or _WITHOUT_TENSOR_CORES.search(torch.cuda.get_device_name(device)):
        return False
    return torch.cuda.get_device_capability(device)[0] >= 7


@contextlib.contextmanager
def autotuning() -> Iterator[None]:
    """cuDNN times its algorithms for each new shape, which pays only for training's one shape."""
    before, torch.backends.cudnn.benchmark = torch.backends.cudnn.benchmark, True
    try:
        yield
    finally:
        torch.backends.cudnn.benchmark = before


def free_memory(device: torch.device) -> int | None:
    """Of a GPU, in bytes."""
    return torch.cuda.mem_get_info(device)[0] if device.type == "cuda" else None


def spare_memory(device: torch.device) -> int:
    """Bytes that training photos may take up unasked."""
    free = free_memory(device)
    return 2 << 30 if free is None else free // 4
