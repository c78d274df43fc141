import copy

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from helpers import lively_network
from yolov5_ke.data.recipe import load_recipe
from yolov5_ke.engine.training.averages import MovingAverage, recalibrate_batch_norms
from yolov5_ke.engine.training.muon import Muon, orthogonalise
from yolov5_ke.engine.training.optimizer import Optimizer
from yolov5_ke.engine.training.plan import Plan, Progress, Schedule


@pytest.fixture
def network():
    return lively_network("yolov5n", 0.125)


@pytest.mark.parametrize("shape", [(2, 16, 144), (1, 64, 32)])
def test_orthogonalising_keeps_directions_and_evens_out_their_sizes(shape):
    torch.manual_seed(0)
    matrices = torch.randn(shape)
    u, _, vh = torch.linalg.svd(matrices, full_matrices=False)
    sizes = u.mT @ orthogonalise(matrices) @ vh.mT
    assert_close(sizes, torch.eye(min(shape[1:])).expand_as(sizes), atol=0.35, rtol=0)


@pytest.mark.parametrize("bfloat16", [False, True])
def test_a_gradient_of_low_rank_stays_bounded(monkeypatch, bfloat16):
    monkeypatch.setattr("yolov5_ke.engine.training.muon.has_bfloat16", lambda _: bfloat16)
    torch.manual_seed(0)
    sizes = torch.linalg.svdvals(orthogonalise(torch.randn(1, 128, 2) @ torch.randn(1, 2, 1152)))[0]
    assert 0.6 < sizes[1] <= sizes[0] < 1.3


def test_muon_moves_each_weight_against_its_own_gradient_by_adamws_size():
    torch.manual_seed(0)
    weights = [nn.Parameter(torch.zeros(16, 8, 3, 3)) for _ in range(2)]
    for weight, scale in zip(weights, (1e-4, 100), strict=True):
        weight.grad = torch.randn_like(weight) * scale
    Muon(weights, lr=1, momentum=0.9, weight_decay=0).step()
    for weight in weights:
        assert weight.square().mean().sqrt().item() == pytest.approx(0.2, rel=0.25)
        assert torch.cosine_similarity(weight.flatten(), weight.grad.flatten(), 0) < -0.9


def test_the_l1_term_moves_only_gamma_and_by_lambda_times_the_rate(network):
    network.gammas()[0].data[0] = -0.5
    before = copy.deepcopy(network)
    Optimizer(network, load_recipe("paper-a", momentum=0, weight_decay=0), sparsity=0.1).step(rate=0.5, warmup=1)
    scales = set(network.gammas())
    for new, old in zip(network.parameters(), before.parameters(), strict=True):
        assert_close(new, old - 0.05 * old.sign() * (new in scales))


def test_the_moving_average_trails_the_weights(network):
    average, start = MovingAverage(network), network.gammas()[0].detach().clone()
    network.gammas()[0].data += 1
    average.update(step=60)
    assert_close(average.network.gammas()[0], start + 1 / 4)


def test_reestimated_statistics_are_the_batches_mean(network):
    batches = [torch.rand(2, 3, 64, 64) * brightness for brightness in (0.2, 1)]
    recalibrate_batch_norms(network, batches)
    stem = network.model[0]
    assert_close(stem.bn.running_mean, stem.conv(torch.cat(batches)).mean((0, 2, 3)))


def test_the_schedule_warms_up_and_follows_the_clock_when_that_is_ahead():
    schedule = Schedule(Plan([], None, load_recipe(lr0=1, lrf=0.1, warmup_epochs=2), epochs=100, seconds=60), 10)
    assert [schedule.warmup(Progress(step)) for step in (0, 9, 19, 500)] == [0.05, 0.5, 1, 1]
    assert schedule.rate(Progress(500, seconds=6)) == pytest.approx(0.55)
    assert schedule.rate(Progress(500, seconds=60)) == pytest.approx(0.1)


@pytest.mark.parametrize("epochs, sparsity, gain", [(1, 1, 8), (40, 1, 4), (1000, 1, 1), (40, 0, 1)])
def test_only_a_short_sparse_run_speeds_gamma_up(epochs, sparsity, gain):
    plan = Plan([], None, load_recipe(lr0=0.01, lrf=0), epochs, sparsity=sparsity)
    assert Schedule(plan, 10).gamma_gain(Progress(5)) == pytest.approx(gain)
