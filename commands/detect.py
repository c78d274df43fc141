"""`detect`: inspects a flight's files, keeps a record as it goes, and ends with the report."""

import hashlib
import time
import uuid
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..data.classes import Classes
from ..engine.distributed import init_distributed
from ..engine.nms import Thresholds
from ..engine.runtimes.augmented import AugmentedRuntime
from ..engine.runtimes.choose import model_file, open_runtime
from ..inspection.inspector import Inspector
from ..survey.flight.identity import check_same_flight, pending_record
from ..survey.flight.inspection import Inspection
from ..survey.flight.kinds import Kind
from ..survey.flight.listing import list_files
from ..survey.flight.outputs import asked_for, class_ids
from ..survey.flight.run_files import check_nothing_is_lost, locked, remove_earlier_run
from ..survey.flight.sources import Source, as_sources, live_source
from ..survey.records import PLAN_FILE, RunPlan, Status, read_records, record_writer, save_pending
from ..survey.report.tables import finding_row
from ..survey.report.writing import write_report
from ..survey.worklist.assembly import assemble, set_review_aside
from ..survey.worklist.settings import ReportSettings
from ..utils.boxes import Detections
from ..utils.console import counted, log, progress
from ..utils.errors import InputError
from ..utils.interrupts import deferred_interrupt
from ..utils.threads import prefetch_map
from .common import absolute, find_run, run_folder
from .detect_options import DetectOptions
from .options import ReportingOptions, as_list
from .reporting import given_settings

if TYPE_CHECKING:
    from .visualize import Visualizer

# What a resumed run takes from its new command; all else is as it began.
_OF_THIS_LAUNCH = {
    "project",
    "name",
    "exist_ok",
    "workers",
    "device",
    "batch_size",
    "resume",
    "source",
    *(field.name for field in fields(ReportingOptions)),
}
_ENOUGH_FOR_STREAMS = 4


@dataclass(frozen=True)
class DetectResult:
    folder: Path
    names: list[str]
    finds: dict[Path, Detections]
    """For each photo that could be read."""
    unreadable: dict[Path, str]
    """Why each of the other photos could not, or a video not to its end."""
    findings: list[dict[str, Any]]
    """The damage, worst first, with the columns of findings.csv."""
    report: Path | None


def make_inspector(options: DetectOptions, many_photos: bool = False) -> Inspector:
    runtime = open_runtime(options.weights, options.runtime, options.device, options.half, many_photos)
    runtime = AugmentedRuntime(runtime) if options.augment else runtime
    classes = class_ids(options.classes, runtime.card.names) or None
    thresholds = Thresholds(options.conf_thres, options.iou_thres, options.max_det, classes, options.agnostic_nms)
    return Inspector(runtime, thresholds, options.imgsz, options.batch_size, zoom=options.zoom)


def run(options: DetectOptions) -> DetectResult:
    distributed = init_distributed()
    settings = given_settings(options)
    live = live_source(as_list(options.source))
    if live and (distributed.size > 1 or options.resume):
        raise InputError("a webcam or a stream can't be shared out or resumed")
    if options.resume:
        folder = find_run(options.resume, options, "detect", PLAN_FILE)
        plan = RunPlan.load(folder)
        options = _as_it_began(options, plan)
        base, files = Path(plan.base), plan.files
    else:
        base, files = (Path(), [live.stem]) if live else distributed.on_rank_zero(lambda: _list(options))
    sources = [live] if live else as_sources(base, files)
    inspector = make_inspector(
        replace(options, classes=()),
        len(sources) >= _ENOUGH_FOR_STREAMS or any(each.kind == Kind.VIDEO for each in sources),
    )
    visualizer = _visualizer(options)
    if not options.resume:
        folder = run_folder(options, "detect")
    with ExitStack() as lock:
        if options.resume:
            done = distributed.on_rank_zero(lambda: _reopen(folder, options, sources, lock))
        else:
            done = distributed.on_rank_zero(lambda: _begin(folder, options, inspector.classes, base, sources, lock))
        distributed.on_rank_zero(lambda: ReportSettings.load(folder, settings).save(folder))
        waiting = [source for source in sources if source.name.as_posix() not in done]
        inspection = Inspection(inspector, options, folder, options.workers, options.vid_stride)
        was_stopped = _inspect(inspection, waiting[distributed.rank :: distributed.size], distributed.rank)
        was_stopped = bool(distributed.all_reduce_max(was_stopped)[0])
        result = distributed.on_rank_zero(lambda: _conclude(folder, base, options))
    if was_stopped and not live:
        raise KeyboardInterrupt
    if visualizer and distributed.is_rank_zero:
        visualizer.write(folder, base, result.finds)
    return result


