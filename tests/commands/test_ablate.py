import json
import statistics

import pytest
import yaml

import yolov5_ke
from helpers import ROOT, same_weights, save_text
from yolov5_ke import InputError
from yolov5_ke.commands.study import running, trials
from yolov5_ke.commands.study.definition import read_study
from yolov5_ke.commands.study.trials import plan_trials
from yolov5_ke.engine.training.trainer import Trainer
from yolov5_ke.models.weights import load_weights

STUDY = """
title: A | B
seeds: 2
width: 0.125
options: {cfg: yolov3-tiny, img: 64, batch: 4, epochs: 2, noplots: true, set: {lr0: 8e-3}}
rows:
  - {name: "<b>base</b>", train: {iou-loss: ciou}, reported: {map50: 87.1}}
  - {name: sparse, from: "<b>base</b>", budget: 0.5, train: {sparsity: 1e-2}}
  - {name: pruned, from: sparse, budget: 0.5, prune: {ratio: 0.5}}
  - {name: quoted, reported: {fps: 30.1}}
"""
ONE_ROW = (
    "seeds: 1\nwidth: 0.125\noptions: {img: 64, batch: 4, epochs: 2}\nrows: [{name: a, train: {cfg: yolov3-tiny}}]"
)


def test_a_study_runs_once_and_writes_its_table(scenes, tmp_path, monkeypatch):
    save_text(tmp_path / "study.yaml", STUDY)
    first = yolov5_ke.ablate("study.yaml", data=scenes, field=scenes, jobs=2)
    base, sparse, pruned, quoted = json.loads((first.folder / "results.json").read_text())["rows"]
    assert [len(row["runs"][0]["box_loss"]) for row in (base, sparse, pruned)] == [2, 1, 1]
    assert base["runs"][0]["box_loss"] != base["runs"][1]["box_loss"]
    assert base["map50"]["sd"] == statistics.stdev(run["map50"] for run in base["runs"])
    assert pruned["parameters"] == pytest.approx(sparse["parameters"] / 2, rel=0.05)
    assert 0 <= base["position_ap"]["mean"] <= 1 and pruned["fps"] > 0 and "runs" not in quoted

    lines = (first.folder / "results.md").read_text().splitlines()
    assert lines[0] == r"# A \| B" and lines[4].startswith(r"| \<b\>base\</b\> |") and lines[4].endswith("| 87.1 |  |")
    assert {path.stem for path in first.folder.glob("*.png")} == {"PR_curve", "box_loss", "map50", "gamma_histogram"}

    for verb in (running.train, running.prune, running.val):
        monkeypatch.setattr(verb, "run", None)
    again = yolov5_ke.ablate("study.yaml", data=scenes, field=scenes, seeds=1, noplots=True)
    assert again.rows[2]["runs"] == first.rows[2]["runs"][:1]


def test_a_row_that_goes_on_from_close_ups_keeps_the_studys_recipe(scenes, tmp_path):
    save_text(tmp_path / "study.yaml", ONE_ROW.replace("}}]", "}}, {name: b, from: a, train: {}}]"))
    yolov5_ke.ablate("study.yaml", data=scenes, epochs=1, set=["close_ups=0.5"], noplots=True)
    first, second = (path.read_text() for path in tmp_path.glob("runs/ablate/trials/*/hyp.yaml"))
    assert first == second


def test_a_field_class_that_the_data_lacks_is_refused_before_training(scenes, tmp_path):
    save_text(tmp_path / "study.yaml", ONE_ROW)
    other = yolov5_ke.render(style="plain", count=5, imgsz=64).data
    other.write_text(other.read_text().replace("defect", "nest"))
    with pytest.raises(InputError, match="no class 'defect'"):
        yolov5_ke.ablate("study.yaml", data=other, field=scenes)
    assert not list(tmp_path.glob("runs/ablate/trials/*"))


