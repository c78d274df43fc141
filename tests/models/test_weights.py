import os
import sys
import types
from pathlib import Path

import numpy as np
import pytest
import torch

from helpers import SHARED, lively_network, logits, needs_shared_data
from yolov5_ke import InputError
from yolov5_ke.models import weights
from yolov5_ke.models.config import read_config
from yolov5_ke.models.network import Network
from yolov5_ke.models.transfer import transfer, with_classes
from yolov5_ke.models.weights import load_weights, save_weights
from yolov5_ke.utils.photos import read_photo


@pytest.fixture(scope="module")
def network():
    return lively_network("yolov5n", 0.125, names=("绝缘子", "defect"))


def test_a_file_describes_itself(network, tmp_path):
    save_weights(network, tmp_path / "w.safetensors")
    loaded, images = load_weights("w.safetensors"), torch.rand(1, 3, 64, 96)
    assert (loaded.names, loaded.imgsz) == (["绝缘子", "defect"], 128)
    assert torch.equal(logits(loaded, images), logits(network, images))


def test_batch_norm_settings_survive_a_reload(network, tmp_path):
    save_weights(network, tmp_path / "w.safetensors")
    norms = [each for each in load_weights("w.safetensors").modules() if isinstance(each, torch.nn.BatchNorm2d)]
    assert {(norm.eps, norm.momentum) for norm in norms} == {(1e-3, 0.03)}


def test_a_newer_format_and_a_cut_file_are_refused(network, tmp_path, monkeypatch):
    (tmp_path / "cut.safetensors").write_bytes(weights.serialise(network)[:-100])
    with monkeypatch.context() as patch:
        patch.setattr(weights, "FORMAT_VERSION", 99)
        save_weights(network, tmp_path / "new.safetensors")
    for name, message in (("cut", "damaged"), ("new", "version 99"), ("absent", "no such")):
        with pytest.raises(InputError, match=message):
            load_weights(f"{name}.safetensors")


def test_a_full_disk_leaves_the_earlier_weights(network, tmp_path, monkeypatch):
    def full(_):
        raise OSError("No space left on device")

    (tmp_path / "w.safetensors").write_bytes(b"earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        save_weights(network, tmp_path / "w.safetensors")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]


def test_a_pickle_runs_no_code(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"model": MakesFolder()}, "odd.pt")
    with pytest.raises(InputError, match="no YOLOv5 checkpoint"):
        load_weights("odd.pt")
    assert not (tmp_path / "ran").exists()


def test_an_unfinished_yolov5_run_loads_its_ema_and_fitted_anchors(network, monkeypatch):
    def pickled_as_yolov5(module):
        name = type(module).__name__
        kind = vars(yolo).setdefault(name, type(name, (torch.nn.Module,), {"__module__": "models.yolo"}))
        twin = kind()
        twin._parameters, twin._buffers = dict(module._parameters), dict(module._buffers)
        twin._modules = {name: pickled_as_yolov5(child) for name, child in module.named_children()}
        return twin

    yolo = types.ModuleType("models.yolo")
    monkeypatch.setitem(sys.modules, "models.yolo", yolo)
    ema = pickled_as_yolov5(network)
    ema.yaml, ema.names, ema.stride = network.config.source, {0: "a", 1: "b"}, torch.tensor([8.0, 16, 32])
    ema.get_submodule("model.24").anchors = torch.ones(3, 3, 2)
    norm = ema.get_submodule("model.0.bn")
    norm.eps, norm.running_var = 0.101, norm.running_var - 0.1
    options = {"imgsz": 416, "hyp": Path("hyp.yaml")}
    torch.save(
        {"model": None, "ema": ema, "best_fitness": np.array([0.5]), "opt": options, "x": np.float64(1)}, "last.pt"
    )
    loaded, images = load_weights("last.pt"), torch.rand(1, 3, 64, 64)
    assert (loaded.names, loaded.imgsz, loaded.head.anchors[:, 0, 0].tolist()) == (["a", "b"], 416, [8, 16, 32])
    torch.testing.assert_close(logits(loaded, images), logits(network, images), atol=1e-3, rtol=0)


@needs_shared_data
def test_a_yolov5_checkpoint_gives_what_yolov5_gives():
    imported = load_weights(SHARED / "peers/yolov5n.pt")
    image = torch.tensor(read_photo(SHARED / "peers/yolov5n-input.png")).permute(2, 0, 1)[None] / 255
    rows = imported.head.decode(imported.fused()(image))[0].numpy()
    rows = rows[np.argsort(-rows[:, 4])[:40]]
    found = np.column_stack([rows[:, :5], rows[:, 5:].argmax(1), rows[:, 5:].max(1)])
    np.testing.assert_allclose(
        found, np.loadtxt(SHARED / "peers/yolov5n-expected.csv", delimiter=",", skiprows=1), atol=2e-3
    )
    assert imported.names[:2] == ["person", "bicycle"]


def test_weights_carry_over_past_inserted_layers(network):
    variant = Network(read_config("yolov5n-ke-light").with_values(width_multiple=0.125), network.names)
    carried = transfer(network, variant)
    modules = [row.module for row in variant.config.rows]
    assert {modules[number] for number in carried.fresh} == {"ECA", "CARAFE"}
    assert {modules[number] for number in carried.partly} == {"G_CSP1"}
    assert torch.equal(variant.model[30].cv3.conv.weight, network.model[23].cv3.conv.weight)


def test_classes_keep_what_they_learned_by_name(network):
    other, images = with_classes(network, ["nest", "DEFECT", "bird"]).eval(), torch.rand(1, 3, 64, 64)
    torch.testing.assert_close(other(images)[0][..., [0, 1, 2, 3, 4, 6]], network(images)[0][..., [0, 1, 2, 3, 4, 6]])