def _visualizer(options: DetectOptions) -> "Visualizer | None":
    if not (options.visualize or options.cam_layers):
        return None
    from .visualize import Visualizer  # late, since it needs torch

    return Visualizer(options)


def _list(options: DetectOptions) -> tuple[Path, list[str]]:
    if not options.source:
        raise InputError("--source is needed: a folder of photos or videos, such as --source flight/")
    return list_files(as_list(options.source))


def _begin(
    folder: Path, options: DetectOptions, classes: Classes, base: Path, sources: Sequence[Source], lock: ExitStack
) -> set[str]:
    """Takes the folder for a new run. Returns the files that are done, which are none."""
    real = folder.resolve()
    for parent in {source.path.parent for source in sources if source.kind != Kind.LIVE}:
        if parent.resolve().is_relative_to(real):
            raise InputError(f"the results would be written over the photos in {parent}; choose another --name")
    kept = {key: value for key, value in asdict(options).items() if key not in _OF_THIS_LAUNCH}
    kept["weights"] = absolute(options.weights)
    names = [each.name for each in classes]
    kept["classes"] = [names[class_id] for class_id in class_ids(options.classes, names)]
    files = [source.name.as_posix() for source in sources]
    plan = RunPlan(uuid.uuid4().hex, classes, str(base), files, kept, _digest(options.weights))
    check_nothing_is_lost(folder, plan)
    lock.enter_context(locked(folder))
    pending = list(progress(prefetch_map(pending_record, sources, options.workers), "Listing", len(sources)))
    if (folder / PLAN_FILE).is_file():
        set_review_aside(folder)
        remove_earlier_run(folder)
    if options.save_txt:
        (folder / "labels").mkdir(exist_ok=True)
    replace(plan, digests={record.file: record.digest for record in pending if record.digest}).save(folder)
    save_pending(folder, pending)
    return set()


def _reopen(folder: Path, options: DetectOptions, sources: Sequence[Source], lock: ExitStack) -> set[str]:
    """Returns the files that are done. An unreadable one is tried again, since it may have been copied afresh."""
    lock.enter_context(locked(folder))
    plan = RunPlan.load(folder)
    known = read_records(folder, plan)
    done = {file for file, records in known.items() if records[-1].status not in (Status.UNREADABLE, Status.NOT_RUN)}
    check_same_flight(sources, list(known.values()), options.workers)
    plan.save(folder)  # in this release's format, as its new records will be
    log.info(f"Resuming {folder}, with {len(sources) - len(done)} of its {len(sources)} files to go.")
    return done


def _as_it_began(options: DetectOptions, plan: RunPlan) -> DetectOptions:
    if options.source and _list(options) != (Path(plan.base), plan.files):
        raise InputError("--source has other files than the run to resume; leave out --source or --resume")
    if _digest(plan.options["weights"]) != plan.weights_digest:
        raise InputError(f"{plan.options['weights']} has changed since the run began; start a new run")
    return replace(options, **plan.options)


def _digest(weights: str | Path) -> str:
    return hashlib.sha256(model_file(weights).read_bytes()).hexdigest()


def _inspect(inspection: Inspection, sources: Sequence[Source], rank: int) -> bool:
    """Whether Ctrl-C stopped it."""
    began, count = time.perf_counter(), 0
    with record_writer(inspection.folder, rank) as add, deferred_interrupt() as interrupted:
        for records in inspection.run(sources, interrupted):
            add(records)
            count += len(records)
        if count:
            each = 1000 * (time.perf_counter() - began) / count
            log.info(f"{counted(count, 'picture')} took {each:.0f} ms each, in {inspection.inspector.runtime.title}.")
        return interrupted()


def _conclude(folder: Path, base: Path, options: DetectOptions) -> DetectResult:
    work = assemble(folder)
    # Trying the model on one photo should be quick, and report.py can still write its work order.
    names, page = (
        work.plan.names,
        write_report(folder, work, len(work.records) > 1 or work.settings != ReportSettings()),
    )
    stills = (record for record in work.records if record.frame is None and all(record.size))
    finds = {base / record.file: asked_for(record.as_detections(), names, options.classes) for record in stills}
    unreadable = {
        base / record.file: record.note
        for record in work.records
        if record.status in (Status.UNREADABLE, Status.UNSUPPORTED)
    }
    return DetectResult(
        folder, names, finds, unreadable, [finding_row(work, each) for each in work.open_findings], page
    )
