"""PyTorch Hub's entry points.

model = torch.hub.load("PATH/TO/THIS/FOLDER", "insulators", source="local")
model = torch.hub.load("PATH/TO/THIS/FOLDER", "custom", "last.safetensors", source="local")
"""

from pathlib import Path as _Path
from typing import Any as _Any

import yolov5_ke
from yolov5_ke.commands import hub as _hub


def custom(path: str | _Path, autoshape: bool = True, device: object = None, **options: _Any) -> _Any:
    """Weights, an export or a YOLOv5 .pt. Without `autoshape` it is the detector's `nn.Module`."""
    name = "" if device is None else str(device)
    if not autoshape:
        return yolov5_ke.load_network(path, device=name or "cpu")
    return _hub.HubModel.of(yolov5_ke.load(path, device=name, **options))


def insulators(**options: _Any) -> _Any:
    """The default model."""
    return custom("insulators", **options)


def insulators_edge(**options: _Any) -> _Any:
    """The small model."""
    return custom("insulators-edge", **options)
