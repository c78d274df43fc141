"""A trial is one row with one seed. Its folder is named by a digest of all that decides its result.

So a finished trial is found again by any study that asks for the same thing, and an edit to a label, a recipe, a model,
a block or the training code is never hidden by an earlier run.
"""

import functools
import hashlib
import inspect
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

from ...data.dataset import load_dataset
from ...data.samples import Dataset
from ...models.blocks import BLOCKS
from ...models.config import DEFAULT_MODEL, ModelConfig, read_config
from ...models.parser import build_layers
from ...models.shipped import find_weights
from ...utils.errors import InputError
from ...utils.files import PACKAGE_ROOT, error_context
from ...utils.names import unknown_names
from ..learning import recipe_of
from ..options import as_list
from ..prune_options import PruneOptions
from ..train_options import TrainOptions
from .definition import VERBS, Study, Variant

# These change where and how fast a run goes, or are digested by their content.
_NOT_BY_NAME = {"project", "name", "workers", "device", "noplots", "data", "split", "cfg", "weights", "teacher", "hyp"}
_NOT_BY_NAME |= {"set", "optimizer", "iou_loss", "batch_size", "evolve"}
# Blocks are digested by model, so that a new one leaves the other rows finished.
_TRAINING_CODE = "data/**/*.py", "engine/**/*.py", "inspection/**/*.py", "models/*.py"


@dataclass(frozen=True)
class Trial:
    row: str
    options: TrainOptions | PruneOptions
    model: ModelConfig | None
    folder: Path
    generation: int
    """How many trials must run before it, each on the weights of the last."""

    @property
    def weights(self) -> Path:
        stem = "pruned" if isinstance(self.options, PruneOptions) else "last"
        return self.folder / "weights" / f"{stem}.safetensors"


def plan_trials(study: Study, store: Path) -> dict[str, list[Trial]]:
    """For each row that runs, its trials in order of seed."""
    dataset_of = functools.cache(load_dataset)
    digest_of = functools.cache(lambda data, split: data_digest(dataset_of(data, split)))
    code = sorted(_file_digest(file) for pattern in _TRAINING_CODE for file in PACKAGE_ROOT.glob(pattern))
    trials: dict[str, list[Trial]] = {}
    for row in study.rows:
        if row.verb is None:
            continue
        with error_context(f"row '{row.name}'"):
            parents = trials[row.parent] if row.parent else [None] * study.seeds
            options = _options(study, row, parents[0])
            model = _model(options, study.width, is_new=not (row.parent or options.weights))
            data = tuple(as_list(options.data)), options.split
            if study.field and not options.single_cls and unknown_names([study.field_class], dataset_of(*data).names):
                raise InputError(f"its data has no class '{study.field_class}', which is the study's field_class")
            causes = {
                "options": {key: value for key, value in asdict(options).items() if key not in _NOT_BY_NAME},
                "recipe": asdict(recipe_of(options)),
                "data": digest_of(*data),
                "code": code,
                "model": model and [model.source, _block_sources(model)],
                "weights": [_file_digest(name) for name in (options.weights, options.teacher) if name],
            }
        trials[row.name] = []
        for seed, parent in enumerate(parents):
            folder = store / _digest([causes, seed, parent and parent.folder.name])
            weights = parent.weights if parent else options.weights
            own = replace(options, seed=seed, weights=weights, project=store, name=folder.name, exist_ok=True)
            trials[row.name].append(Trial(row.name, own, model, folder, parent.generation + 1 if parent else 0))
    return trials


def _options(study: Study, row: Variant, parent: Trial | None) -> TrainOptions | PruneOptions:
    kind = VERBS[str(row.verb)]
    # A row that goes on from another keeps its model, and stays on its data so that no photo changes sides.
    shared = {field.name for field in fields(kind)} - ({"cfg", "weights"} if parent else set())
    # The recipe is always named, or weights that read close-ups would choose another for the rows that follow them.
    options: dict[str, Any] = {"noval": True, "hyp": "default"}
    options |= {key: study.options[key] for key in study.options.keys() & shared}
    if parent:
        options |= {key: getattr(parent.options, key) for key in ("data", "split", "imgsz")} | {"weights": ""}
    options |= row.options | {"set": [*study.options.get("set", ()), *row.options.get("set", ())]}
    if row.budget != 1:
        if not options.get("epochs"):
            raise InputError("'budget' is a share of the study's epochs, so give 'epochs' under 'options'")
        options["epochs"] = max(1, round(row.budget * options["epochs"]))
    return kind(**options)


def _model(options: TrainOptions | PruneOptions, width: float, is_new: bool) -> ModelConfig | None:
    if isinstance(options, PruneOptions) or not (options.cfg or is_new):
        return None
    model = read_config(options.cfg or DEFAULT_MODEL)
    model = model.with_values(width_multiple=width) if width else model
    build_layers(model)  # a slip in the last row must not wait for all the others to train
    return model


def _block_sources(model: ModelConfig) -> list[str]:
    kinds = {kind for row in model.rows[:-1] for kind in BLOCKS[row.module].__mro__ if kind in BLOCKS.values()}
    files = {inspect.getsourcefile(kind) for kind in kinds}
    return sorted(_file_digest(file) for file in files if file and Path(file).is_file())


def data_digest(dataset: Dataset) -> str:
    photos = [
        [part, each.path.name, each.path.stat().st_size, each.labels.class_id.tolist(), each.labels.xyxy.tolist()]
        for part, samples in dataset.parts.items()
        for each in samples
    ]
    return _digest([dataset.names, photos])


def _file_digest(name: str | Path) -> str:
    return hashlib.sha256(find_weights(name).read_bytes()).hexdigest()


def _digest(content: Sequence[object] | Mapping[str, object]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()[:12]
