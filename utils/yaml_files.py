"""Finding, reading and writing YAML, within limits that keep a bad file cheap to refuse."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from .errors import InputError, suggestion
from .files import PACKAGE_ROOT, read_bytes, write_atomic

MAX_YAML_BYTES = 1 << 20
MAX_YAML_VALUES = 200_000
MAX_YAML_DEPTH = 32
_LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
_UNSEEN_FAULTS = {
    rb"(?m)^ *\t": "it is indented with tabs, where YAML wants spaces",
    rb"\xc2\xa0": "it holds a non-breaking space, as text from a web page may",
}


def find_yaml(name: str | Path, shipped_in: str) -> Path:
    """The file at `name`, or the shipped one, so that `models/yolov5s.yaml` also works outside a checkout."""
    path = Path(name).expanduser()
    if path.is_file():
        return path
    shipped = {file.name: file for file in sorted((PACKAGE_ROOT / shipped_in).glob("*.yaml"))}
    wanted = path.name if path.suffix == ".yaml" else f"{path.name}.yaml"
    if path.parent not in (Path(), Path(shipped_in)):
        raise InputError(f"{name}: no such file")
    if wanted not in shipped:
        raise InputError(f"{name}: no such file; {suggestion(wanted, shipped)}")
    return shipped[wanted]


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML file, with its top-level keys in lower case."""
    text = read_bytes(path, MAX_YAML_BYTES)
    try:
        _refuse_blowup(path, text)
        content = yaml.load(text, _LOADER)
    except (yaml.YAMLError, ValueError) as error:
        fault = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
        hints = "".join(f"; {hint}" for pattern, hint in _UNSEEN_FAULTS.items() if re.search(pattern, text))
        raise InputError(f"{path}: not valid YAML: {fault}{hints}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected lines of the form 'key: value'")
    return {str(key).strip().lower(): value for key, value in content.items()}


def _refuse_blowup(path: Path, text: bytes) -> None:
    """From the parser's events, since merge keys would multiply while the values were being built."""
    sizes: dict[str | None, tuple[float, float]] = {}
    """For each anchor, how many values it stands for and how deep they go."""
    opened: list[tuple[str | None, float]] = []
    count, deepest = 0.0, [0.0]
    for event in yaml.parse(text, _LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            sizes[event.anchor] = float("inf"), 0  # until it ends, an alias to it is a loop
            opened.append((event.anchor, count))
            deepest.append(0)
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, before), depth = opened.pop(), deepest.pop() + 1
            count += 1
            sizes[anchor], deepest[-1] = (count - before, depth), max(deepest[-1], depth)
        elif isinstance(event, yaml.NodeEvent):
            values, depth = sizes.get(event.anchor, (1, 0)) if isinstance(event, yaml.AliasEvent) else (1, 0)
            count, deepest[-1] = count + values, max(deepest[-1], depth)
        if len(opened) + deepest[-1] > MAX_YAML_DEPTH:
            raise InputError(f"{path}: a YAML file may be nested at most {MAX_YAML_DEPTH} deep")
        if count > MAX_YAML_VALUES:
            raise InputError(f"{path}: a YAML file may hold at most {MAX_YAML_VALUES:,} values, with its aliases")


def write_yaml(path: Path, content: Mapping[str, Any], flow: bool | None = None) -> None:
    text = yaml.safe_dump(dict(content), sort_keys=False, allow_unicode=True, default_flow_style=flow, width=120)
    write_atomic(path, text.encode())
