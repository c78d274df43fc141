"""The training loop. Sparse training and fine-tuning are its options."""

import copy
import math
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import torch

from ...data.batches import Batch, Batches
from ...data.samples import Dataset
from ...data.whole_photos import WholePhotoBatches
from ...inspection.samples.windows import WindowBatches
from ...models.network import Network
from ...models.sparsity import gamma_magnitudes
from ...models.weights import load_weights, save_weights
from ...utils.console import log, progress
from ...utils.errors import InputError
from ...utils.interrupts import deferred_interrupt
from ...utils.yaml_files import write_yaml
from ..distributed import init_distributed
from ..evaluation import Evaluator
from ..hardware import spare_memory
from ..latency import scoring_runtime
from ..metrics import Metrics
from .averages import MovingAverage, recalibrate_batch_norms
from .checkpoint import Checkpoint
from .distillation import Distillation
from .logger import TrainingLogger, epoch_row
from .loss import DetectionLoss
from .optimizer import Optimizer
from .plan import Plan, Progress, Schedule
from .train_step import TrainStep

_LAST_NORM_BATCHES = 20
_SPARSE_NORM_BATCHES = 3
_LOG_PERIOD = 10
_SPARSE_BY = 0.7


@dataclass(frozen=True)
class TrainResult:
    folder: Path
    weights: Path
    """The last weights."""
    metrics: Metrics | None
    """Of the last weights; None where there were no photos to validate on."""


def make_batches(network: Network, dataset: Dataset, plan: Plan, workers: int) -> Batches:
    device = network.device
    setting = dataset.part("train"), plan.recipe, network.imgsz, network.stride, plan.seed, device
    batches = WindowBatches(*setting, dataset.names) if plan.recipe.cuts_windows else WholePhotoBatches(*setting)
    room = spare_memory(torch.device("cpu") if plan.recipe.cuts_windows else device)
    if plan.cache == "ram" or (plan.cache == "auto" and batches.cache_bytes <= room):
        batches.cache(workers)
    return batches


