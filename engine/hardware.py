"""Choosing the device, and the settings under which it is fastest."""

import os

import torch

from ..utils.errors import InputError


def select_device(name: str = "") -> torch.device:
    """`cpu`, `mps`, a GPU's number, or nothing for the first GPU if there is one."""
    wanted = str(name).strip().lower().removeprefix("cuda:")
    if wanted == "cpu" or (not wanted and not torch.cuda.is_available()):
        return torch.device("cpu")
    if wanted == "mps" and torch.backends.mps.is_available():
        return torch.device("mps")
    number = os.environ.get("LOCAL_RANK", "0") if wanted in ("", "cuda") else wanted
    if "," in number and "LOCAL_RANK" in os.environ:
        number = number.split(",")[int(os.environ["LOCAL_RANK"]) % (number.count(",") + 1)].strip()
    if not (number.isdecimal() and int(number) < torch.cuda.device_count()):
        gpus = [str(index) for index in range(torch.cuda.device_count())]
        raise InputError(f"--device {name} is not available; choose one of: {', '.join(['cpu', *gpus])}")
    torch.cuda.set_device(int(number))
    return torch.device("cuda", int(number))


def has_bfloat16(device: torch.device) -> bool:
    """Whether it is done in hardware; emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def spare_memory(device: torch.device) -> int:
    """Bytes that training photos may take up unasked."""
    return torch.cuda.mem_get_info(device)[0] // 4 if device.type == "cuda" else 2 << 30
