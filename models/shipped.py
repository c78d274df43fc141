"""The models that come with the package."""

import re
from pathlib import Path

from ..utils.errors import InputError
from ..utils.files import check_size

MAX_WEIGHTS_BYTES = 4 << 30
_YOLOV5_RELEASE = "https://github.com/ultralytics/yolov5/releases/download/v7.0"
_FOLDER = Path(__file__).parent


def find_weights(name: str | Path) -> Path:
    """A file, or else a shipped model by its name."""
    shipped = {file.stem: file for file in sorted(_FOLDER.glob("*.safetensors"))}
    path = Path(name).expanduser()
    if path.is_file():
        check_size(path, MAX_WEIGHTS_BYTES)
        return path
    if found := shipped.get(str(name).lower().removesuffix(".safetensors")):
        return found
    if re.fullmatch(r"yolov5[nsmlx]6?(\.pt)?", path.name.lower()):
        raise InputError(
            f"{name}: no such weights file, and nothing is downloaded. Ultralytics offers it, under the AGPL, at "
            f"{_YOLOV5_RELEASE}/{path.stem.lower()}.pt; or leave --weights out"
        )
    raise InputError(f"{name}: no such weights file (nothing is downloaded; shipped: {', '.join(shipped)})")
