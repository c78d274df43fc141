"""Importing OpenVINO, NNCF and ONNX Runtime. Each reports its use to its maker unless it is stopped first."""

import importlib
import os
import sys
from typing import Any

from ...utils.errors import InputError


def import_quietly(name: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    # Intel's libraries fall back to a stub when this import fails.
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    try:
        module = importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise InputError(f"this needs a package that is not installed: pip install {error.name}") from None
    if name == "onnxruntime":
        module.disable_telemetry_events()
    return module
