import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

import yolov5_ke
from helpers import ROOT, every_yaml, lively_network, save_text
from yolov5_ke import InputError
from yolov5_ke.engine.export.check import check_export
from yolov5_ke.engine.pruning.selection import Selector
from yolov5_ke.engine.pruning.surgery import remove_channels
from yolov5_ke.engine.runtimes.choose import exported_runtime
from yolov5_ke.engine.runtimes.pytorch import TorchRuntime
from yolov5_ke.engine.runtimes.to_onnx import to_onnx

WITHOUT_TORCH = """
import sys
class Absent:
    def find_spec(self, name, *_):
        if name in ("torch", "safetensors", "sklearn", "nncf", "faster_coco_eval"):
            raise ModuleNotFoundError(name=name)
sys.meta_path.insert(0, Absent())
def refuse(event, _):
    assert event not in ("socket.connect", "socket.getaddrinfo"), "it used the network"
sys.addaudithook(refuse)
import yolov5_ke
status = yolov5_ke.main(sys.argv[1:])
assert not sys.modules.get("openvino_telemetry")
sys.exit(status)
"""


def without_torch(*words):
    command = [sys.executable, "-c", WITHOUT_TORCH, *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, env={**os.environ, "PYTHONPATH": str(ROOT)})


@pytest.fixture(scope="module")
def exported(learned, tmp_path_factory):
    return yolov5_ke.export(
        weights=learned[0].weights, include=["onnx", "OpenVINO"], project=tmp_path_factory.mktemp("x")
    ).files


@every_yaml
def test_every_model_exports_once_pruned_with_standard_operators(cfg):
    parent = lively_network(cfg, width=0.125)
    network = remove_channels(parent, Selector(parent, 4).by_threshold(0.3), None)
    graph = to_onnx(network)
    assert {node.domain for node in onnx.load_from_string(graph).graph.node} == {""}
    for kind in ("onnxruntime", "openvino"):
        assert check_export(exported_runtime(graph, kind), TorchRuntime(network)) < 1e-3


def test_the_check_notices_another_network():
    first, second = lively_network("yolov5n", 0.125), lively_network("yolov5n-ke", 0.125)
    with pytest.raises(InputError, match="differ from PyTorch"):
        check_export(TorchRuntime(first), TorchRuntime(second))


def test_every_runtime_scores_the_same(learned, exported):
    choices = [
        (exported["onnx"], "onnxruntime"),
        (exported["onnx"], "auto"),
        (exported["openvino"], "auto"),
        (learned[0].weights, "auto"),
    ]
    scores = [
        yolov5_ke.val(weights=path, runtime=kind, data=learned[1], noplots=True).metrics.map for path, kind in choices
    ]
    assert scores == pytest.approx([learned[0].metrics.map] * 4, abs=0.002)


def test_int8_keeps_decoding_in_float_and_says_what_it_lost(learned):
    result = yolov5_ke.export(weights=learned[0].weights, include=["onnx", "openvino"], int8=True, data=learned[1])
    graph = onnx.load(result.files["onnx"]).graph
    quantisers = [node for node in graph.node if node.op_type == "QuantizeLinear"]
    assert quantisers and not any(node.input[0].startswith("/decode/") for node in quantisers)
    stored = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
    kernels = [each for each in stored.values() if each.dtype == np.int8 and each.ndim == 4]
    assert kernels and max(abs(each.astype(int)).max() for each in kernels) <= 64  # or AVX2 would overflow
    (of_input,) = (node for node in quantisers if node.input[0] == "images")
    assert stored[of_input.input[1]] == pytest.approx(1 / 255)
    scores = json.loads((result.folder / "int8.json").read_text())["map50_and_map"]
    for name, path in result.files.items():
        assert scores[name][0] == pytest.approx(scores["float"][0], abs=0.1)
        kind = "onnxruntime" if name == "onnx" else "auto"
        assert yolov5_ke.val(weights=path, runtime=kind, data=learned[1], noplots=True).metrics.map50 == pytest.approx(
            scores[name][0], abs=0.01
        )


def test_half_weights_are_smaller_and_find_the_same(learned):
    half = yolov5_ke.export(weights=learned[0].weights, include="safetensors", half=True).files["safetensors"]
    photo = next((learned[1].parent / "images/val").iterdir())
    ours, theirs = (
        yolov5_ke.load(path, runtime="pytorch", conf_thres=0.01)(photo) for path in (half, learned[0].weights)
    )
    np.testing.assert_allclose(ours.xyxy[0], theirs.xyxy[0], atol=0.3)
    assert half.stat().st_size < 0.6 * learned[0].weights.stat().st_size


def test_an_export_detects_and_reports_without_torch_or_the_network(learned, exported):
    source = learned[1].parent / "images/val"
    for words in (("detect", "--weights", exported["openvino"], "--source", source), ("report", "runs/detect/exp")):
        done = without_torch(*words)
        assert done.returncode == 0 and "report.html" in done.stdout, done.stderr
    done = without_torch("detect", "--weights", learned[0].weights, "--source", source, "--runtime", "pytorch")
    assert done.returncode == 1 and "run export.py" in done.stderr
    done = without_torch("train", "--data", learned[1])
    assert done.returncode == 1 and done.stderr == "error: train needs torch: pip install -r requirements.txt\n"


def test_a_damaged_cached_copy_is_made_again(learned):
    photo = next((learned[1].parent / "images/val").iterdir())
    before = yolov5_ke.load(learned[0].weights, conf_thres=0.01)(photo)
    copies = list(Path(os.environ["XDG_CACHE_HOME"]).glob("yolov5-ke/*.onnx"))
    for copy in copies:
        copy.write_bytes(copy.read_bytes()[:-100])
    assert copies and yolov5_ke.load(learned[0].weights, conf_thres=0.01)(photo).xyxy.tolist() == before.xyxy.tolist()


def test_bad_requests_get_a_clear_error(learned, exported, tmp_path):
    foreign = onnx.load(exported["onnx"])
    del foreign.metadata_props[:]
    onnx.save(foreign, tmp_path / "foreign.onnx")
    for call, message in [
        (lambda: yolov5_ke.load(tmp_path / "foreign.onnx"), "not made by export.py"),
        (lambda: yolov5_ke.load(save_text(tmp_path / "cut.onnx", "junk")), "damaged"),
        (lambda: yolov5_ke.export(weights=learned[0].weights, include="tflite"), "can't be 'tflite'"),
        (lambda: yolov5_ke.export(weights=learned[0].weights, int8=True), "needs --data"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
