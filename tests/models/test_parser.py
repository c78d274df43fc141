import copy

import pytest
import torch
from torch import nn

import yolov5_ke
from helpers import USER_YAMLS
from yolov5_ke import InputError
from yolov5_ke.models.config import parse_config, read_config
from yolov5_ke.models.network import Network
from yolov5_ke.models.parser import count_parameters


@pytest.mark.parametrize(
    "name, depth, width, published",
    [
        ("yolov5n", 0.33, 0.25, 1_872_157),
        ("yolov5s", 0.33, 0.5, 7_235_389),
        ("yolov5s-5.0", 0.33, 0.5, 7_276_605),
        ("yolov3", 1, 1, 61_949_149),
        ("yolov3-tiny", 1, 1, 8_852_366),
        ("yolov5s", 0.67, 0.75, 21_190_557),
        ("yolov5s", 1.33, 1.25, 86_749_405),
    ],
)
def test_published_parameter_counts(name, depth, width, published):
    config = read_config(name).with_values(depth_multiple=depth, width_multiple=width)
    assert count_parameters(Network(config)) == published


def test_summary():
    assert yolov5_ke.summary(cfg="models/yolov5s.yaml").endswith("7,235,389 parameters, 16.4 GFLOPs at 640×640")


def test_paper_a_puts_eca_after_every_csp_block_and_ghosts_in_the_backbone_only():
    config = read_config("yolov5s-ke-light")
    modules = [row.module for row in config.rows]
    csp = [number for number, module in enumerate(modules) if module in ("C3", "G_CSP1")]
    assert [modules[number] for number in csp] == ["G_CSP1"] * 4 + ["C3"] * 4
    assert {modules[number + 1] for number in csp} == {"ECA"}
    assert (modules.count("CARAFE"), modules.count("nn.Upsample")) == (2, 0)


def test_a_fourth_level_and_another_activation():
    network = Network(read_config(USER_YAMLS[0]))
    assert network.head.strides == [8, 16, 32, 64]
    assert network.head.decode(network(torch.rand(2, 3, 128, 64))).shape == (2, 3 * (128 + 32 + 8 + 2), 8)
    assert {module.negative_slope for module in network.modules() if isinstance(module, nn.LeakyReLU)} == {0.1}
    assert not any(isinstance(module, nn.SiLU) for module in network.modules())


@pytest.mark.parametrize(
    "row, message",
    [
        ([-1, 1, "Convv", [256, 3, 2]], r"layer 3 .*did you mean 'Conv'"),
        ([7, 1, "Conv", [256, 3, 2]], r"layer 3 .*earlier layers"),
        ([-1, 1, "Conv"], r"layer 3: expected"),
        ([-1, 0, "Conv", [256]], r"layer 3 .*repeats"),
        ([-1, 1, "Conv", ["wide"]], r"layer 3 .*width"),
        ([-1, 1, "Conv", [10**9]], r"layer 3 .*width"),
        ([-1, 1, "Conv", [256, 9999]], r"layer 3 .*at most"),
        ([-1, 1, "Conv", [256, "__import__('os').getcwd()"]], r"layer 3 \(Conv"),
        ([[-1, 0], 1, "Concat", [1]], r"layer 3 .*one stride"),
        ([[-1, 1], 1, "Conv", [256]], r"layer 3 .*one input"),
    ],
)
def test_a_mistake_names_its_layer(row, message):
    content = copy.deepcopy(read_config("yolov5n").source)
    content["backbone"][3] = row
    with pytest.raises(InputError, match=message):
        Network(parse_config(content))


@pytest.mark.parametrize(
    "change, message",
    [
        ({"activation": "print('hello')"}, "unknown activation"),
        ({"anchors": [[10, 13], [30, 61]]}, "3 equal rows"),
        ({"width_multiple": "wide"}, "width_multiple"),
    ],
)
def test_a_bad_setting_is_named(change, message):
    with pytest.raises(InputError, match=message):
        Network(read_config("yolov5n").with_values(**change))


def test_a_misspelt_key_is_not_passed_over():
    content = dict(read_config("yolov5n").source)
    content["width_multipel"] = content.pop("width_multiple")
    with pytest.raises(InputError, match="did you mean 'width_multiple'"):
        parse_config(content)
