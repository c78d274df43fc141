"""What happens on GPUs and Macs, as far as a machine with neither can show."""

from pathlib import Path

import pytest
import torch

import yolov5_ke
from helpers import lively_network
from yolov5_ke import InputError
from yolov5_ke.commands.train import make_trainer
from yolov5_ke.commands.train_options import TrainOptions
from yolov5_ke.engine.cuda_graphs import SWITCH, GraphedCall
from yolov5_ke.engine.hardware import has_bfloat16, has_float16, select_device
from yolov5_ke.engine.training import precision
from yolov5_ke.engine.training.autobatch import largest_batch

CARDS = {
    "GTX 1080": (6, 1),
    "V100": (7, 0),
    "Tesla T4": (7, 5),
    "GTX 1660": (7, 5),
    "RTX 4090": (8, 9),
    "Next": (13, 0),
}


@pytest.fixture
def fit_cards(monkeypatch):
    def fit(*names):
        def name_of(device):
            return names[getattr(device, "index", device)]

        monkeypatch.delenv("YOLOV5_KE_DEVICE")
        for function, stand_in in {
            "is_available": lambda: True,
            "device_count": lambda: len(names),
            "get_arch_list": lambda: ["sm_75", "sm_80", "sm_86", "sm_90a", "compute_120"],
            "get_device_name": name_of,
            "get_device_capability": lambda device: CARDS[name_of(device)],
            "set_device": lambda _: None,
        }.items():
            monkeypatch.setattr(torch.cuda, function, stand_in)

    return fit


@pytest.mark.parametrize(
    "cards, chosen",
    [(["V100"], "cpu"), (["GTX 1080", "RTX 4090"], "cuda:1"), (["Tesla T4"], "cuda:0"), (["Next"], "cuda:0")],
)
def test_a_card_without_kernels_is_passed_over(fit_cards, capsys, cards, chosen):
    fit_cards(*cards)
    assert str(select_device()) == chosen
    assert ("has no kernels" in capsys.readouterr().out) == (chosen != "cuda:0")


@pytest.mark.parametrize(
    "card, expected", [("Tesla T4", (False, True)), ("GTX 1660", (False, False)), ("RTX 4090", (True, True))]
)
def test_each_card_gets_a_precision_that_it_has(fit_cards, card, expected):
    fit_cards(card)
    assert (has_bfloat16(select_device()), has_float16(select_device())) == expected


@pytest.mark.parametrize("name, chosen", [("", 1), ("2,0", 0), ("cuda:1,cuda:2", 2), ("0", None), ("1,1", None)])
def test_two_processes_never_share_a_gpu(fit_cards, monkeypatch, name, chosen):
    fit_cards(*["Tesla T4"] * 3)
    monkeypatch.setenv("LOCAL_RANK", "1")
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    if chosen is None:
        with pytest.raises(InputError, match="a GPU each"):
            select_device(name)
    else:
        assert select_device(name) == torch.device("cuda", chosen)


def test_a_failed_capture_goes_on_eagerly_and_leaves_no_trace(monkeypatch, capsys):
    def fail(self, inputs):
        self.work(*inputs)
        raise RuntimeError("operation not permitted when stream is capturing\nmore")

    count = torch.zeros(1)
    monkeypatch.setattr(GraphedCall, "_capture", fail)
    call = GraphedCall(lambda step: count.add_(step).clone(), True, [count])
    assert [call(torch.ones(1)).item() for _ in range(2)] == [1, 2]
    assert capsys.readouterr().out.count("without CUDA graphs") == 1
    monkeypatch.setenv(SWITCH, "0")
    assert not GraphedCall(torch.neg, True).is_on


def test_float16_scales_the_loss_and_skips_a_step_that_overflows(quick, monkeypatch):
    monkeypatch.setattr(precision, "has_bfloat16", lambda _: False)
    monkeypatch.setattr(precision, "has_float16", lambda _: True)
    trainer = make_trainer(TrainOptions(**quick | {"imgsz": 32}, noautoanchor=True))
    stream, scaler, changed = trainer.loader.stream(), trainer.optimizer.precision.scaler, []
    for scale in (2.0**4, 2.0**40):
        scaler.scale(torch.ones(1))
        scaler.update(scale)
        before = [weight.clone() for weight in trainer.optimizer.weights]
        trainer.step(stream)
        changed.append(sum(not torch.equal(*pair) for pair in zip(before, trainer.optimizer.weights, strict=True)))
    assert changed[0] > 0.9 * len(before) and changed[1] == 0 and scaler.get_scale() == 2.0**39


def test_autotuning_is_for_training_steps_alone(quick):
    trainer, seen = make_trainer(TrainOptions(**quick, noautoanchor=True)), []
    trainer.network.register_forward_hook(lambda *_: seen.append(torch.backends.cudnn.benchmark))
    trainer.step(trainer.loader.stream())
    assert seen == [True] and not torch.backends.cudnn.benchmark


def test_the_automatic_batch_follows_memory_and_photos(quick):
    network = lively_network("yolov5n")
    network.imgsz = 640
    small, large = (largest_batch(network, 10_000, gigabytes << 30) for gigabytes in (1, 4))
    assert 2 <= small == large // 4
    assert (largest_batch(network, 10_000, 80 << 30), largest_batch(network, 100, 80 << 30)) == (64, 8)
    assert make_trainer(TrainOptions(**quick | {"batch_size": -1})).plan.recipe.batch_size == 16


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux")
def test_a_resumed_run_keeps_no_file_mapped(quick):
    folder = yolov5_ke.train(**quick, epochs=1).folder
    trainer = make_trainer(TrainOptions(resume=folder, epochs=2))
    assert trainer.progress.step and str(folder.absolute()) not in Path("/proc/self/maps").read_text()
