"""A4 pages on which any script can be set. Lengths are in millimetres."""

import functools
import importlib.util
import logging
import unicodedata
from pathlib import Path

from fpdf import FPDF
from fpdf.fonts import TTFFont

from ....utils.console import log
from ....utils.fonts import fonts_covering, has_plain_letters, plain_fonts
from ....utils.names import printable

Colour = tuple[int, int, int]
INK, SOFT, RULE, PALE, ACCENT, WHITE = (
    (23, 33, 43),
    (91, 104, 117),
    (205, 213, 221),
    (243, 246, 248),
    (22, 89, 168),
    (255, 255, 255),
)
LEFT, WIDTH, TOP, BOTTOM = 16.0, 178.0, 18.0, 277.0
_LINE = 0.48
"""A line's height for each point of its size."""
_FIRST_SHAPED = 0x0530
"""Latin, Greek and Cyrillic come before this, and need no shaping."""


class Paper(FPDF):
    def __init__(self, running_title: str) -> None:
        super().__init__(format="A4")
        logging.getLogger("fontTools").setLevel(logging.ERROR)
        self.running_title, self._letters = running_title, set[str]()
        self._fallbacks: list[str] = []
        self.set_auto_page_break(False)
        self.c_margin = 0
        for style, path in zip(("", "B"), plain_fonts(), strict=True):
            self.add_font("plain", style, path)
        self.set_font("plain")

    def footer(self) -> None:
        if self.page > 1:
            self.rule(BOTTOM + 5)
            self.put(LEFT, BOTTOM + 7, self.running_title, WIDTH - 20, 7.5, SOFT, most_lines=1)
            self.put(LEFT + WIDTH - 20, BOTTOM + 7, str(self.page), 20, 7.5, SOFT, align="R")

    def rule(self, y: float, left: float = LEFT, width: float = WIDTH, colour: Colour = RULE) -> None:
        self.stroke(colour, 0.2)
        self.line(left, y, left + width, y)

    def stroke(self, colour: Colour, width: float) -> None:
        self.set_draw_color(colour)
        self.set_line_width(width)

    def fill(self, x: float, y: float, width: float, height: float, colour: Colour) -> None:
        self.set_fill_color(colour)
        self.rect(x, y, width, height, "F")

    def put(
        self,
        x: float,
        y: float,
        text: str,
        width: float,
        size: float = 9,
        colour: Colour = INK,
        bold: bool = False,
        align: str = "L",
        most_lines: int = 30,
    ) -> float:
        """Sets wrapped text from its top left corner, and returns where it ends below."""
        self.set_text_color(colour)
        for line in self.lines(text, width, size, bold, most_lines):
            if align == "L" and self._is_plain(line):  # many times quicker than a cell
                self.text(x, y + 0.72 * size * _LINE, line)
            else:
                self.set_xy(x, y)
                self.cell(width, size * _LINE, line, align=align)
            y += size * _LINE
        return y

    def height_of(self, text: str, width: float, size: float = 9, bold: bool = False, most_lines: int = 30) -> float:
        return len(self.lines(text, width, size, bold, most_lines)) * size * _LINE

    def lines(self, text: str, width: float, size: float, bold: bool, most_lines: int) -> list[str]:
        text = unicodedata.normalize("NFC", printable(text[: 200 * most_lines])).replace("\t", " ")
        self._prepare(text)
        self.set_font("plain", "B" if bold else "", size)
        lines = [line for paragraph in text.splitlines() for line in self._wrapped(paragraph, width)]
        return lines if len(lines) <= most_lines else [*lines[: most_lines - 1], lines[most_lines - 1][:-1] + "…"]

    def _wrapped(self, paragraph: str, width: float) -> list[str]:
        """At spaces, or between any letters where there are none, as in Chinese."""
        lines = []
        while (whole := self._width_of(paragraph)) > width and len(paragraph) > 1:
            end = min(int(len(paragraph) * width / whole) + 2, len(paragraph) - 1)
            while end > 1 and self._width_of(paragraph[:end]) > width:
                end -= 1
            space = paragraph.rfind(" ", 1, end + 1)
            end = space if space > 0 and not _is_wide(paragraph[space : end + 1]) else end
            end -= end > 1 and unicodedata.category(paragraph[end]) in ("Po", "Pe", "Mn", "Mc")  # these start no line
            lines.append(paragraph[:end])
            paragraph = paragraph[end:].lstrip()
        return [*lines, paragraph]

    def _width_of(self, text: str) -> float:
        if self._is_plain(text) and isinstance(self.current_font, TTFFont):
            return float(sum(map(self.current_font.cw.__getitem__, map(ord, text))) * self.font_size / 1000)
        return self.get_string_width(text)

    def _is_plain(self, text: str) -> bool:
        return not self.text_shaping and (text.isascii() or has_plain_letters(text))

    def _prepare(self, text: str) -> None:
        """Large fonts and shaping are slow, so each is used only when a text needs it."""
        if not text.isascii() and (new := set(text) - self._letters):
            self._letters |= new
            for path, face in fonts_covering(frozenset(new - {"\n", "\r"})):
                self._add_fallback(path, face)
        needs_shaping = not text.isascii() and any(map(_needs_shaping, text)) and _can_shape()
        if needs_shaping != bool(self.text_shaping):
            self.set_text_shaping(needs_shaping)

    def _add_fallback(self, path: Path, face: int) -> None:
        if (name := "".join(filter(str.isalpha, path.stem))) not in self._fallbacks:
            self.add_font(name, "", path, collection_font_number=face)
            self._fallbacks.append(name)
            self.set_fallback_fonts(self._fallbacks, exact_match=False)


def _is_wide(text: str) -> bool:
    return any(unicodedata.east_asian_width(letter) in "WF" for letter in text)


@functools.cache
def _can_shape() -> bool:
    if not (has_shaper := bool(importlib.util.find_spec("uharfbuzz"))):  # as on Windows on Arm
        log.warning("without uharfbuzz, work_order.pdf misdraws Arabic, Hebrew and Indic text; use work_order.xlsx")
    return has_shaper


@functools.cache
def _needs_shaping(letter: str) -> bool:
    return ord(letter) >= _FIRST_SHAPED and unicodedata.category(letter)[0] in "LM" and not _is_wide(letter)
