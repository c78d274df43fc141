"""Taking trials through `train` or `prune`, and `val`. Each step leaves a record, and is not done again."""

import contextlib
import csv
import itertools
import multiprocessing
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch

from ...engine.training.checkpoint import RESUME_FILE
from ...utils.console import log, warnings_only
from ...utils.files import error_context, read_json, read_text, write_json
from ...utils.threads import share_cores, usable_cores
from ...utils.yaml_files import write_yaml
from .. import prune, train, val
from ..prune_options import PruneOptions
from ..val_options import ValOptions
from .trials import Trial

_RECORD_VERSION = 1
TrialRecord = dict[str, Any]


@dataclass(frozen=True)
class FieldSet:
    data: str
    class_name: str
    digest: str


def run_trials(trials: Sequence[Trial], field: FieldSet | None, jobs: int) -> dict[Path, TrialRecord]:
    """Each trial's record, by its folder."""
    distinct = sorted({trial.folder: trial for trial in trials}.values(), key=lambda trial: trial.generation)
    records = {}
    with _mapper(min(jobs, len(distinct))) as each:
        for _, generation in itertools.groupby(distinct, lambda trial: trial.generation):
            batch = list(generation)
            for trial, record in zip(batch, each(_run_trial, batch, itertools.repeat(field)), strict=True):
                records[trial.folder] = record
                scores = f"{100 * record['map50']:.1f} / {100 * record['map']:.1f}"
                log.info(f"{len(records)} of {len(distinct)}: {_title(trial)}: mAP {scores}")
    return records


@contextlib.contextmanager
def _mapper(jobs: int) -> Iterator[Callable[..., Iterator[TrialRecord]]]:
    if jobs == 1:
        yield map
        return
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker, (jobs, log.level))
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(jobs: int, level: int) -> None:
    share_cores(jobs)
    torch.set_num_threads(usable_cores())
    cv2.setNumThreads(usable_cores())
    log.setLevel(level)


def _title(trial: Trial) -> str:
    return f"{trial.row}, seed {trial.options.seed}"


def _run_trial(trial: Trial, field: FieldSet | None) -> TrialRecord:
    if not trial.weights.is_file():
        (trial.folder / "learned.json").unlink(missing_ok=True)
    with error_context(_title(trial)):
        record = _once(trial.folder / "learned.json", lambda: _learn(trial))
        record |= _once(trial.folder / "scored.json", lambda: _score(trial))
        if field:
            found = _once(trial.folder / f"field-{field.digest}.json", lambda: _score_in_field(trial, field))
            record["position_ap"] = found["position_ap"][field.class_name]
    return record


def _once(path: Path, work: Callable[[], TrialRecord]) -> TrialRecord:
    if not path.is_file():
        write_json(path, {"format_version": _RECORD_VERSION, **work()}, indent=None)
    return read_json(path, _RECORD_VERSION)


def _learn(trial: Trial) -> TrialRecord:
    log.info(f"Running {_title(trial)} in {trial.folder}")
    began, options, curves = time.monotonic(), trial.options, trial.folder / "results.csv"
    with warnings_only(), contextlib.suppress(train.FinishedRunError):
        if isinstance(options, PruneOptions):
            prune.run(options)
        elif (trial.folder / RESUME_FILE).is_file():
            train.run(replace(options, resume=trial.folder, epochs=None))
        else:
            if trial.model:
                write_yaml(trial.folder / "model.yaml", trial.model.source)
            train.run(replace(options, cfg=trial.folder / "model.yaml" if trial.model else ""))
    epochs = csv.DictReader(read_text(curves).splitlines()) if curves.is_file() else ()
    return {"seconds": round(time.monotonic() - began), "box_loss": [float(row["train/box_loss"]) for row in epochs]}


def _validate(trial: Trial, name: str, **settings: Any) -> val.ValResult:
    settings |= {"device": trial.options.device, "workers": trial.options.workers, "noplots": True}
    with warnings_only():
        return val.run(ValOptions(weights=trial.weights, project=trial.folder, name=name, exist_ok=True, **settings))


def _score(trial: Trial) -> TrialRecord:
    options = trial.options
    metrics = _validate(trial, "val", data=options.data, split=options.split, single_cls=options.single_cls).metrics
    return {
        "map50": metrics.map50,
        "map": metrics.map,
        "ap50": {name: scores.ap50 for name, scores in metrics.classes.items()},
        "precision_by_recall": np.mean(list(metrics.precision_by_recall.values()), 0).tolist(),
    }


def _score_in_field(trial: Trial, field: FieldSet) -> TrialRecord:
    return {"position_ap": _validate(trial, "field", data=field.data, task="all").position_ap}
