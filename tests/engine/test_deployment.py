"""Exports for other programs: fixed sizes, OpenCV 4, NCNN and TorchScript, and machines that lack a package."""

import os
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest
import torch

import yolov5_ke
from helpers import ROOT, lively_network, save_text
from yolov5_ke import InputError
from yolov5_ke.commands.command_line import parse_options
from yolov5_ke.commands.export_options import ExportOptions
from yolov5_ke.data.render.scene import render_plain_scene
from yolov5_ke.data.render.tower import render_tower
from yolov5_ke.engine.export.check import check_export
from yolov5_ke.engine.latency import scoring_runtime
from yolov5_ke.engine.pruning.selection import Selector
from yolov5_ke.engine.pruning.surgery import remove_channels
from yolov5_ke.engine.runtimes.base import as_input
from yolov5_ke.engine.runtimes.choose import open_runtime
from yolov5_ke.engine.runtimes.in_openvino import read_model
from yolov5_ke.models.blocks.se import SE
from yolov5_ke.models.weights import load_model, save_weights

OPENCV4 = ROOT / ".venv" / "opencv4"
needs_opencv4 = pytest.mark.skipif(not OPENCV4.is_dir(), reason="`make test` installs OpenCV 4")
IN_OPENCV4 = """
import sys, cv2, numpy
assert cv2.__version__.startswith("4.")
net = cv2.dnn.readNetFromONNX(sys.argv[1])
net.setInput(numpy.load("input.npy"))
numpy.save("output.npy", net.forward())
"""
MANY_BLOCKS = """
nc: 2
anchors: 2
backbone:
  - [-1, 1, Focus, [64, 3]]
  - [-1, 1, GhostConv, [128, 3, 2]]
  - [-1, 1, G_CSP1, [128]]
  - [-1, 1, ECA, []]
  - [-1, 1, GhostBottleneck, [128, 3, 2]]
  - [-1, 1, CBAM, []]
  - [-1, 1, nn.ZeroPad2d, [[0, 1, 0, 1]]]
  - [-1, 1, nn.MaxPool2d, [2, 1, 0]]
  - [-1, 1, Conv, [128, 3, 2]]
  - [-1, 1, SPPF, [128]]
head:
  - [9, 1, CARAFE, []]
  - [9, 1, nn.Upsample, [None, 2, nearest]]
  - [[7, 10, 11], 1, BiFPN, []]
  - [-1, 1, BottleneckCSP, [128]]
  - [-1, 1, SE, []]
  - [-1, 1, CoordAtt, []]
  - [-1, 1, SimAM, []]
  - [9, 1, C3TR, [128]]
  - [[16, 17], 1, Detect, [nc, anchors]]
"""
FEW_BLOCKS = """
anchors: 2
backbone: [[-1, 1, Conv, [64, 4, 4, 0]], [-1, 1, SE, []], [-1, 1, Conv, [64, 3, 2]]]
head: [[[-1], 1, Detect, [nc, anchors]]]
"""


def saved(network, path):
    save_weights(network, path)
    return path


@pytest.fixture(scope="module")
def many_blocks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blocks")
    parent = lively_network(save_text(folder / "many.yaml", MANY_BLOCKS), 0.125)
    pruned = remove_channels(parent, Selector(parent, 4).by_threshold(0.4), None)
    assert len(pruned.model[3].places) < len(pruned.model[3].gap_means)
    return saved(pruned, folder / "many.safetensors")


@pytest.fixture
def few_blocks(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))  # tests change its blocks
    return saved(lively_network(save_text(tmp_path / "few.yaml", FEW_BLOCKS), 0.125), tmp_path / "few.safetensors")


@pytest.fixture(scope="module")
def fixed(many_blocks):
    formats = ["onnx", "openvino", "ncnn", "torchscript"]
    options = {"imgsz": (96, 150), "batch_size": 2, "opset": 12, "project": many_blocks.parent}
    return yolov5_ke.export(weights=many_blocks, include=formats, **options).files


@pytest.fixture
def no_tracing_exporter(monkeypatch):
    export = torch.onnx.export

    def without_it(*values, dynamo=True, **options):
        if not dynamo:
            raise NotImplementedError("it has been removed")
        return export(*values, **options)

    monkeypatch.setattr(torch.onnx, "export", without_it)


