"""Input past a stated limit is refused for what it says of itself, before memory is spent on it."""

import copy
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from PIL import Image

import yolov5_ke
from helpers import ROOT, save_photo, save_text
from yolov5_ke import InputError
from yolov5_ke.data.dataset import load_dataset
from yolov5_ke.models import yolov5_checkpoint
from yolov5_ke.models.config import parse_config, read_config
from yolov5_ke.models.network import Network
from yolov5_ke.models.weights import load_weights
from yolov5_ke.utils.photos import UnreadablePhotoError, read_photo
from yolov5_ke.utils.yaml_files import read_yaml, write_yaml


def chain(template, count=40):
    return "\n".join(
        ["a0: &a0 {x: 1}", *(f"a{i}: &a{i} " + template.replace("?", f"*a{i - 1}") for i in range(1, count))]
    )


@pytest.mark.parametrize(
    "text, message",
    [
        (chain("[?, ?]"), "200,000 values"),
        (chain("{<<: [?, ?]}"), "200,000 values"),
        (chain("[?]"), "32 deep"),
        ("a: &a [*a]", "200,000 values"),
        ("a: " + "[" * 500_000, "32 deep|nesting depth"),
        ("a: " + "x" * (1 << 20), "1 MiB"),
    ],
    ids=["aliases", "merges", "aliases in depth", "loop", "brackets", "size"],
)
def test_yaml(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_yaml(save_text(tmp_path / "a.yaml", text))


def test_yaml_may_share_values_by_alias(tmp_path):
    assert read_yaml(save_text(tmp_path / "a.yaml", "a: &a {x: &n 1}\nb: {<<: *a, y: *n}"))["b"] == {"x": 1, "y": 1}


def sparse_file(path, size):
    with path.open("wb") as file:
        file.truncate(size)


@pytest.mark.parametrize("name, size", [("a.txt", 17 << 20), ("a.xml", 17 << 20), ("a.json", 2 << 30)])
def test_a_label_files_size(tmp_path, name, size):
    sparse_file(save_photo(tmp_path / "set/a.jpg").with_name(name), size)
    with pytest.raises(InputError, match=rf"{name}: .* at most"):
        load_dataset(["set"])


def test_labels_on_a_photo(tmp_path):
    save_photo(tmp_path / "set/a.jpg")
    rows = [f"0 0.5 0.5 0.1 {0.1 + number / 1e5}" for number in range(10_001)]
    save_text(tmp_path / "set/a.txt", "\n".join(rows[1:]))
    assert len(load_dataset(["set"]).part("all")[0].labels) == 10_000
    save_text(tmp_path / "set/a.txt", "\n".join(rows))
    with pytest.raises(InputError, match="10,000 labels"):
        load_dataset(["set"])


def test_a_photo_of_100_megapixels_is_inspected(by_colour, tmp_path):
    image = np.zeros((8700, 11600, 3), np.uint8)
    image[4000:4400, 3000:6000, 1] = image[4100:4300, 4000:4200, 0] = 255
    Image.fromarray(image).save(tmp_path / "survey.jpg")
    (finding,) = yolov5_ke.detect(source="survey.jpg", nosave=True).findings
    assert [finding[key] for key in ("x1", "y1", "x2", "y2")] == pytest.approx([4000, 4100, 4200, 4300], abs=15)


def test_a_photo_past_the_limit_is_refused_by_its_header(tmp_path):
    content = save_photo(tmp_path / "a.jpg").read_bytes()
    sizes = content.index(b"\xff\xc0") + 5
    (tmp_path / "a.jpg").write_bytes(content[:sizes] + (16_000).to_bytes(2) * 2 + content[sizes + 4 :])
    with pytest.raises(UnreadablePhotoError, match="over 250,000,000 pixels"):
        read_photo(tmp_path / "a.jpg")


def with_rows(rows):
    content = copy.deepcopy(read_config("yolov3-tiny").source)
    return content | {"backbone": rows, "head": [[[-1, -2], 1, "Detect", ["nc", "anchors"]]]}


@pytest.mark.parametrize("row", [[[-1, -1], 1, "Concat", [1]], [-1, 1, "nn.Upsample", [None, 2, "nearest"]]])
def test_layers_that_double_a_map_again_and_again(row):
    with pytest.raises(InputError, match="too large"):
        Network(parse_config(with_rows([row] * 60)))


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak memory as Linux gives it")
def test_a_huge_model_is_refused_without_being_built(tmp_path):
    write_yaml(tmp_path / "huge.yaml", with_rows([[-1, 1, "Conv", [2048, 3, 2]]] * 100))
    program = (
        "import yolov5_ke; yolov5_ke.main(['summary', '--cfg', 'huge.yaml'])\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, env={"PYTHONPATH": str(ROOT)})
    assert "at most 500,000,000 parameters" in run.stderr
    assert int(run.stdout) < 1_700_000  # kB; its first 500 million parameters alone would take 2 GB


def test_a_weights_files_size(tmp_path, monkeypatch):
    sparse_file(tmp_path / "w.safetensors", 5 << 30)
    with pytest.raises(InputError, match="at most 4,096 MiB"):
        load_weights("w.safetensors")
    with zipfile.ZipFile(tmp_path / "w.pt", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("w/data.pkl", bytes(2 << 20))
    monkeypatch.setattr(yolov5_checkpoint, "MAX_WEIGHTS_BYTES", 1 << 20)
    with pytest.raises(InputError, match="unpacked"):
        load_weights("w.pt")
