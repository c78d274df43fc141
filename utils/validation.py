"""Checking plain data against typed records. A field states its own limits, with `Meta` or `Literal`."""

import functools
import math
from collections.abc import Collection
from contextlib import suppress
from dataclasses import MISSING, fields
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import msgspec
from msgspec import Meta, inspect

from .errors import InputError, suggestion

Record = TypeVar("Record")

Share = Annotated[float, Meta(ge=0, le=1)]
NonNegative = Annotated[float, Meta(ge=0)]

_IN_WORDS = {inspect.StrType: "text", inspect.ListType: "a list", inspect.BoolType: "true or false"}


def validated(content: object, kind: type[Record]) -> Record:
    """A record that the program stored."""
    try:
        return msgspec.convert(content, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from None


def parse_record(content: object, kind: type[Record]) -> Record:
    """A dataclass from keys that a person typed. A key with no value takes its default."""
    known: dict[str, Any] = {field.name: field for field in fields(kind)}  # type: ignore[arg-type]
    given = {key: value for key, value in parse_mapping(content, known).items() if value is not None}
    for key, field in known.items():
        if key not in given and field.default is field.default_factory is MISSING:
            raise InputError(f"it needs '{key}'")
    return kind(**{key: parse_value(f"'{key}'", value, known[key].type) for key, value in given.items()})


def parse_mapping(content: object, known: Collection[str] = ()) -> dict[str, Any]:
    """With its keys in lower case. Where `known` is given, another key is an error."""
    if not isinstance(content, dict | None):
        raise InputError(f"expected 'key: value' pairs, not {content!r:.80}")
    mapping = {str(key).strip().lower(): value for key, value in (content or {}).items()}
    if known and (unknown := [key for key in mapping if key not in known]):
        raise InputError(f"unknown key '{unknown[0]}'; {suggestion(unknown[0], known)}")
    return mapping


def parse_value(name: str, value: Any, kind: Any) -> Any:
    rule = _rule(kind)
    with suppress(msgspec.ValidationError, TypeError, ValueError, OverflowError):
        return msgspec.convert(None if value is None else _as_meant(value, rule), kind)
    if isinstance(rule, inspect.LiteralType):
        literal = kind if get_origin(kind) is Literal else get_args(kind)[0]  # the rule has lost their order
        choices = ", ".join(filter(None, get_args(literal)))
        raise InputError(f"{name} can't be {value!r:.80}; choose from {choices}")
    raise InputError(f"{name} must be {_allowed(rule)}, not {value!r:.80}")


def has_limits(kind: Any) -> bool:
    return isinstance(kind, Meta) or get_origin(kind) is Literal or any(map(has_limits, get_args(kind)))


@functools.cache
def _rule(kind: Any) -> inspect.Type:
    """What a value of this type must be, if it is not None."""
    rule = inspect.type_info(kind)
    return rule.types[0] if isinstance(rule, inspect.UnionType) else rule


def _as_meant(value: Any, rule: inspect.Type) -> Any:
    if isinstance(rule, inspect.IntType | inspect.FloatType):
        number = float(value)  # YAML reads 1e-3 as text, and a program may pass NumPy's numbers
        if not math.isfinite(number):
            raise ValueError
        return int(number) if number.is_integer() else number
    if isinstance(rule, inspect.LiteralType):
        return {str(choice).lower(): choice for choice in rule.values}.get(str(value).strip().lower(), value)
    return str(value) if isinstance(rule, inspect.StrType) and not isinstance(value, list | dict) else value


def _allowed(rule: inspect.Type) -> str:
    if isinstance(rule, inspect.IntType | inspect.FloatType):
        noun = "a whole number" if isinstance(rule, inspect.IntType) else "a number"
        if rule.gt is not None:
            return f"{noun} above {rule.gt:,}" + ("" if rule.le is None else f" and at most {rule.le:,}")
        end = f"to {rule.le:,}" if rule.le is not None else f"to below {rule.lt:,}" if rule.lt is not None else "up"
        return noun if rule.ge is None else f"{noun} from {rule.ge:,} {end}"
    if isinstance(rule, inspect.VarTupleType):
        return f"a list in which each is {_allowed(rule.item_type)}"
    most = getattr(rule, "max_length", None)
    length = f", of length {getattr(rule, 'min_length', 0) or 0} to {most:,}" if most else ""
    return _IN_WORDS.get(type(rule), "of another type") + length
