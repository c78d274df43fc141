"""A study's YAML, checked whole before anything trains."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from ...utils.errors import InputError, suggestion
from ...utils.files import error_context
from ...utils.names import clean_name
from ...utils.validation import NonNegative, parse_mapping, parse_record, parse_value
from ...utils.yaml_files import read_yaml
from ..command_line import parse_settings
from ..prune_options import PruneOptions
from ..train_options import TrainOptions

VERBS: dict[str, type[TrainOptions] | type[PruneOptions]] = {"train": TrainOptions, "prune": PruneOptions}
REPORTED = ("map50", "map", "fps", "megabytes")
_ROW_KEYS = ("name", "from", "budget", "reported", *VERBS)
_SET_BY_THE_STUDY = ("project", "name", "exist_ok", "resume", "seed", "evolve")
_PATH_OPTIONS = ("cfg", "hyp", "data", "weights", "teacher")


@dataclass(frozen=True)
class _StudyYaml:
    rows: Annotated[list[Any], Meta(min_length=1, max_length=200)]
    title: str = ""
    seeds: Annotated[float, Meta(ge=1, le=100)] = 3
    width: Annotated[float, Meta(ge=0, le=16)] = 0
    field: str = ""
    field_class: str = ""
    options: Any = None


@dataclass(frozen=True)
class Variant:
    name: str
    verb: str | None
    """None for a row that only quotes a paper."""
    options: dict[str, Any]
    parent: str | None
    budget: float
    """Its share of the study's epochs."""
    reported: dict[str, float]


@dataclass(frozen=True)
class Study:
    title: str
    seeds: int
    width: float
    """0 leaves each model its own."""
    field: str
    field_class: str
    options: dict[str, Any]
    rows: list[Variant]


def read_study(path: Path) -> Study:
    content = read_yaml(path)
    with error_context(path):
        given = parse_record(content, _StudyYaml)
        rows: list[Variant] = []
        for number, entry in enumerate(given.rows, 1):
            with error_context(f"row {number}"):
                rows.append(_row(parse_mapping(entry, _ROW_KEYS), rows, path.parent))
        if not any(row.verb for row in rows):
            raise InputError("no row has 'train' or 'prune', so there is nothing to run")
        return Study(
            title=clean_name(given.title or path.stem),
            seeds=math.ceil(given.seeds),
            width=given.width,
            field=_beside(path.parent, given.field),
            field_class=clean_name(given.field_class or "defect"),
            options=_options(given.options, TrainOptions, path.parent),
            rows=rows,
        )


def _row(entry: Mapping[str, Any], earlier: list[Variant], folder: Path) -> Variant:
    if entry.get("name") is None or clean_name(entry["name"]) in (row.name for row in earlier):
        raise InputError("it needs a 'name' of its own")
    verbs = [verb for verb in VERBS if verb in entry]
    if len(verbs) > 1 or not (verbs or entry.get("reported")):
        raise InputError("it needs either 'train' or 'prune', or else only 'reported' figures")
    options = _options(entry[verbs[0]], VERBS[verbs[0]], folder) if verbs else {}
    parent = None if entry.get("from") is None else clean_name(entry["from"])
    if parent and parent not in (trained := [row.name for row in earlier if row.verb]):
        raise InputError(f"'from' must name a row above it, not '{parent}'; {suggestion(parent, trained)}")
    if verbs == ["prune"] and not (parent or options.get("weights")):
        raise InputError("'prune' needs 'from', the row whose weights it prunes")
    reported = parse_mapping(entry.get("reported"), REPORTED)
    figures = {key: parse_value(f"'{key}'", figure, NonNegative) for key, figure in reported.items()}
    budget = parse_value("'budget'", entry.get("budget", 1), Annotated[float, Meta(ge=0, le=1000)])
    return Variant(clean_name(entry["name"]), next(iter(verbs), None), options, parent, budget, figures)


def _options(given: object, kind: type[TrainOptions] | type[PruneOptions], folder: Path) -> dict[str, Any]:
    options = parse_settings(kind, parse_mapping(given))
    if taken := [key for key in _SET_BY_THE_STUDY if key in options]:
        raise InputError(f"'{taken[0]}' is the study's to choose; leave it out")
    for key in options.keys() & _PATH_OPTIONS:
        paths = options[key]
        options[key] = [_beside(folder, path) for path in paths] if key == "data" else _beside(folder, str(paths))
    return options


def _beside(folder: Path, name: str) -> str:
    """A path may be from the study's own folder, as well as from the working one."""
    path = folder / name.replace("\\", "/")
    return str(path.absolute()) if name and path.exists() else name
