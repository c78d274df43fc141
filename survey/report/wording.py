"""The words that a crew reads. Each language is one table in `words/`, which the page's scripts read too."""

import functools
from pathlib import Path
from typing import Any

from ...utils.yaml_files import read_yaml


@functools.cache
def word_table(language: str = "en") -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("words") / f"{language}.yaml")


def words(key: str, language: str = "en", **values: object) -> str:
    """`key` is `section.name`. An entry that is a pair has the form for a `count` of one, and the form for others."""
    section, _, name = key.partition(".")
    entry = word_table(language)[section][name]
    return str(entry[values["count"] != 1] if isinstance(entry, list) else entry).format(**values)
