"""The fonts that names are drawn in. They come with the requirements, since a server has none of its own."""

import functools
import importlib.util
import unicodedata
from pathlib import Path

from .errors import InputError

_FILES = {"matplotlib": "mpl-data/fonts/ttf/DejaVuSans.ttf", "noto_cjk_sans_otc": "NotoSansCJK-Regular.ttc"}
_SIMPLIFIED_CHINESE_FACE = 2


def font_for(text: str) -> Path:
    """DejaVu covers Latin, Greek and Cyrillic; Noto adds Chinese, Japanese and Korean."""
    package = "noto_cjk_sans_otc" if any(map(_is_east_asian, text)) else "matplotlib"
    if not (folder := _folder_of(package)):
        raise InputError(f"drawing '{text}' needs a font that is not installed: pip install {package}")
    return folder / _FILES[package]


def plain_fonts() -> tuple[Path, Path]:
    """Regular and bold."""
    return _plain_font(), _plain_font().with_stem("DejaVuSans-Bold")


def has_plain_letters(text: str) -> bool:
    return _letters_of(_plain_font()).issuperset(map(ord, text))


def fonts_covering(letters: frozenset[str]) -> list[tuple[Path, int]]:
    """Further fonts, each with the number of its face, for the letters that the plain font lacks."""
    lacking, fonts = {each for each in letters if not has_plain_letters(each)}, []
    if any(map(_is_east_asian, lacking)) and _folder_of("noto_cjk_sans_otc"):
        lacking = {each for each in lacking if not _is_east_asian(each)}
        fonts.append((font_for("中"), _SIMPLIFIED_CHINESE_FACE))
    for path in (
        sorted(folder.glob("NotoSans[A-Z]*.ttf")) if lacking and (folder := _folder_of("manimgx_fonts")) else ()
    ):
        if covered := {each for each in lacking if ord(each) in _letters_of(path)}:
            lacking -= covered
            fonts.append((path, 0))
    return fonts


@functools.cache
def _plain_font() -> Path:
    return font_for("")


def _is_east_asian(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) in ("W", "F", "H")


def _folder_of(package: str) -> Path | None:
    spec = importlib.util.find_spec(package)  # finding it spares the import
    return Path(spec.origin).parent if spec and spec.origin else None


@functools.cache
def _letters_of(path: Path) -> frozenset[int]:
    from fontTools.ttLib import TTFont

    with TTFont(path, lazy=True) as font:
        return frozenset(font.getBestCmap())
