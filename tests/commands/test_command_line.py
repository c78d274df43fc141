import os
import subprocess
import sys
import zipfile

import pytest

import yolov5_ke
from helpers import ROOT
from yolov5_ke.commands.command_line import parse_options
from yolov5_ke.commands.detect_options import DetectOptions
from yolov5_ke.commands.options import DEFAULT_SPARSITY, as_seconds
from yolov5_ke.commands.train_options import TrainOptions
from yolov5_ke.data.dataset import load_dataset
from yolov5_ke.utils.boxes import box_iou


def python(*words, **more):
    return subprocess.run([sys.executable, *map(str, words)], capture_output=True, text=True, check=True, **more)


@pytest.mark.parametrize("verb", ["anchors", "train", "prune", "val", "detect"])
def test_each_script_gives_help_without_loading_torch(verb):
    run = python("-X", "importtime", ROOT / f"{verb}.py", "--help")
    assert "--exist-ok" in run.stdout
    assert "torch" not in run.stderr


def test_yolov5s_spellings():
    words = [
        "--img",
        "320",
        "--batch",
        "8",
        "--weights",
        "",
        "--cache",
        "--rect",
        "--data",
        "a",
        "b",
        "--sparsity",
        "--resume",
    ]
    assert parse_options(TrainOptions, words, "train") == TrainOptions(
        imgsz=320, batch_size=8, cache="ram", data=["a", "b"], sparsity=DEFAULT_SPARSITY, resume="latest"
    )
    words = ["--source", "x", "--weight", "w", "--conf", "0.1", "--iou=0.3", "--classes", "0", "defect"]
    assert parse_options(DetectOptions, words, "detect") == DetectOptions(
        source=["x"], weights="w", conf_thres=0.1, iou_thres=0.3, classes=["0", "defect"]
    )


def test_a_repeated_list_option_keeps_every_value():
    words = "--data a b --set lr0=1 --epochs 2 --data=c --set box=2 --freeze 1 --dat d --freeze 2"
    assert parse_options(TrainOptions, words.split(), "train") == TrainOptions(
        data=["a", "b", "c", "d"], set=["lr0=1", "box=2"], epochs=2, freeze=[1, 2]
    )


@pytest.mark.parametrize("text, seconds", [("0.5", 1800), (2, 7200), ("90s", 90), ("20 min", 1200), ("", None)])
def test_durations(text, seconds):
    assert as_seconds(text) == seconds


@pytest.mark.parametrize(
    "command, message",
    [
        ("trian", "did you mean 'train'"),
        ("train --multi-scale", "'scale'"),
        ("train --data nowhere", "nowhere: no such file"),
        ("train --optimizer Lion", "choose from SGD"),
        ("train --time soon", "--time"),
        ("train --device 99", "--device 99"),
        ("train --resume", "no run to resume"),
        ("prune --weights w --ratio 45", "--ratio must be a number from 0 to 0.99, not 45"),
        ("val --weights yolov5s.pt", "no such weights"),
        ("detect --weights w --source nowhere", "no such photo"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(command, message, capsys, tmp_path):
    assert yolov5_ke.main(command.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(tmp_path.iterdir())


def test_the_wheel_claims_one_name_and_works_outside_the_checkout(tmp_path, scenes):
    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert [path.name for path in (tmp_path / "site").iterdir() if path.suffix != ".dist-info"] == ["yolov5_ke"]
    program = (
        "import sys, yolov5_ke as ke\n"
        "run = ke.train(data=sys.argv[1], cfg='models/yolov5n.yaml', hyp='paper-a', imgsz=64, epochs=1, noplots=True)\n"
        "print(ke.__file__, ke.load(run.weights).names)"
    )
    run = python("-c", program, scenes, env={**os.environ, "PYTHONPATH": str(tmp_path / "site")})
    assert run.stdout.splitlines()[-1] == f"{tmp_path / 'site/yolov5_ke/__init__.py'} ['insulator', 'defect']"


def test_the_demo_runs_every_verb_and_its_pruned_model_finds_the_strings_of_new_scenes(monkeypatch, tmp_path):
    for name, value in {"_SCENES": 150, "_TRAINING_SIZE": 96, "_SHOWN_SIZE": 128}.items():
        monkeypatch.setattr(f"yolov5_ke.commands.demo.{name}", value)
    found = yolov5_ke.demo(time="1h")
    scenes = load_dataset([str(found.folder.parent / "new-scenes")]).part("all")
    overlaps = [
        box_iou(each.labels.xyxy[each.labels.class_id == 0], found.finds[each.path].xyxy).max(initial=0)
        for each in scenes
    ]
    assert len(scenes) == 12 and sum(overlap > 0.4 for overlap in overlaps) >= 3
    assert (found.folder.parent / "found.jpg").exists()


def test_loading_a_model_leaves_the_hosts_allocator_alone():
    program = (
        "import yolov5_ke; yolov5_ke.load(runtime='pytorch'); print(yolov5_ke.keep_freed_memory.cache_info().misses)"
    )
    assert python("-c", program, env={**os.environ, "PYTHONPATH": str(ROOT)}).stdout.strip() == "0"


def test_ctrl_c_still_works_after_models_were_dropped():
    program = """
import gc, signal, yolov5_ke
first, second = yolov5_ke.load(runtime="openvino"), yolov5_ke.load(runtime="openvino")
del first
gc.collect()
del second
gc.collect()
try:
    signal.raise_signal(signal.SIGINT)
except KeyboardInterrupt:
    print("interrupted")
"""
    assert python("-c", program, env={**os.environ, "PYTHONPATH": str(ROOT)}).stdout.strip() == "interrupted"
