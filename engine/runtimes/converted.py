"""ONNX copies of weights files, kept in the user's cache folder so that only a first run waits for torch."""

import contextlib
import hashlib
import os
from pathlib import Path

from ...utils.files import PACKAGE_ROOT, write_atomic

_MOST_KEPT = 16


def as_onnx(weights: Path) -> bytes:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "yolov5-ke")
    key = _key(weights)
    for copy in folder.glob(f"{key}-*.onnx"):
        with contextlib.suppress(OSError):
            if (content := copy.read_bytes()) and copy.stem == _name(key, content):
                return content

    from ...models.weights import load_model
    from .to_onnx import to_onnx

    content = to_onnx(load_model(weights))
    with contextlib.suppress(OSError):  # without a cache, every run converts
        write_atomic(folder / f"{_name(key, content)}.onnx", content)
        for old in sorted(folder.glob("*.onnx"), key=os.path.getmtime)[:-_MOST_KEPT]:
            old.unlink()
    return content


def _key(weights: Path) -> str:
    """The weights and the code that gives them their meaning, since users edit blocks."""
    code = [
        *PACKAGE_ROOT.glob("models/**/*.py"),
        *Path(__file__).parent.glob("*.py"),
        PACKAGE_ROOT / "data" / "classes.py",
    ]
    digest = hashlib.sha256(weights.read_bytes())
    for file in sorted(code):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:24]


def _name(key: str, content: bytes) -> str:
    return f"{key}-{hashlib.sha256(content).hexdigest()[:16]}"
