"""The training loop. Sparse training and fine-tuning are its options."""

import copy
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch

from ...data.batches import Batch
from ...data.loader import Loader
from ...models.model import Model
from ...models.network import Network
from ...models.sparsity import gamma_magnitudes
from ...models.weights import save_weights
from ...utils.console import log, progress
from ...utils.errors import InputError
from ...utils.interrupts import deferred_interrupt
from ...utils.yaml_files import write_yaml
from ..distributed import init_distributed
from ..metrics import Metrics
from .averages import MovingAverage, recalibrate_batch_norms
from .checkpoint import Checkpoint
from .logger import TrainingLogger
from .objective import Objective
from .optimizer import Optimizer
from .plan import Plan, Progress, Schedule
from .train_step import TrainStep

_LAST_NORM_BATCHES = 20
_SPARSE_NORM_BATCHES = 3
_LOG_PERIOD = 10
_SPARSE_BY = 0.7


class DivergedError(InputError):
    """The loss or the weights are no longer finite."""


@dataclass(frozen=True)
class TrainResult:
    folder: Path
    weights: Path
    """The last weights."""
    metrics: Metrics | None
    """Of the last weights; None where there were no photos to validate on."""


Evaluate = Callable[[Model], Metrics]


class Trainer:
    def __init__(
        self,
        model: Model,
        loader: Loader[Any],
        objective: Objective,
        evaluate: Evaluate | None,
        plan: Plan,
        folder: Path,
        workers: int,
    ) -> None:
        self.model, network = model, model.network(plan.network)
        self.network = network.channels_last().train()
        self.loader, self.plan, self.folder, self.workers = loader, plan, folder, workers
        for number in plan.frozen:
            network.model[number].requires_grad_(False).eval()
        self.distributed = distributed = init_distributed()
        if plan.recipe.batch_size % distributed.size:
            raise InputError(
                f"--batch-size {plan.recipe.batch_size} can't be shared evenly among {distributed.size} processes"
            )
        loader.indices = range(distributed.rank, plan.recipe.batch_size, distributed.size)
        self.progress = Progress(loss_sums=[0.0] * len(objective.names))
        self.schedule = Schedule(plan, loader.steps_per_epoch)
        self.average = MovingAverage(network)
        self.optimizer = Optimizer(network, plan.recipe, plan.sparsity)
        self.train_step = TrainStep(network, objective, self.optimizer, plan.accumulate)
        self.evaluate = evaluate

    def restore(self, checkpoint: Checkpoint) -> None:
        self.progress = checkpoint.progress
        self.average.network.load_state_dict(checkpoint.average)
        self.optimizer.load_state(checkpoint.optimizer)

    def step(self, stream: Iterator[Batch]) -> tuple[Batch, torch.Tensor]:
        """Learn from the next batch; returns it with its losses."""
        schedule, state = self.schedule, self.progress
        self.loader.mosaic = schedule.done(state) < 1 - self.plan.recipe.close_mosaic
        batch = next(stream)
        losses = self.train_step(batch)
        self.optimizer.step_unless_overflowed(schedule.rate(state), schedule.warmup(state), schedule.gamma_gain(state))
        self.average.update(state.step)
        state.step += 1
        return batch, losses

    def run(self, began: float | None = None) -> TrainResult:
        """Train to the end of the plan. `began` is when its clock started, by `time.monotonic`."""
        self._clock_zero = (began or time.monotonic()) - self.progress.seconds
        self.distributed.on_rank_zero(self._announce)
        logger = TrainingLogger(
            self.folder,
            self.train_step.objective.names,
            self.plan.plots,
            self.distributed.is_rank_zero,
            self.plan.prefix,
        )
        first_gammas = gamma_magnitudes(self.network) if self.plan.sparsity else None
        stream, metrics = self.loader.stream(self.progress.step, self.workers), None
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
        plan, (width, height) = self.plan, self.loader.canvas
        write_yaml(self.folder / f"{plan.prefix}hyp.yaml", asdict(plan.recipe), flow=False)
        options = {key: value for key, value in asdict(plan).items() if key not in ("recipe", "photos", "then")}
        write_yaml(self.folder / f"{plan.prefix}opt.yaml", {"imgsz": self.network.imgsz, **options})
        source = "held in memory" if self.loader.is_cached else "streamed from disk"
        log.info(
            f"Training the {plan.network} on {self.loader.title} ({source}) in batches of {plan.recipe.batch_size} "
            f"at {width}×{height}: {self.network.device}, {self.optimizer.precision}, "
            f"{plan.recipe.optimizer}. Results go to {self.folder}"
        )
        if not self.evaluate:
            log.warning("there are no labelled photos to validate on, so nothing will be measured")

    def _train_epoch(self, stream: Iterator[Batch], logger: TrainingLogger, interrupted: Callable[[], bool]) -> bool:
        """False if Ctrl-C cut it short."""
        length, state = self.loader.steps_per_epoch, self.progress
        sums = torch.tensor(state.loss_sums, device=self.network.device)
        with progress(None, f"Epoch {state.step // length + 1}/{self.plan.epochs or '…'}", length) as bar:
            bar.update(state.step % length)
            while True:
                batch, losses = self.step(stream)
                sums += losses
                if state.step == 1:
                    logger.show_batch(batch, self.network.names)
                # One clock and one Ctrl-C for all ranks, or a process would wait for one that has left.
                state.seconds, must_stop = self.distributed.all_reduce_max(
                    time.monotonic() - self._clock_zero, interrupted()
                )
                bar.update()
                is_over = state.step % length == 0 or self.finished()
                must_leave = is_over or must_stop
                # Reading the losses waits for the GPU, so it is done only now and then.
                if must_leave or state.step % _LOG_PERIOD == 0:
                    state.loss_sums = self._finite(self.distributed.all_reduce_mean(*sums.tolist()))
                    bar.set_postfix(loss=sum(state.loss_sums) / self._steps_this_epoch())
                if must_leave:
                    return is_over

    def _steps_this_epoch(self) -> int:
        return (self.progress.step - 1) % self.loader.steps_per_epoch + 1

    def _finite(self, losses: list[float]) -> list[float]:
        weight_norm = torch.nn.utils.get_total_norm([weight.detach() for weight in self.optimizer.weights])
        if not all(map(math.isfinite, [*losses, float(weight_norm)])):
            raise DivergedError(
                f"training diverged by step {self.progress.step}: the loss or the weights are no longer finite (NaN). "
                f"The usual cause is too high a learning rate (lr0 is {self.plan.recipe.lr0:g}) or loss gain. "
                "Weights saved before this are whole"
            )
        return losses

    def _end_epoch(self, logger: TrainingLogger) -> Metrics | None:
        state, plan = self.progress, self.plan
        epoch = math.ceil(state.step / self.loader.steps_per_epoch)
        is_last = self.finished()
        network = self.average.network
        if is_last or plan.sparsity:  # γ on its way to zero outruns the running statistics
            network = self._recalibrated(_LAST_NORM_BATCHES if is_last else _SPARSE_NORM_BATCHES)
        model = self.model.having(network)
        is_due = is_last or (plan.val_period and epoch % plan.val_period == 0)
        metrics = self.evaluate(model) if self.evaluate and is_due else None
        if plan.sparsity and self.schedule.done(state) < _SPARSE_BY:
            state.best_epoch = epoch  # an epoch from before γ fell sets no record: it is no use for pruning
        elif metrics and metrics.fitness > state.best_fitness:
            state.best_fitness, state.best_epoch = metrics.fitness, epoch
        elif metrics and not is_last and 0 < plan.patience <= epoch - state.best_epoch:
            state.stopped_early = True
        if state.best_epoch == epoch or not self.evaluate:
            save_weights(model, self.folder / "weights" / "best.safetensors")
        if plan.save_period > 0 and epoch % plan.save_period == 0:
            save_weights(model, self.folder / "weights" / f"epoch{epoch}.safetensors")
        row = logger.row(epoch, [total / self._steps_this_epoch() for total in state.loss_sums], metrics, network)
        state.rows.append({**row, "x/lr0": self.schedule.rate(state), "seconds": time.monotonic() - self._clock_zero})
        state.loss_sums = [0.0] * len(state.loss_sums)
        self._save(network)
        logger.record(state.rows)
        if state.stopped_early:
            log.info(f"Stopping early: no gain since epoch {state.best_epoch} (--patience {plan.patience}).")
        return metrics

    def _recalibrated(self, most_batches: int) -> Network:
        """The averaged weights with their own batch-norm statistics, which the running ones only trail."""
        network = copy.deepcopy(self.average.network)
        recalibrate_batch_norms(network, self.loader.images(most_batches, self.progress.step, self.workers))
        return network

    def _save(self, last: Network) -> None:
        save_weights(self.model.having(last), self.folder / "weights" / "last.safetensors")
        average = self.average.network.state_dict()
        Checkpoint(self.plan, self.progress, self.model, average, self.optimizer.state()).save(self.folder)