def test_a_stopped_trial_goes_on_to_what_train_would_give(scenes, tmp_path, monkeypatch):
    save_text(tmp_path / "study.yaml", ONE_ROW)
    step, steps = Trainer.step, []

    def step_until_killed(trainer, stream):
        steps.append(trainer.progress.step)
        if steps == [0, 1, 2]:
            raise KeyboardInterrupt
        return step(trainer, stream)

    monkeypatch.setattr(Trainer, "step", step_until_killed)
    assert yolov5_ke.main(["ablate", "study.yaml", "--data", str(scenes), "--noplots"]) == 130
    yolov5_ke.ablate("study.yaml", data=scenes, noplots=True)
    assert steps == [0, 1, 2, 2, 3]
    (weights,) = tmp_path.glob("runs/ablate/trials/*/weights/last.safetensors")
    assert load_weights(weights).config.width_multiple == 0.125
    cfg = weights.parent.parent / "model.yaml"
    direct = yolov5_ke.train(cfg=cfg, data=scenes, imgsz=64, batch_size=4, epochs=2, noval=True, noplots=True)
    assert same_weights(weights, direct.weights)


def test_an_edit_to_a_recipe_a_model_a_label_or_the_code_makes_a_new_trial_and_a_new_name_does_not(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(trials, "PACKAGE_ROOT", tmp_path / "code")
    data = yolov5_ke.render(style="plain", count=5, imgsz=64).folder.absolute()
    model = save_text(tmp_path / "own/model.yaml", (ROOT / "models/yolov3-tiny.yaml").read_text())
    hyp = save_text(tmp_path / "own/hyp.yaml", "lr0: 0.01")

    def folder(name="a"):
        row = {"name": name, "train": {"cfg": "model.yaml", "hyp": "hyp.yaml", "data": str(data)}}
        path = save_text(tmp_path / "own/study.yaml", yaml.safe_dump({"width": 0.125, "rows": [row]}))
        return plan_trials(read_study(path), tmp_path)[name][0].folder

    folders = [folder()]
    assert folder("b") == folders[0]
    label = next(data.glob("labels/train/*.txt"))
    for path, text in (
        (hyp, "lr0: 0.02"),
        (model, model.read_text().replace("Leaky", "").replace("0.1", "")),
        (label, ""),
        (tmp_path / "code/engine/training/loss.py", "GAIN = 2"),
    ):
        save_text(path, text)
        folders.append(folder())
    assert len(set(folders)) == 5


@pytest.mark.parametrize(
    "rows, message",
    [
        ("[{name: a, train: {epoch: 3}}]", "row 1: unknown option 'epoch'; did you mean 'epochs'"),
        ("[{name: a, train: {epochs: many}}]", "'epochs' can't be 'many'"),
        ("[{name: a, train: {seed: 3}}]", "the study's to choose"),
        ("[{name: a, trian: {}}]", "did you mean 'train'"),
        ("[{name: a, train: }, {name: a, train: }]", "row 2: it needs a 'name' of its own"),
        ("[{name: a, prune: }]", "needs 'from'"),
        ("[{name: a, from: b, train: }]", "a row above it"),
        ("[{name: a, budget: 2, train: }]", "give 'epochs'"),
        ("[{name: a, train: }, {name: b, train: {set: {lr: 1}}}]", "row 'b': unknown key 'lr'"),
        ("[{name: a, train: }, {name: b, train: {cfg: yolov9}}]", "row 'b': yolov9: no such file"),
        ("[{name: a, reported: {fps: 1}}]", "nothing to run"),
    ],
)
def test_a_bad_study_is_refused_before_anything_trains(scenes, tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        yolov5_ke.ablate(save_text(tmp_path / "study.yaml", f"rows: {rows}"), data=scenes, width=0.125)
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize("path", sorted(ROOT.glob("data/studies/*.yaml")), ids=lambda path: path.stem)
def test_each_shipped_study_can_be_planned(path, scenes, tmp_path):
    study = read_study(path)
    study.options["data"] = [str(scenes)]
    folders = [trial.folder for own in plan_trials(study, tmp_path).values() for trial in own]
    assert len(set(folders)) == len(folders) == study.seeds * sum(bool(row.verb) for row in study.rows)
