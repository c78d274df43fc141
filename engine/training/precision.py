"""Mixed precision: bfloat16 where the processor has it, else float16 with a scaled loss, else float32."""

import contextlib

import torch

from ..hardware import has_bfloat16, has_float16

# The loss is summed over a batch, so it starts lower than is usual.
_FIRST_SCALE = 2.0**10


class Precision:
    def __init__(self, device: torch.device) -> None:
        self.device = device
        self.dtype = torch.bfloat16 if has_bfloat16(device) else torch.float16 if has_float16(device) else torch.float32
        self.scaler = torch.GradScaler(device.type, _FIRST_SCALE, enabled=self.dtype == torch.float16)

    def __str__(self) -> str:
        return str(self.dtype).removeprefix("torch.")

    def autocast(self) -> contextlib.AbstractContextManager[object]:
        if self.dtype == torch.float32:
            return contextlib.nullcontext()
        return torch.autocast(self.device.type, self.dtype, cache_enabled=False)
