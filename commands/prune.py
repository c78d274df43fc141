"""`prune`: choose channels, remove them, fine-tune, and show what each step did."""

import copy
import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from pathlib import Path

from ..data.classes import can_judge
from ..data.samples import Dataset
from ..engine.distributed import init_distributed
from ..engine.evaluation import Evaluator
from ..engine.hardware import select_device
from ..engine.latency import latencies_ms, scoring_runtime, timed_runtime
from ..engine.metrics import Metrics
from ..engine.pruning.search import search
from ..engine.pruning.selection import Selector
from ..engine.pruning.speedup import prune_to_speed
from ..engine.pruning.surgery import mean_inputs, remove_channels
from ..engine.runtimes.base import Runtime
from ..engine.runtimes.pytorch import TorchRuntime
from ..inspection.inspector import Inspector
from ..models.model import Model
from ..models.network import Network
from ..models.parser import count_parameters
from ..models.sparsity import NEAR_ZERO, SPARSE_ENOUGH, gamma_magnitudes, sparse_share
from ..models.summary import count_gflops
from ..models.weights import load_model, save_weights, serialise
from ..utils import plots
from ..utils.console import log, table
from ..utils.errors import InputError
from ..utils.files import write_atomic, write_json
from ..utils.names import unknown_names
from ..utils.photos import round_up
from .common import run_folder
from .learning import load_data, make_plan, recipe_of
from .prune_options import PruneOptions
from .trainers import AnyLoader, build_trainer, make_loader

_FINE_TUNING_EPOCHS = 30
_CALIBRATION_BATCHES = 6
_JUDGING_PHOTOS = 96


@dataclass(frozen=True)
class PruneStage:
    parameters: int
    gflops: float
    megabytes: float
    latency_ms: float
    map50: float
    map: float


@dataclass(frozen=True)
class PruneResult:
    folder: Path
    weights: Path
    stages: dict[str, PruneStage]
    """`before`, `pruned` and, unless there was none, `fine-tuned`."""


def run(options: PruneOptions) -> PruneResult:
    if options.speedup and options.method == "search":
        raise InputError("--speedup chooses channels by their scales and their cost, so it takes no --method")
    if options.percent is not None and (options.speedup or options.method == "search"):
        raise InputError("--percent is one threshold on all scales, so it takes neither --speedup nor --method")
    recipe_of(options)
    distributed = init_distributed()
    model = load_model(options.weights).to(select_device(options.device))
    detector, parent = model.detector, model.network(options.network)
    detector.imgsz = detector.usable_imgsz(options.imgsz)
    dataset = _under_own_classes(load_data(options, detector.history, options.single_cls), detector)
    unlabelled = unknown_names(detector.names, dataset.labelled_names(dataset.part("train")))
    kept = unlabelled if can_judge(detector.card.classes) else []
    plan = make_plan(options, dataset, parent, _FINE_TUNING_EPOCHS, kept_classes=kept)
    _warn_unless_sparse(parent, options)
    is_tuned = options.epochs != 0
    loader = make_loader(model, dataset, plan if is_tuned else replace(plan, cache="disk"), options.workers)
    evaluator = Evaluator(dataset.part("val"), dataset.names, options.workers, Inspector, loader.is_cached)

    def runner(network: Model | Network) -> Runtime:
        return timed_runtime(network) if options.speedup else scoring_runtime(network, len(evaluator.samples))

    def score(network: Network) -> Metrics:
        return evaluator.score(runner(model.having(network)))

    pruned = distributed.on_rank_zero(lambda: _prune(model, dataset, loader, options).cpu()).to(parent.device)
    scores = distributed.on_rank_zero(lambda: [score(parent), score(pruned)])
    stages = {"before": (parent, scores[0]), "pruned": (pruned, scores[1])}
    folder = run_folder(options, "prune")
    if is_tuned:
        tuned = build_trainer(model.having(copy.deepcopy(pruned)), loader, dataset, plan, folder, options.workers).run()
        pruned = distributed.on_rank_zero(lambda: load_model(tuned.weights)).network(options.network).to(parent.device)
        stages["fine-tuned"] = pruned, tuned.metrics or score(pruned)
    return distributed.on_rank_zero(lambda: _conclude(folder, model, stages, options, runner))


