"""The reader goes through the same commands as a detector."""

import shutil

import numpy as np
import pytest
import safetensors.torch
import torch
import torchvision

import yolov5_ke
from helpers import narrow_yaml, table
from yolov5_ke import InputError
from yolov5_ke.data.render.tower import render_tower
from yolov5_ke.engine.pruning.selection import Selector
from yolov5_ke.engine.pruning.surgery import remove_channels
from yolov5_ke.models.config import read_config
from yolov5_ke.models.network import Network
from yolov5_ke.models.parser import count_parameters
from yolov5_ke.models.pretrained import load_backbone
from yolov5_ke.models.weights import load_model


def test_a_new_reader_learns_and_is_pruned_in_its_detectors_file(learned, scenes, tmp_path):
    common = {"data": scenes, "batch_size": 8, "noplots": True, "noval": True}
    cfg = narrow_yaml("reader-resnet18", tmp_path, 0.25)
    trained = yolov5_ke.train(weights=learned[0].weights, cfg=cfg, epochs=2, **common)
    first, last = (float(row["train/axis_loss"]) for row in table(trained.folder / "results.csv"))
    assert last < 0.9 * first
    pruned = yolov5_ke.prune(
        weights=trained.weights, network="reader", ratio=0.3, epochs=0, **{**common, "noval": False}
    )
    before, after = load_model(trained.weights), load_model(pruned.weights)
    assert count_parameters(after.reader) <= 0.7 * count_parameters(before.reader)
    assert torch.equal(after.detector.gammas()[0], load_model(learned[0].weights).detector.gammas()[0])


def test_a_reader_needs_a_detector_and_a_detector_alone_has_none_to_prune(learned, scenes):
    with pytest.raises(InputError, match="give --weights"):
        yolov5_ke.train(cfg="reader-resnet18", data=scenes)
    with pytest.raises(InputError, match="no reader"):
        yolov5_ke.prune(weights=learned[0].weights, network="reader", data=scenes)


@torch.no_grad()
def test_removing_a_readers_silent_channels_changes_nothing():
    torch.manual_seed(0)
    network, images = Network(read_config("reader-resnet18")).eval(), torch.rand(1, 3, 64, 96)
    keep = Selector(network).by_random_rates(0.4, np.random.default_rng(0))
    for norm, channels in network.trace().norms:
        norm.weight[~keep[channels]] = 0
    torch.testing.assert_close(remove_channels(network, keep, None)(images), network(images), atol=1e-4, rtol=0)


@torch.no_grad()
def test_a_resnets_stages_give_what_they_gave_there(tmp_path):
    torch.manual_seed(0)
    resnet, network = torchvision.models.resnet18().eval(), Network(read_config("reader-resnet18")).eval()
    safetensors.torch.save_file(resnet.state_dict(), tmp_path / "resnet.safetensors")
    assert load_backbone(network, tmp_path / "resnet.safetensors") == 4
    images = torch.rand(1, 3, 192, 192)
    standardised = torchvision.transforms.functional.normalize(images, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
    theirs, ours = (
        torch.nn.Sequential(*list(resnet.children())[:6])(standardised),
        torch.nn.Sequential(*network.model[:5])(images),
    )
    torch.testing.assert_close(ours[..., 8:-8, 8:-8], theirs[..., 8:-8, 8:-8], atol=1e-3, rtol=0)  # the padding differs
    with pytest.raises(InputError, match="doesn't fit"):
        load_backbone(Network(read_config("yolov5n")), tmp_path / "resnet.safetensors")


def test_exports_carry_the_reader(tmp_path):
    files = yolov5_ke.export(weights="insulators-edge", include=["onnx", "openvino"]).files
    image = render_tower(99, 1, (1600, 900)).image
    wanted = yolov5_ke.load("insulators-edge", runtime="pytorch")(image)
    alone = shutil.copy(files["onnx"], tmp_path)
    for path, runtime in ((alone, "onnxruntime"), (alone, "openvino"), (files["openvino"], "auto")):
        found = yolov5_ke.load(path, runtime=runtime)(image)
        # Rounding may tip a faint string either way, so only the likeliest are compared.
        for axis in wanted[wanted.class_id == 0].data["axis"][:3]:
            assert np.nanmin(abs(found.data["axis"] - axis).max((1, 2))) < 3
    shutil.rmtree(files["openvino"] / "reader")
    with pytest.raises(InputError, match="reader is missing"):
        yolov5_ke.load(files["openvino"])