def in_torch(weights):
    return open_runtime(weights, "pytorch", "cpu")


def input_shape(path):
    return [axis.dim_value for axis in onnx.load(path).graph.input[0].type.tensor_type.shape.dim]


def assert_same_in_opencv4(path, original, count, size):
    images = np.stack([render_plain_scene(0, number, size).image for number in range(count)])
    np.save("input.npy", as_input(images))
    subprocess.run([sys.executable, "-c", IN_OPENCV4, path], env={**os.environ, "PYTHONPATH": str(OPENCV4)}, check=True)
    np.testing.assert_allclose(np.load("output.npy"), original(images), rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(
    ("words", "is_fixed"),
    [
        ("", False),
        ("--img 640", False),
        ("--img 384 640", True),
        ("--batch 1", True),
        ("--opset 12 --device cpu", True),
        ("--imgsz 640 --simplify", True),
        ("--imgsz 384 640 --batch-size 4 --opset 12 --simplify --dynamic", False),
    ],
)
def test_which_options_fix_the_size(words, is_fixed):
    assert parse_options(ExportOptions, words.split(), "export").has_fixed_size == is_fixed


def test_a_fixed_export_has_its_shape_and_plain_operators(fixed):
    graph = onnx.load(fixed["onnx"])
    onnx.checker.check_model(graph)
    assert [(each.domain, each.version) for each in graph.opset_import] == [("", 12)]
    assert not [node for node in graph.graph.node if node.op_type.startswith(("Scatter", "Shape", "Range"))]
    in_openvino = list(read_model(next(fixed["openvino"].glob("*.xml"))).input().shape)
    assert input_shape(fixed["onnx"]) == in_openvino == [2, 3, 96, 160]


@pytest.mark.parametrize(
    ("name", "kind"),
    [("onnx", "onnxruntime"), ("onnx", "openvino"), ("openvino", "auto"), ("ncnn", "auto"), ("torchscript", "auto")],
)
def test_every_export_runs_here_at_any_size(many_blocks, fixed, name, kind):
    runtime = open_runtime(fixed[name], kind)
    assert runtime.imgsz == 160 and not runtime.fixed_shape
    assert check_export(runtime, in_torch(many_blocks)) < 1e-4


@needs_opencv4
def test_opencv4_runs_every_kind_of_block(many_blocks, fixed):
    assert_same_in_opencv4(fixed["onnx"], in_torch(many_blocks), 2, (160, 96))


@needs_opencv4
def test_a_shipped_model_runs_in_opencv4_and_inspects_as_before(tmp_path):
    path = yolov5_ke.export(weights="insulators-edge", imgsz=[128, 192]).files["onnx"]
    original = in_torch("insulators-edge")
    assert_same_in_opencv4(path, original, 1, (192, 128))
    assert_same_in_opencv4(path.with_name("insulators-edge_reader.onnx"), original.reader, 1, (320, 96))
    image = render_tower(99, 1, (800, 450)).image
    found, wanted = (yolov5_ke.load(each)(image) for each in (shutil.copy(path, tmp_path), "insulators-edge"))
    assert len(wanted)
    np.testing.assert_allclose(found.xyxy, wanted.xyxy, atol=0.5)


def test_ncnn_and_torchscript_carry_the_reader():
    files = yolov5_ke.export(weights="insulators-edge", include="ncnn,torchscript", half=True).files
    assert all(open_runtime(path).reader.card.reading for path in files.values())
    shutil.rmtree(files["ncnn"] / "reader")
    with pytest.raises(InputError, match="reader is missing"):
        open_runtime(files["ncnn"])


def test_an_operator_that_onnx_lacks_is_named_in_one_line(few_blocks, monkeypatch, capfd):
    monkeypatch.setattr(SE, "forward", lambda _, x: x * torch.special.i1(x))
    assert yolov5_ke.main(["export", "--weights", str(few_blocks)]) == 1
    printed = "".join(capfd.readouterr())
    assert printed.count("\n") == 1 and "can't be exported to onnx" in printed and "i1" in printed
    assert not os.path.exists("runs")
    assert open_runtime(few_blocks).title == "PyTorch"
    with pytest.raises(InputError, match=r"NCNN has no layer for .*i1"):
        yolov5_ke.export(weights=few_blocks, include="ncnn")


def test_a_block_that_would_be_frozen_at_one_size_is_not_converted(few_blocks, monkeypatch):
    monkeypatch.setattr(SE, "forward", lambda _, x: x * 100 / int(x.shape[2]))
    assert open_runtime(few_blocks).title == "PyTorch"


@needs_opencv4
def test_the_supported_exporter_takes_over(many_blocks, no_tracing_exporter):
    path = yolov5_ke.export(weights=many_blocks, opset=12).files["onnx"]
    assert input_shape(path) == [1, 3, 128, 128] and str(ROOT).encode() not in path.read_bytes()
    assert_same_in_opencv4(path, in_torch(many_blocks), 1, (128, 128))


def test_it_serves_detection_and_int8_too(few_blocks, scenes, no_tracing_exporter):
    runtime = open_runtime(few_blocks)
    assert runtime.title == "OpenVINO" and check_export(runtime, in_torch(few_blocks)) < 1e-4
    files = yolov5_ke.export(weights=few_blocks, include=["onnx", "openvino"], int8=True, data=scenes).files
    assert_decodes_in_float(files["onnx"])
    operations = read_model(next(files["openvino"].glob("*.xml"))).get_ordered_ops()
    kinds = [each.get_type_name() for each in operations]
    last_convolution = len(kinds) - kinds[::-1].index("Convolution")
    assert "FakeQuantize" in kinds[:last_convolution] and "FakeQuantize" not in kinds[last_convolution:]


def test_training_does_not_wait_for_it_each_epoch(few_blocks, request):
    assert scoring_runtime(load_model(few_blocks), 200).title == "OpenVINO"
    request.getfixturevalue("no_tracing_exporter")
    assert scoring_runtime(load_model(few_blocks), 200).title == "PyTorch"


def assert_decodes_in_float(path):
    nodes = onnx.load(path).graph.node
    after = set([node for node in nodes if node.op_type == "Conv"][-1].output)
    for node in nodes:
        after |= set(node.output) if after.intersection(node.input) else set()
    quantised = {node.input[0] for node in nodes if node.op_type == "QuantizeLinear"}
    assert quantised and "output0" in after and not quantised & after


def test_onnx_runtime_alone_is_enough(few_blocks, scenes, monkeypatch):
    for name in ("openvino", "nncf", "pnnx", "ncnn"):
        monkeypatch.setitem(sys.modules, name, None)
    assert open_runtime(few_blocks).title == "ONNX Runtime"
    path = yolov5_ke.export(weights=few_blocks, int8=True, data=scenes, batch_size=1).files["onnx"]
    assert_decodes_in_float(path)
    assert check_export(open_runtime(path), in_torch(few_blocks), tolerance=0.2) > 1e-4
    for name, packages in (("openvino", "openvino"), ("ncnn", "pnnx ncnn")):
        with pytest.raises(InputError, match=f"pip install {packages}$"):
            yolov5_ke.export(weights=few_blocks, include=name)


def test_bad_requests_and_damaged_exports(few_blocks, fixed, tmp_path):
    changed = onnx.load(fixed["onnx"])
    del changed.metadata_props[1:]
    onnx.save(changed, tmp_path / "changed.onnx")
    (tmp_path / "cut.onnx").write_bytes(fixed["onnx"].read_bytes()[:-100])
    (shutil.copytree(fixed["ncnn"], tmp_path / "cut") / "model.ncnn.bin").write_bytes(b"junk")
    for weights, message in [
        ("changed.onnx", "another tool"),
        ("cut.onnx", "damaged"),
        ("cut", "damaged"),
        (save_text(tmp_path / "cut.torchscript", "junk"), "damaged"),
    ]:
        with pytest.raises(InputError, match=message):
            yolov5_ke.load(weights)
    for options, message in [
        ({"imgsz": [64, 64, 64]}, "a height and a width"),
        ({"imgsz": [64, 0]}, "from 32"),
        ({"imgsz": [8192, 8192], "batch_size": 2}, "at most"),
        ({"include": "engine"}, "trtexec"),
        ({"int8": True, "data": "photos", "opset": 12}, "--opset 13"),
    ]:
        with pytest.raises(InputError, match=message):
            yolov5_ke.export(weights=few_blocks, **options)
