"""What each class means to an inspection. Code asks for a role or a kind of damage, never for a name."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Literal

import numpy as np

from ..utils.boxes import Array
from ..utils.errors import InputError, suggestion
from ..utils.files import error_context
from ..utils.names import ids_by_name
from ..utils.validation import validated

Severity = Literal["low", "medium", "high", "critical"]


class Role(StrEnum):
    STRING = "string"
    DAMAGE = "damage"
    """A finding that lies on a string."""
    STANDALONE = "standalone"
    """A finding that needs no string, such as a nest."""
    OTHER = "other"
    """Detected and drawn, but never a finding."""


class DamageKind(StrEnum):
    """The damage that the renderer draws and the reader reads."""

    MISSING = "missing"
    BROKEN = "broken"
    FLASHOVER = "flashover"


@dataclass(frozen=True)
class ClassInfo:
    name: str
    role: Role = Role.OTHER
    label: str = ""
    """What a crew reads; empty where that is the name."""
    severity: Severity = "medium"
    kind: DamageKind | None = None

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def is_finding(self) -> bool:
        return self.role in (Role.DAMAGE, Role.STANDALONE)


Classes = tuple[ClassInfo, ...]

STANDARD_CLASSES: Classes = (
    ClassInfo("insulator", Role.STRING, "insulator string"),
    ClassInfo("defect", Role.DAMAGE, "missing disc", "high", DamageKind.MISSING),
    ClassInfo("broken", Role.DAMAGE, "broken shell", "medium", DamageKind.BROKEN),
    ClassInfo("flashover", Role.DAMAGE, "flashover mark", "low", DamageKind.FLASHOVER),
)
# How data sets spell them, less case, spaces and punctuation.
_SPELLINGS = (
    r"((glass|porcelain|ceramic|composite|polymer)?insulators?(strings?)?|jyz|jueyuanzi|绝缘子串?)",
    r"defects?|missing(dis[ck]s?|caps?)?|zibao|自爆",
    r"broken(shells?)?",
    r"(pollution)?flashover",
)


def known_class(name: str) -> ClassInfo | None:
    """The standard class that `name` is a spelling of, under that name."""
    plain = re.sub(r"[\W_]", "", name.casefold())
    for standard, spellings in zip(STANDARD_CLASSES, _SPELLINGS, strict=True):
        if re.fullmatch(spellings, plain):
            return replace(standard, name=name)
    return None


def default_classes(names: Sequence[str]) -> Classes:
    """From names alone. Beside a string class, an unknown one is a finding: hiding damage is the worse mistake."""
    known = [known_class(name) for name in names]
    role = Role.STANDALONE if any(each and each.role == Role.STRING for each in known) else Role.OTHER
    return tuple(each or ClassInfo(name, role) for name, each in zip(names, known, strict=True))


def parse_roles(given: object, names: Sequence[str]) -> list[ClassInfo]:
    """A data YAML's `roles`: for some of its classes a role, a kind of damage, or a mapping of `ClassInfo`'s fields."""
    if not isinstance(given, Mapping):
        raise InputError("'roles' must give a role for each of some classes, as in: roles: {JYZ: string}")
    declared = []
    for key, entry in given.items():
        (index,) = ids_by_name([str(key)], names)
        if index < 0:
            raise InputError(f"'roles' names the class '{key}', which the data lacks; {suggestion(key, names)}")
        with error_context(f"the role of '{key}'"):
            declared.append(_parse_role(names[index], entry if isinstance(entry, Mapping) else {"role": entry}))
    return declared


def _parse_role(name: str, entry: Mapping[Any, Any]) -> ClassInfo:
    values = {str(key).strip().lower(): str(value).strip() for key, value in entry.items()}
    if odd := values.keys() - (keys := ("role", "label", "severity")):
        raise InputError(f"unknown key '{min(odd)}'; {suggestion(min(odd), keys)}")
    choices = {role.value: ClassInfo(name, role) for role in Role}
    choices |= {each.kind.value: replace(each, name=name) for each in STANDARD_CLASSES if each.kind}
    usual, word = known_class(name), values.pop("role", "").lower()
    if word not in choices and (word or not usual):
        raise InputError(f"the role can't be '{word}'; {suggestion(word, choices)}")
    start = usual if usual and word in ("", usual.role) else choices[word]
    return validated(vars(start) | values | {"severity": values.get("severity", start.severity).lower()}, ClassInfo)


def has_role(classes: Sequence[ClassInfo], *roles: Role) -> Array:
    """A mask to index by class id."""
    return np.array([each.role in roles for each in classes], bool)


def id_of(classes: Sequence[ClassInfo], wanted: Role | DamageKind) -> int:
    """The first class of that role or kind, or -1."""
    return next((index for index, each in enumerate(classes) if wanted in (each.role, each.kind)), -1)


def can_judge(classes: Sequence[ClassInfo]) -> bool:
    """Whether finding nothing says that a string is sound."""
    return id_of(classes, Role.STRING) >= 0 and id_of(classes, Role.DAMAGE) >= 0
