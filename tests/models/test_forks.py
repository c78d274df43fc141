"""YAMLs, checkpoints and pasted modules as YOLOv5's forks have them."""

import sys
import types

import pytest
import torch
import yaml
from torch import nn

import yolov5_ke
from helpers import lively_network, logits, save_text
from yolov5_ke import InputError
from yolov5_ke.data.migrations import migrate_layers
from yolov5_ke.engine.pruning.selection import Selector
from yolov5_ke.engine.pruning.surgery import mean_inputs, remove_channels
from yolov5_ke.models.blocks.base import BLOCKS, register_plain_modules
from yolov5_ke.models.config import parse_config
from yolov5_ke.models.network import Network
from yolov5_ke.models.parser import count_parameters
from yolov5_ke.models.weights import load_weights, save_weights

PASTED = """
import torch
from torch import nn
from yolov5_ke.models.blocks.c3 import C3
from yolov5_ke.models.blocks.conv import Conv

class Shuffled(nn.Module):
    def __init__(self, c1, c2, n=1, k=3):
        super().__init__()
        self.cv = nn.Sequential(Conv(c1, c2, k=k, g=2), *(Conv(c2, c2) for _ in range(n)))
        self.gain = nn.Parameter(torch.tensor(1.0))

    def forward(self, x):
        y = self.cv(x)
        return y.view(len(y) * 2, -1, *y.shape[2:]).flip(1).view(y.shape) * self.gain

class Gate(nn.Module):
    def __init__(self, channel, reduction=4):
        super().__init__()
        self.fc = nn.Sequential(nn.Linear(channel, channel // reduction), nn.Linear(channel // reduction, channel))

    def forward(self, x):
        return x * self.fc(x.mean((2, 3))).sigmoid()[..., None, None]

class Damped(nn.Module):
    def __init__(self, by=0.5):
        super().__init__()
        self.by = by

    def forward(self, x):
        return x * self.by

class Add(nn.Module):
    def forward(self, xs):
        return xs[0] + xs[1]

class GatedC3(C3):
    def __init__(self, c1, c2, n=1):
        super().__init__(c1, c2, n)
        self.gate = Gate(c2)

    def forward(self, x):
        return self.gate(super().forward(x))

class ECA(nn.Identity):
    pass
"""


def content(*rows, **more):
    stem = [[-1, 1, "Conv", [width, 3, 2]] for width in (32, 64, 256)]
    head = [[-1, 1, "Conv", [256, 3]], [[-1], 1, "Detect", ["nc", "anchors"]]]
    usual = {"nc": 2, "width_multiple": 0.25, "anchors": [[12, 12, 24, 24]]}
    return usual | {"backbone": [*stem, *rows], "head": head} | more


def layer(module, args):
    return Network(parse_config(content([-1, 1, module, args]))).model[3]


@pytest.fixture
def pasted():
    before, file = dict(BLOCKS), types.ModuleType("blocks.mine")
    exec(PASTED, vars(file))
    register_plain_modules(file)
    yield
    BLOCKS.clear()
    BLOCKS.update(before)


@pytest.mark.parametrize(
    "module, theirs, ours",
    [
        ("CBAM", [256], []),
        ("CBAM", [64], []),
        ("CBAM", [256, 3], [16, 3]),
        ("CBAM", [256, 8], [8]),
        ("CBAM", [256, 8, 3], [8, 3]),
        ("ECA", [256], []),
        ("ECA", [256, 7], [7]),
        ("ECA", [32, 7], [7]),
        ("SE", [256, 8], [8]),
        ("CoordAtt", [256], []),
        ("SimAM", [256], ["1e-4"]),
        ("CARAFE", [3, 5], [64, 3, 5]),
        ("CARAFE", [1, 3], [64, 1, 3]),
        ("CARAFE", [1, 3, 16, 2], [16, 1, 3]),
        ("Conv", [64, 3, 1, "None", 1, "nn.ReLU()"], [64, 3, 1, None, 1, 1, "relu"]),
        ("DWConv", [64, 3, 1, False], [64, 3, 1, 1, False]),
    ],
)
def test_a_forks_arguments_build_what_it_means(module, theirs, ours):
    assert repr(layer(module, theirs)) == repr(layer(module, ours))


def test_the_documented_arguments_keep_their_meaning():
    assert layer("CBAM", [8]).squeeze.out_channels == 8
    assert layer("ECA", [7]).conv.kernel_size == (7,)
    assert (layer("CARAFE", [16, 1, 3]).encode.in_channels, layer("CARAFE", [16, 1, 3]).k_up) == (16, 3)
    assert isinstance(layer("Conv", [64, 1, 1, None, 1, 1, "nn.LeakyReLU(0.1)"]).act, nn.LeakyReLU)


@pytest.mark.parametrize(
    "module, args, message",
    [
        ("ECA", [256, 1, 2], "its arguments are: width, kernel"),
        ("SE", ["lots"], "reduction must be a whole number"),
        ("Conv", [64, 1, 1, None, 1, 1, "nn.Tanhh()"], "unknown activation"),
    ],
)
def test_other_arguments_are_refused_in_plain_words(module, args, message):
    with pytest.raises(InputError, match=f"layer 3 .*{message}"):
        layer(module, args)


