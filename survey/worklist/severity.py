"""How urgent missing discs are, by the share of their chain that they make up."""

import re
from collections.abc import Mapping
from pathlib import Path

from ...utils.errors import InputError
from ...utils.files import error_context
from ...utils.validation import parse_mapping
from ...utils.yaml_files import read_yaml
from .edits import SEVERITIES

USUAL_SEVERITIES = {"medium": 0.0, "high": 5.0, "critical": 15.0}
"""The percentage of a chain's discs from which each applies."""


def severity_of(missing: int, discs: int, table: Mapping[str, float]) -> str:
    """Below every row of the table it is the lowest severity."""
    reached = (name for name, percent in table.items() if 100 * missing >= percent * discs)
    return max(reached, key=SEVERITIES.index, default=SEVERITIES[0])


def read_severities(path: Path) -> dict[str, float]:
    if not path.is_file():
        raise InputError(f"{path}: no such file of severities")
    content = read_yaml(path)
    with error_context(path):
        given = {
            name: str(value).strip() for name, value in parse_mapping(content, SEVERITIES).items() if value is not None
        }
        table = {name: _percent(name, given[name]) for name in SEVERITIES if name in given}
        if not table:
            raise InputError("it gives no severity; write lines such as 'critical: 15%'")
        if 0 < max(table.values()) <= 1 and not any("%" in text for text in given.values()):
            raise InputError(
                "its numbers could be shares or percentages; write them with a sign, as in 'critical: 15%'"
            )
        if list(table.values()) != sorted(set(table.values())):
            raise InputError("each severity must begin at a higher percentage than the one below it")
    return table


def _percent(name: str, text: str) -> float:
    number = re.fullmatch(r"(\d{1,3}(?:[.,]\d*)?)\s*%?", text)
    if not number or (percent := float(number[1].replace(",", "."))) > 100:
        raise InputError(f"'{name}' must be a percentage from 0 to 100, such as 15%, not '{text:.40}'")
    return percent