class Trainer:
    def __init__(self, network: Network, batches: Batches, dataset: Dataset, plan: Plan, folder: Path, workers: int):
        self.network = network.to(memory_format=torch.channels_last).train()
        self.batches, self.plan, self.folder, self.workers = batches, plan, folder, workers
        for number in plan.frozen:
            network.model[number].requires_grad_(False).eval()
        self.distributed = distributed = init_distributed()
        if plan.recipe.batch_size % distributed.size:
            raise InputError(
                f"--batch-size {plan.recipe.batch_size} can't be shared evenly among {distributed.size} processes"
            )
        batches.indices = range(distributed.rank, plan.recipe.batch_size, distributed.size)
        photo_side = statistics.median_high(max(sample.size) for sample in batches.samples)
        network.history |= {"close_ups": plan.recipe.close_ups, "photo_side": photo_side}
        self.progress = Progress()
        self.schedule = Schedule(plan, batches.steps_per_epoch)
        self.average = MovingAverage(network)
        self.optimizer = Optimizer(network, plan.recipe, plan.sparsity)
        loss = DetectionLoss(network.head, plan.recipe, list(batches.canvas))
        distillation = Distillation(load_weights(plan.teacher), network, loss) if plan.teacher else None
        self.train_step = TrainStep(network, loss, self.optimizer, distillation, plan.accumulate)
        held_out = dataset.parts.get("val", [])
        evaluator = Evaluator(held_out, dataset.names, workers, keep=batches.is_cached)
        self.evaluator = evaluator if dataset.labelled_names(held_out) else None

    def restore(self, checkpoint: Checkpoint) -> None:
        self.progress = checkpoint.progress
        self.average.network.load_state_dict(checkpoint.average)
        self.optimizer.load_state(checkpoint.optimizer)

    def step(self, stream: Iterator[Batch]) -> tuple[Batch, torch.Tensor]:
        """Learn from the next batch; returns it with its losses."""
        schedule, state = self.schedule, self.progress
        self.batches.mosaic = schedule.done(state) < 1 - self.plan.recipe.close_mosaic
        batch = next(stream)
        losses = self.train_step(batch) / self.distributed.size
        self.distributed.add_up([*self.optimizer.grads, losses])
        self.optimizer.step(schedule.rate(state), schedule.warmup(state), schedule.gamma_gain(state))
        self.average.update(state.step)
        state.step += 1
        return batch, losses

    def run(self, began: float | None = None) -> TrainResult:
        """Train to the end of the plan. `began` is when its clock started, by `time.monotonic`."""
        self._clock_zero = (began or time.monotonic()) - self.progress.seconds
        self.distributed.on_rank_zero(self._announce)
        logger = TrainingLogger(self.folder, self.plan.plots, is_silent=not self.distributed.is_rank_zero)
        first_gammas = gamma_magnitudes(self.network) if self.plan.sparsity else None
        stream, metrics = self.batches.stream(self.progress.step, self.workers), None
        try:
            with deferred_interrupt() as interrupted:
                while not self.finished():
                    if self._train_epoch(stream, logger, interrupted):
                        metrics, self.progress = self.distributed.on_rank_zero(
                            lambda: (self._end_epoch(logger), self.progress)
                        )
                    if self.distributed.all_reduce_max(interrupted())[0] and not self.finished():
                        self.distributed.on_rank_zero(lambda: self._save(self.average.network))
                        log.info(f"Saved. Go on with: train.py --resume {self.folder}")
                        raise KeyboardInterrupt
        finally:
            logger.close(self.progress.rows, self.average.network, first_gammas)
        return TrainResult(self.folder, self.folder / "weights" / "last.safetensors", metrics)

    def finished(self) -> bool:
        return self.progress.stopped_early or self.schedule.done(self.progress) >= 1

    def _announce(self) -> None:
        plan, (width, height) = self.plan, self.batches.canvas
        write_yaml(self.folder / "hyp.yaml", asdict(plan.recipe), flow=False)
        options = {key: value for key, value in asdict(plan).items() if key != "recipe"}
        write_yaml(self.folder / "opt.yaml", {"imgsz": self.network.imgsz, **options})
        source = "held in memory" if self.batches.is_cached else "streamed from disk"
        log.info(
            f"Training on {len(self.batches.samples)} photos ({source}) in batches of {plan.recipe.batch_size} "
            f"at {width}×{height}: {self.network.device}, {'bfloat16' if self.train_step.bfloat16 else 'float32'}, "
            f"{plan.recipe.optimizer}, {plan.recipe.iou_loss}. Results go to {self.folder}"
        )
        if not self.evaluator:
            log.warning("there are no labelled photos to validate on, so nothing will be measured")

    def _train_epoch(self, stream: Iterator[Batch], logger: TrainingLogger, interrupted: Callable[[], bool]) -> bool:
        """False if Ctrl-C cut it short."""
        length, state = self.batches.steps_per_epoch, self.progress
        sums = torch.tensor(state.loss_sums, device=self.network.device)
        with progress(None, f"Epoch {state.step // length + 1}/{self.plan.epochs or '…'}", length) as bar:
            bar.update(state.step % length)
            while True:
                batch, losses = self.step(stream)
                sums += losses
                if state.step == 1:
                    logger.show_batch(batch, self.network.names)
                # One clock and one Ctrl-C for the whole team, or a process would wait for one that has left.
                state.seconds, must_stop = self.distributed.all_reduce_max(
                    time.monotonic() - self._clock_zero, interrupted()
                )
                bar.update()
                is_over = state.step % length == 0 or self.finished()
                must_leave = is_over or must_stop
                # Reading the losses waits for the GPU, so it is done only now and then.
                if must_leave or state.step % _LOG_PERIOD == 0:
                    state.loss_sums = self._finite(sums.tolist())
                    bar.set_postfix(loss=sum(state.loss_sums) / self._steps_this_epoch())
                if must_leave:
                    return is_over

    def _steps_this_epoch(self) -> int:
        return (self.progress.step - 1) % self.batches.steps_per_epoch + 1

    def _finite(self, losses: list[float]) -> list[float]:
        weight_norm = torch.nn.utils.get_total_norm([weight.detach() for weight in self.optimizer.weights])
        if not all(map(math.isfinite, [*losses, float(weight_norm)])):
            raise InputError(
                f"training diverged by step {self.progress.step}: the loss or the weights are no longer finite (NaN). "
                f"The usual cause is too high a learning rate (lr0 is {self.plan.recipe.lr0:g}) or loss gain. "
                "Weights saved before this are whole"
            )
        return losses

    def _end_epoch(self, logger: TrainingLogger) -> Metrics | None:
        state, plan = self.progress, self.plan
        epoch = math.ceil(state.step / self.batches.steps_per_epoch)
        is_last = self.finished()
        network = self.average.network
        if is_last or plan.sparsity:  # scales on their way to zero outrun the running statistics
            network = self._settled(_LAST_NORM_BATCHES if is_last else _SPARSE_NORM_BATCHES)
        is_due = is_last or (plan.val_period and epoch % plan.val_period == 0)
        evaluator = self.evaluator if is_due else None
        metrics = evaluator.score(scoring_runtime(network, len(evaluator.samples))) if evaluator else None
        if plan.sparsity and self.schedule.done(state) < _SPARSE_BY:
            state.best_epoch = epoch  # an epoch from before γ fell sets no record: it is no use for pruning
        elif metrics and metrics.fitness > state.best_fitness:
            state.best_fitness, state.best_epoch = metrics.fitness, epoch
        elif metrics and not is_last and 0 < plan.patience <= epoch - state.best_epoch:
            state.stopped_early = True
        if state.best_epoch == epoch or not self.evaluator:
            save_weights(network, self.folder / "weights" / "best.safetensors")
        if plan.save_period > 0 and epoch % plan.save_period == 0:
            save_weights(network, self.folder / "weights" / f"epoch{epoch}.safetensors")
        row = epoch_row(epoch, [total / self._steps_this_epoch() for total in state.loss_sums], metrics, network)
        state.rows.append({**row, "x/lr0": self.schedule.rate(state), "seconds": time.monotonic() - self._clock_zero})
        state.loss_sums = [0.0] * len(state.loss_sums)
        self._save(network)
        logger.record(state.rows)
        if state.stopped_early:
            log.info(f"Stopping early: no gain since epoch {state.best_epoch} (--patience {plan.patience}).")
        return metrics

    def _settled(self, most_batches: int) -> Network:
        """The averaged weights with their own batch-norm statistics, which the running ones only trail."""
        network = copy.deepcopy(self.average.network)
        recalibrate_batch_norms(network, self.batches.images(most_batches, self.progress.step, self.workers))
        return network

    def _save(self, last: Network) -> None:
        save_weights(last, self.folder / "weights" / "last.safetensors")
        average = self.average.network.state_dict()
        Checkpoint(self.plan, self.progress, self.network, average, self.optimizer.state()).save(self.folder)
