"""Running a TorchScript export."""

import io
import warnings

import torch

from ...utils.boxes import Array
from ...utils.errors import InputError
from .base import DESCRIPTION_KEY, READER_KEY, Description, Runtime, as_input


class TorchScriptRuntime(Runtime):
    title = "TorchScript"

    def __init__(self, content: bytes, device: torch.device) -> None:
        extras = {DESCRIPTION_KEY: b"", READER_KEY: b""}
        try:
            with warnings.catch_warnings(action="ignore"):  # that TorchScript is deprecated
                self._module = torch.jit.load(io.BytesIO(content), device, extras)
        except (RuntimeError, ValueError):
            raise InputError("it is damaged, or no model that TorchScript reads") from None
        super().__init__(Description.from_json(extras[DESCRIPTION_KEY].decode(errors="replace")))
        self.device = device
        self.reader = TorchScriptRuntime(extras[READER_KEY], device) if extras[READER_KEY] else None

    @torch.inference_mode()
    def __call__(self, images: Array) -> Array:
        # Its optimiser would compile the graph again for each new shape.
        with torch.jit.optimized_execution(False):  # type: ignore[attr-defined]
            rows: Array = self._module(torch.from_numpy(as_input(images)).to(self.device))[0].cpu().numpy()
        return rows
