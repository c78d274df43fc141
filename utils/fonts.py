"""The fonts that class names are drawn in. Both come with the requirements, since a server has none of its own."""

import importlib.util
import unicodedata
from pathlib import Path

from .errors import InputError

_FILES = {"matplotlib": "mpl-data/fonts/ttf/DejaVuSans.ttf", "noto_cjk_sans_otc": "NotoSansCJK-Regular.ttc"}


def font_for(text: str) -> Path:
    """DejaVu covers Latin, Greek and Cyrillic; Noto adds Chinese, Japanese and Korean."""
    is_east_asian = any(unicodedata.east_asian_width(letter) in ("W", "F", "H") for letter in text)
    package = "noto_cjk_sans_otc" if is_east_asian else "matplotlib"
    spec = importlib.util.find_spec(package)  # finding it spares the import
    if spec is None or spec.origin is None:
        raise InputError(f"drawing '{text}' needs a font that is not installed: pip install {package}")
    return Path(spec.origin).parent / _FILES[package]
