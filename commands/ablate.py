"""`ablate`: runs a study's unfinished trials, and writes its table."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..data.dataset import load_dataset
from ..engine.distributed import init_distributed
from ..engine.hardware import select_device
from ..utils.console import log, table
from ..utils.errors import InputError, suggestion
from ..utils.files import error_context
from ..utils.names import ids_by_name
from ..utils.yaml_files import find_yaml
from .ablate_options import AblateOptions
from .common import project_folder, run_folder
from .options import as_list
from .study.definition import Study, read_study
from .study.output import cells, draw_plots, write_results
from .study.running import FieldSet, run_trials
from .study.summary import summarise_rows
from .study.trials import data_digest, plan_trials

TRIALS_FOLDER = "trials"


@dataclass(frozen=True)
class AblateResult:
    folder: Path
    rows: list[dict[str, Any]]
    """As in results.json."""


def run(options: AblateOptions) -> AblateResult:
    if init_distributed().size > 1:
        raise InputError("ablate is not run under torchrun; --jobs runs several trials side by side")
    select_device(options.device)
    path = find_yaml(options.study, "data/studies")
    study = _as_asked(read_study(path), options)
    field = _field_set(study) if study.field else None
    with error_context(path):
        trials = plan_trials(study, project_folder(options, "ablate").absolute() / TRIALS_FOLDER)
    records = run_trials([trial for own in trials.values() for trial in own], field, options.jobs)
    rows, runtime = summarise_rows(study, trials, records, options.device)

    folder = run_folder(options, "ablate")
    write_results(folder, study, rows, runtime)
    if not options.noplots:
        draw_plots(folder, study, rows, trials)
    log.info(f"\n{table(cells(rows))}\nResults are in {folder}")
    return AblateResult(folder, rows)


def _as_asked(study: Study, options: AblateOptions) -> Study:
    given = {key: getattr(options, key) for key in ("split", "imgsz", "epochs", "batch_size", "device", "noplots")}
    shared = study.options | {key: value for key, value in given.items() if value} | {"workers": options.workers}
    shared |= {"data": as_list(options.data)} if options.data else {}
    shared["set"] = [*study.options.get("set", ()), *as_list(options.set)]
    width = study.width if options.width is None else options.width
    field = str(options.field or study.field)
    return replace(study, options=shared, seeds=options.seeds or study.seeds, width=width, field=field)


def _field_set(study: Study) -> FieldSet:
    dataset = load_dataset([study.field])
    labelled = dataset.labelled_names(dataset.part("all"))
    if (index := ids_by_name([study.field_class], labelled)[0]) < 0:
        hint = suggestion(study.field_class, labelled)
        raise InputError(f"{study.field} has no label of the study's field_class, '{study.field_class}'; {hint}")
    return FieldSet(study.field, labelled[index], data_digest(dataset))
