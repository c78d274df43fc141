"""Running a network for the predictor, which itself knows only NumPy."""

from collections.abc import Mapping
from typing import Any

import torch

from ..models.network import Network
from ..utils.boxes import Array
from .hardware import has_bfloat16


class TorchRuntime:
    def __init__(self, network: Network, half: bool = False) -> None:
        """Runs on the network's device. `half` means float16 on a GPU, and bfloat16 on a CPU that has it."""
        self.names, self.imgsz, self.stride = network.names, network.imgsz, network.stride
        self.history: Mapping[str, Any] = network.history
        self.device = network.device
        self.batch_size = 4 if self.device.type == "cpu" else 16
        on_cpu = torch.bfloat16 if has_bfloat16(self.device) else torch.float32
        self.dtype = torch.float32 if not half else on_cpu if self.device.type == "cpu" else torch.float16
        self.network = network.fused().to(self.dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.network.head.anchors = network.head.anchors.clone()

    @torch.inference_mode()
    def __call__(self, pictures: Array) -> Array:
        images = torch.from_numpy(pictures).to(self.device).permute(0, 3, 1, 2).to(self.dtype).div_(255)
        rows: Array = self.network.head.decode(self.network(images)).cpu().numpy()
        return rows
