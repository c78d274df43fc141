"""Two processes under torchrun, against one."""

import subprocess
import sys

import pytest
import torch

import yolov5_ke
from helpers import ROOT, same_weights, table
from yolov5_ke.models.weights import load_weights


def torchrun(verb, *words):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node", "2"]
    done = subprocess.run(
        [*launcher, ROOT / f"{verb}.py", *map(str, words)], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def losses(folder):
    return [float(row["train/box_loss"]) for row in table(folder / "results.csv")]


def test_two_processes_train_as_one_does_and_stop_early_and_resume_together(quick, tmp_path):
    changes = ["crop=64", "lrf=1", "warmup_epochs=0", "lr0=0.0005", "close_mosaic=0"]
    common = ["--data", quick["data"], "--cfg", quick["cfg"], "--img", 64, "--batch", 8, "--noplots", "--set", *changes]
    said = torchrun("train", *common, "--epochs", 50, "--patience", 2, "--name", "both")
    both = tmp_path / "runs/train/both"
    epochs = len(losses(both))
    assert said.count("Stopping early") == 1 and [path.name for path in both.parent.iterdir()] == ["both"]

    # They see the same images; only the batch norms' statistics differ.
    alone = yolov5_ke.train(**{**quick, "batch_size": 8}, set=changes, epochs=epochs)
    assert losses(both) == pytest.approx(losses(alone.folder), rel=0.1)

    before = (tmp_path / "before.safetensors", both / "weights/last.safetensors")
    before[0].write_bytes(before[1].read_bytes())
    torchrun("train", "--resume", both, "--epochs", epochs + 1)
    assert len(losses(both)) == epochs + 1 and not same_weights(*before)


def test_a_list_of_devices_starts_two_processes_which_add_the_l1_term_once(quick):
    still = ["box=0", "obj=0", "cls=0", "lr0=0.01", "momentum=0", "warmup_epochs=0", "sparse_rate_sum=0"]
    options = quick | {"batch_size": 8, "set": still, "optimizer": "SGD", "sparsity": 2, "epochs": 1}
    scales = torch.cat(load_weights(yolov5_ke.train(**options, device="cpu,cpu").weights).gammas())
    torch.testing.assert_close(scales, torch.full_like(scales, 1 - 0.01 * 2))


def test_bad_input_to_a_list_of_devices_is_one_error(capfd):
    assert yolov5_ke.main(["detect", "--source", "absent", "--device", "cpu,cpu"]) == 1
    said = capfd.readouterr().err
    assert said.count("absent") == 1 and "Traceback" not in said


def test_two_processes_share_out_an_archive_and_give_one_result(learned, tmp_path):
    source = learned[1].parent / "images/val"
    torchrun(
        "detect", "--weights", learned[0].weights, "--source", source, "--conf", 0.05, "--save-csv", "--name", "both"
    )
    alone = yolov5_ke.detect(weights=learned[0].weights, source=source, conf_thres=0.05, save_csv=True).folder
    both = tmp_path / "runs/detect/both"
    assert len(list(both.glob("records/part-*"))) == 2 and table(alone / "predictions.csv")
    assert table(both / "photos.csv") == table(alone / "photos.csv")
    ours, theirs = ([float(row["x1"]) for row in table(run / "predictions.csv")] for run in (both, alone))
    assert ours == pytest.approx(theirs, abs=0.11)
