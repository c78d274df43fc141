import numpy as np
import pytest
import torch

import yolov5_ke
from helpers import every_yaml, lively_network, logits, narrow_yaml
from yolov5_ke.commands.options import DEFAULT_SPARSITY
from yolov5_ke.engine.pruning.selection import Selector
from yolov5_ke.engine.pruning.surgery import mean_inputs, remove_channels
from yolov5_ke.models.parser import count_parameters
from yolov5_ke.models.weights import load_weights


def images(seed):
    return torch.rand(2, 3, 128, 128, generator=torch.Generator().manual_seed(seed))


@torch.no_grad()
def silence(network, beta_too, seed=0):
    """Zero γ on a random 40% of the weights' channels; returns the mask of the rest."""
    keep = Selector(network).by_random_rates(0.4, np.random.default_rng(seed))
    for norm, channels in network.trace().norms:
        norm.weight[~keep[channels]] = 0
        if beta_too:
            norm.bias[~keep[channels]] = 0
    return keep


@every_yaml
def test_removing_silent_channels_changes_nothing(cfg):
    network = lively_network(cfg)
    keep = silence(network, beta_too=True)
    pruned = remove_channels(network, keep, mean_inputs(network, [images(0)]))
    assert count_parameters(pruned) <= 0.6 * count_parameters(network)
    assert (logits(network, images(0)) - logits(network, images(1))).abs().max() > 0.01
    torch.testing.assert_close(logits(pruned, images(1)), logits(network, images(1)), atol=1e-4, rtol=0)


@every_yaml
def test_folding_a_constant_channel_is_closer_than_dropping_it(cfg):
    network = lively_network(cfg)
    keep = silence(network, beta_too=False)
    folded, dropped = (
        (logits(remove_channels(network, keep, means), images(1)) - logits(network, images(1))).abs().mean()
        for means in (mean_inputs(network, [images(0)]), None)
    )
    assert folded < 0.5 * dropped


def test_a_pruned_network_prunes_exactly_again():
    network = lively_network("yolov5s-ke-light")
    for seed in range(2):
        keep = silence(network, beta_too=True, seed=seed)
        parent, network = network, remove_channels(network, keep, mean_inputs(network, [images(0)]))
        torch.testing.assert_close(logits(network, images(1)), logits(parent, images(1)), atol=1e-4, rtol=0)


def test_the_threshold_takes_the_channels_of_smallest_gamma():
    network = lively_network("yolov5s-ke-light")
    keep = silence(network, beta_too=True)
    selector = Selector(network)
    assert np.array_equal(selector.by_threshold(selector.share_removed(keep) - 1e-9), keep)


@pytest.mark.parametrize("ratio", [0, 0.45, 0.95])
@pytest.mark.parametrize("cfg", ["yolov5s-ke-light", "yolov5s-cbam-bifpn"])
def test_the_ratio_is_the_share_of_weights_and_widths_stay_multiples_of_8(cfg, ratio):
    network = lively_network(cfg)
    pruned = remove_channels(network, Selector(network).by_threshold(ratio), None)
    assert ratio <= 1 - count_parameters(pruned) / count_parameters(network) < ratio + 0.015
    assert all(len(scale) % 8 == 0 for scale in pruned.gammas())
    assert logits(pruned, images(0)).isfinite().all()


@every_yaml
def test_every_yaml_trains_prunes_saves_loads_and_fine_tunes(cfg, scenes, tmp_path):
    common = {"data": scenes, "batch_size": 4, "noplots": True}
    trained = yolov5_ke.train(cfg=narrow_yaml(cfg, tmp_path), imgsz=64, epochs=1, sparsity=0.01, **common)
    pruned = yolov5_ke.prune(weights=trained.weights, ratio=0.4, epochs=0, **common)
    tuned = yolov5_ke.train(weights=pruned.weights, epochs=1, **common)
    parent, before, after = (load_weights(run.weights) for run in (trained, pruned, tuned))
    assert count_parameters(after) == count_parameters(before) == pruned.stages["pruned"].parameters
    assert count_parameters(after) <= 0.6 * count_parameters(parent)
    assert not torch.equal(before.gammas()[0], after.gammas()[0])


def test_the_chain_keeps_accuracy(learned, capsys):
    trained, data = learned
    blunt = yolov5_ke.prune(weights=trained.weights, data=data, epochs=0, noplots=True)
    assert "was not sparsely trained" in capsys.readouterr().out

    sparse = yolov5_ke.train(weights=trained.weights, data=data, epochs=20, sparsity=DEFAULT_SPARSITY, noval=True)
    assert (sparse.folder / "gamma_histogram.png").exists()
    capsys.readouterr()
    result = yolov5_ke.prune(weights=sparse.weights, data=data, epochs=2)
    assert "not sparsely trained" not in capsys.readouterr().out
    assert list(result.stages) == ["before", "pruned", "fine-tuned"]
    assert result.stages["pruned"].map50 > max(result.stages["before"].map50 - 0.05, blunt.stages["pruned"].map50)
    assert yolov5_ke.val(weights=result.weights, data=data, noplots=True).metrics.map == result.stages["fine-tuned"].map


def test_the_search_keeps_its_best_candidate(learned):
    trained, data = learned
    one, five = (
        yolov5_ke.prune(
            weights=trained.weights, data=data, method="search", candidates=n, ratio=0.2, epochs=0, noplots=True
        )
        for n in (1, 5)
    )
    scores = [
        yolov5_ke.val(weights=r.weights, data=data, task="train", noplots=True).metrics.fitness for r in (one, five)
    ]
    assert scores[1] >= scores[0] > 0
    assert five.stages["pruned"].parameters == pytest.approx(0.8 * five.stages["before"].parameters, rel=0.03)


def test_a_cut_of_95_percent_still_trains_prunes_again_and_exports(scenes):
    common = {"data": scenes, "imgsz": 64, "batch_size": 4, "noplots": True, "set": "crop=64"}
    once = yolov5_ke.prune(weights="insulators", ratio=0.95, epochs=1, **common)
    twice = yolov5_ke.prune(weights=once.weights, ratio=0.2, epochs=0, **common)
    assert twice.stages["pruned"].parameters <= 0.04 * once.stages["before"].parameters
    assert yolov5_ke.load(yolov5_ke.export(weights=twice.weights).files["onnx"]).names[:2] == ["insulator", "defect"]