def test_stored_rows_build_what_they_did():
    rows = [-1, 1, "BottleneckCSP", [256]], [-1, 1, "DWConv", [256, 3, 1, 2]], [-1, 1, "CARAFE", [3, 5]]
    csp, depthwise, carafe = Network(
        parse_config(migrate_layers({"format_version": 2, "config": content(*rows)})["config"])
    ).model[3:6]
    assert {"m.1.bn.weight", "cv2.bn.weight", "cv3.conv.weight"} < csp.state_dict().keys()
    assert depthwise.conv.dilation == (1, 1)
    assert carafe.encode.weight.shape == (100, 3, 5, 5)


def test_pasted_modules_train_and_are_pruned_around(pasted, scenes, tmp_path):
    rows = [[-1, 3, "Shuffled", [256, 5]], [-1, 1, "Gate", [256]], [-1, 1, "Damped", []], [[-1, 2], 1, "Add", []]]
    rows += [[-1, 1, "GatedC3", [256]], [-1, 1, "mine.ECA", []], [-1, 1, "Conv", [1024, 3]]]
    cfg = save_text(tmp_path / "mine.yaml", yaml.safe_dump(content(*rows)))
    network, images = lively_network(cfg), torch.rand(2, 3, 64, 64)
    assert (len(network.model[3].cv), network.model[3].cv[0].conv.weight.shape) == (4, (64, 32, 5, 5))
    keep = Selector(network).by_threshold(0.3)
    with torch.no_grad():
        for norm, channels in network.trace().norms:
            norm.weight[~keep[channels]] = norm.bias[~keep[channels]] = 0
    pruned = remove_channels(network, keep, mean_inputs(network, [images]))
    assert count_parameters(pruned.model[3:8]) == count_parameters(network.model[3:8])
    assert count_parameters(pruned) < 0.7 * count_parameters(network)
    torch.testing.assert_close(logits(pruned, images), logits(network, images), atol=1e-4, rtol=0)

    trained = yolov5_ke.train(data=scenes, cfg=cfg, imgsz=64, batch_size=4, epochs=1, noplots=True)
    assert load_weights(trained.weights).model[3].gain != 1


def saved_by_a_fork(network, monkeypatch, change=lambda layers: None):
    """A pickle whose blocks are classes of `models.common`, which the reader never imports."""

    def twin_of(module):
        if type(module).__module__.startswith("torch.") and not list(module.children()):
            return module
        kind = vars(common).setdefault(name := type(module).__name__, type(name, (nn.Module,), {}))
        kind.__module__, twin = common.__name__, kind()
        twin._parameters, twin._buffers = dict(module._parameters), dict(module._buffers)
        twin._modules = {key: twin_of(child) for key, child in module.named_children()}
        return twin

    common = types.ModuleType("models.common")
    monkeypatch.setitem(sys.modules, common.__name__, common)
    change(network.model)
    model = twin_of(network)
    model.yaml, model.names, model.stride = network.config.source, ["a", "b"], torch.tensor([8.0])
    model.get_submodule(f"model.{len(network.model) - 1}").anchors = network.head.anchors / 8
    torch.save({"model": model}, "fork.pt")
    return "fork.pt"


@pytest.fixture
def csp(tmp_path):
    rows = [-1, 1, "BottleneckCSP", [256]], [-1, 1, "GhostBottleneck", [256]], [-1, 1, "C3TR", [256]]
    return lively_network(save_text(tmp_path / "csp.yaml", yaml.safe_dump(content(*rows))))


def test_activations_that_a_fork_changed_in_its_code_are_kept(csp, monkeypatch, tmp_path):
    def change(layers):
        for module in layers.modules():
            if isinstance(getattr(module, "act", None), nn.SiLU):
                module.act = nn.ReLU()
        layers[3].act = nn.LeakyReLU(0.1)

    save_weights(load_weights(saved_by_a_fork(csp, monkeypatch, change)), tmp_path / "again.safetensors")
    images = torch.rand(1, 3, 64, 64)
    torch.testing.assert_close(logits(load_weights("again.safetensors"), images), logits(csp, images))


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda layers: setattr(layers[1], "act", nn.Softplus()), r"1\.act has the activation Softplus"),
        (lambda layers: setattr(layers[1].conv, "dilation", (2, 2)), r"1\.conv has the dilation"),
        (lambda layers: setattr(layers[3], "attention", BLOCKS["SimAM"](64)), r"3\.attention is a SimAM"),
    ],
)
def test_other_changes_in_a_forks_code_are_refused(csp, monkeypatch, change, message):
    with pytest.raises(InputError, match=message):
        load_weights(saved_by_a_fork(csp, monkeypatch, change))


def test_missing_coco_weights_say_where_they_are():
    with pytest.raises(InputError, match=r"releases/download/v7\.0/yolov5s\.pt"):
        load_weights("yolov5s.pt")
