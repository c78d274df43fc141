"""`train --evolve`: a search for a better recipe, in which Optuna's TPE chooses each one to try."""

import csv
import io
import json
import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import optuna
from optuna.distributions import FloatDistribution

from ..engine.distributed import init_distributed
from ..engine.training.trainer import DivergedError, TrainResult
from ..utils import plots
from ..utils.console import log, warnings_only
from ..utils.errors import InputError
from ..utils.files import read_json, write_atomic, write_json
from ..utils.validation import validated
from ..utils.yaml_files import read_yaml, write_yaml
from .common import absolute, find_run, run_folder
from .options import as_list
from .train_options import EVOLVE_FILE, TrainOptions

_FORMAT_VERSION = 1
_FACTORS = {"lr0": 4, "lrf": 4, "weight_decay": 4, "box": 3, "obj": 3, "cls": 3}
"""These are tried from the first recipe's value over this, to that value times this."""
_RANGES = {
    "momentum": (0.7, 0.98),
    "warmup_epochs": (0, 5),
    "anchor_t": (2, 8),
    "hsv_h": (0, 0.1),
    "hsv_s": (0, 0.9),
    "hsv_v": (0, 0.9),
    "degrees": (0, 45),
    "translate": (0, 0.5),
    "scale": (0, 0.9),
    "mosaic": (0, 1),
}
_OF_THIS_LAUNCH = "project", "name", "exist_ok", "workers", "device", "resume", "evolve"


@dataclass(frozen=True)
class Generation:
    changes: dict[str, float]
    fitness: float = 0.0
    map50: float = 0.0
    map: float = 0.0


@dataclass
class Evolution:
    options: dict[str, Any]
    length: int
    recipe: dict[str, Any] = field(default_factory=dict)
    """The first generation's."""
    generations: list[Generation] = field(default_factory=list)

    @property
    def space(self) -> dict[str, Any]:
        start = self.recipe
        space = {
            key: FloatDistribution(start[key] / by, start[key] * by, log=True)
            for key, by in _FACTORS.items()
            if start[key]
        }
        for key, (least, most) in _RANGES.items():
            space[key] = FloatDistribution(min(least, start[key]), max(most, start[key]))
        return space

    def next_changes(self) -> dict[str, float]:
        """They follow from the seed and the generations so far, so a resumed search goes on as it would have."""
        if not self.generations:
            return {}
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        seed = int(np.random.SeedSequence([self.options["seed"], len(self.generations)]).generate_state(1)[0])
        study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
        space = self.space
        study.add_trials(
            optuna.trial.create_trial(params=each.changes, distributions=space, value=each.fitness)
            for each in self.generations
        )
        return dict(study.ask(space).params)


def evolve(options: TrainOptions, train: Callable[[TrainOptions], TrainResult]) -> TrainResult:
    """Returns the best generation's weights, with no metrics: as the best of many tries, they would flatter it."""
    if init_distributed().size > 1:
        raise InputError("--evolve runs on one device")
    folder = find_run(options.resume, options, "evolve", EVOLVE_FILE) if options.resume else None
    evolution = validated(read_json(folder / EVOLVE_FILE, _FORMAT_VERSION), Evolution) if folder else _new(options)
    evolution.length = options.evolve or evolution.length
    folder = folder or run_folder(options, "evolve")
    if not options.resume and (folder / EVOLVE_FILE).exists():
        raise InputError(
            f"{folder} holds a search already; continue it with --resume {folder}, or choose another --name"
        )
    each = replace(options, **evolution.options)
    each = replace(
        each, project=folder, name="generation", exist_ok=True, resume="", evolve=0, noval=True, noplots=True
    )
    try:
        while len(evolution.generations) < evolution.length:
            _run_generation(evolution, each, folder, train)
    finally:
        shutil.rmtree(folder / each.name, ignore_errors=True)
        if 0 < len(evolution.generations) < evolution.length:
            log.info(f"Go on with: train.py --resume {folder}")
    if not options.noplots:
        tried = {key: [one.changes[key] for one in evolution.generations] for key in evolution.space}
        plots.scatter_grid(folder / "evolve.png", tried, [one.fitness for one in evolution.generations], "fitness")
    log.info(
        f"Train with the best recipe: --hyp {folder / 'hyp_evolve.yaml'}\n"
        "It was chosen on the validation photos, so score it on others."
    )
    return TrainResult(folder, folder / "weights" / "best.safetensors", None)


def _new(options: TrainOptions) -> Evolution:
    kept = {key: value for key, value in asdict(options).items() if key not in _OF_THIS_LAUNCH}
    kept |= {key: absolute(kept[key]) for key in ("cfg", "hyp", "weights", "teacher", "backbone")}
    kept["data"] = list(map(absolute, as_list(options.data)))
    return Evolution(json.loads(json.dumps(kept, default=str)), options.evolve)


def _run_generation(
    evolution: Evolution, options: TrainOptions, folder: Path, train: Callable[[TrainOptions], TrainResult]
) -> None:
    changes, earlier = evolution.next_changes(), evolution.generations
    try:
        with warnings_only(errors_only=bool(earlier)):
            result = train(replace(options, set=[*as_list(options.set), *(f"{k}={v}" for k, v in changes.items())]))
    except DivergedError:
        if not earlier:
            raise
        generation = Generation(changes)
    else:
        if result.metrics is None:
            raise InputError("--evolve needs labelled photos to validate on")
        recipe = read_yaml(result.folder / "hyp.yaml")
        evolution.recipe = evolution.recipe or recipe
        changes = changes or {key: float(recipe[key]) for key in evolution.space}
        generation = Generation(changes, result.metrics.fitness, result.metrics.map50, result.metrics.map)
        if all(generation.fitness > each.fitness for each in earlier):
            write_atomic(folder / "weights" / "best.safetensors", result.weights.read_bytes())
            write_yaml(folder / "hyp_evolve.yaml", recipe, flow=False)
    earlier.append(generation)
    write_json(folder / EVOLVE_FILE, {"format_version": _FORMAT_VERSION, **asdict(evolution)})
    _write_table(folder / "evolve.csv", earlier)
    best = max(each.fitness for each in earlier)
    log.info(
        f"Generation {len(earlier)} of {evolution.length}: fitness {generation.fitness:.4f}; the best is {best:.4f}"
    )


def _write_table(path: Path, generations: list[Generation]) -> None:
    text = io.StringIO()
    rows = [
        [
            number,
            *(
                f"{value:.5g}"
                for value in (each.fitness, each.map50, each.map, *map(each.changes.get, generations[0].changes))
            ),
        ]
        for number, each in enumerate(generations, 1)
    ]
    heading = ["generation", "fitness", "metrics/mAP_0.5", "metrics/mAP_0.5:0.95", *generations[0].changes]
    csv.writer(text).writerows([heading, *rows])
    write_atomic(path, text.getvalue().encode())