def _conclude(
    folder: Path,
    model: Model,
    stages: Mapping[str, tuple[Network, Metrics]],
    options: PruneOptions,
    runner: Callable[[Network], Runtime],
) -> PruneResult:
    (parent, _), *_, (pruned, _) = stages.values()
    weights = folder / "weights" / "pruned.safetensors"
    save_weights(model.having(pruned), weights)
    runtimes, size = [runner(network) for network, _ in stages.values()], _timed_size(parent)
    figures = _measure(stages, latencies_ms(runtimes, size))
    _report(folder, figures, parent.imgsz, f"one {size[0]}×{size[1]} image in {runtimes[0].title}")
    if not options.noplots:
        widths = ([len(gamma) for gamma in network.gammas()] for network in (parent, pruned))
        plots.channel_bars(folder / "channels.png", *widths)
        gammas = {name: gamma_magnitudes(stages[name][0]) for name in ("before", "pruned")}
        plots.gamma_histogram(folder / "gamma_histogram.png", gammas)
    log.info(f"Weights: {weights}")
    return PruneResult(folder, weights, figures)


def _under_own_classes(dataset: Dataset, network: Network) -> Dataset:
    if unknown := unknown_names(dataset.labelled_names(dataset.part("train") + dataset.part("val")), network.names):
        raise InputError(f"the weights don't know the data's class '{unknown[0]}'; train them on this data first")
    return dataset.renumbered(network.names)


def _warn_unless_sparse(network: Network, options: PruneOptions) -> None:
    if (share := sparse_share(network)) < SPARSE_ENOUGH:
        state = "was not sparsely trained" + (" for long enough" if network.history.get("sparsity") else "")
        log.warning(
            f"this model {state}: {share:.0%} of its batch-norm scales are below {NEAR_ZERO}, so pruning removes "
            f"channels that it uses. For a better result, first run: train.py --weights {options.weights} --sparsity"
        )


def _prune(model: Model, dataset: Dataset, loader: AnyLoader, options: PruneOptions) -> Network:
    parent, loader.mosaic = model.network(options.network), False
    calibration = list(loader.images(_CALIBRATION_BATCHES, workers=options.workers))
    selector = Selector(parent, options.round_to)
    cut = functools.partial(remove_channels, parent, means=mean_inputs(parent, calibration))
    if options.speedup:
        pruned = prune_to_speed(parent, selector, cut, options.speedup, _timed_size(parent))
    elif options.method == "search":
        # Candidates are judged on training photos, so that the validation figures stay honest.
        labelled = [sample for sample in dataset.part("train") if len(sample.labels)]
        judge = Evaluator(
            labelled[:: max(1, len(labelled) // _JUDGING_PHOTOS)], dataset.names, options.workers, Inspector, True
        )
        pruned = search(
            selector,
            cut,
            options.ratio,
            calibration,
            lambda each: judge.score(TorchRuntime(model.having(each), graphs=False)),
            options.candidates,
            options.seed,
        )
    elif options.percent is not None:
        pruned = cut(keep := selector.by_threshold(options.percent, of_channels=True))
        log.info(f"Removed {selector.channels_removed(keep):.1%} of the channels.")
    else:
        pruned = cut(selector.by_threshold(options.ratio))
    kept = count_parameters(pruned) / count_parameters(parent)
    log.info(f"Removed {1 - kept:.1%} of the weights.")
    if not options.speedup and options.percent is None and 1 - kept < options.ratio - 1e-9:
        log.warning(f"that is all that can go while each layer keeps {options.round_to} channels (--round-to)")
    pruned.history.pop("sparsity", None)
    pruned.history["pruned"] = round(1 - kept * (1 - parent.history.get("pruned", 0)), 4)
    pruned.history |= {"split": dataset.split} if dataset.split and options.epochs != 0 else {}
    return pruned


def _timed_size(network: Network) -> tuple[int, int]:
    return network.imgsz, round_up(0.75 * network.imgsz, network.stride)


def _measure(stages: Mapping[str, tuple[Network, Metrics]], times: Sequence[float]) -> dict[str, PruneStage]:
    return {
        name: PruneStage(
            count_parameters(network),
            count_gflops(network, network.imgsz),
            len(serialise(network)) / 1e6,
            latency,
            metrics.map50,
            metrics.map,
        )
        for (name, (network, metrics)), latency in zip(stages.items(), times, strict=True)
    }


def _report(folder: Path, stages: Mapping[str, PruneStage], imgsz: int, timed: str) -> None:
    formats = ",", ".2f", ".2f", ".1f", ".3f", ".3f"
    rows = [[name, *map(format, astuple(stage), formats)] for name, stage in stages.items()]
    text = table([["", "parameters", "GFLOPs", "size, MB", "latency, ms", "mAP@0.5", "mAP@0.5:0.95"], *rows])
    text += f"\nFLOPs are at {imgsz}×{imgsz}; latency is for {timed}.\n"
    log.info(f"\n{text}")
    write_atomic(folder / "prune.txt", text.encode())
    write_json(folder / "prune.json", {"format_version": 1, "stages": {name: asdict(s) for name, s in stages.items()}})
