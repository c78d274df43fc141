"""Parsing the XML and JSON files that labels come in."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from ...utils.errors import InputError
from ...utils.files import read_bytes

_MAX_JSON_BYTES = 1 << 30


def parse_xml(path: Path, most_bytes: int) -> Element:
    """With its tags in lower case, and without their namespaces."""
    try:
        root = ElementTree.fromstring(read_bytes(path, most_bytes).lstrip())
    except (ParseError, DefusedXmlException, ValueError, LookupError) as error:
        raise InputError(f"{path}: not readable XML: {error}") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    return root


def parse_json(path: Path) -> dict[str, Any]:
    """Empty for JSON that is no object."""
    try:
        content = json.loads(read_bytes(path, _MAX_JSON_BYTES))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    return content if isinstance(content, dict) else {}


@contextmanager
def refusing_faults(path: Path, form: str) -> Iterator[None]:
    """A key that is missing, or a value of the wrong kind, becomes one error that names the file."""
    try:
        yield
    except (LookupError, TypeError, ValueError, OverflowError, AttributeError, InputError) as error:
        fault = f"it lacks the key or id {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: not a valid {form} file: {fault}") from None
