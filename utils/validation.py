"""Checking plain data from a YAML or JSON file against a typed record."""

from typing import TypeVar

import msgspec

from .errors import InputError

Record = TypeVar("Record")


def validated(content: object, kind: type[Record]) -> Record:
    try:
        return msgspec.convert(content, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from None
