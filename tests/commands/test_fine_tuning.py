"""Starting from the shipped model: what the data's classes mean, and what the model keeps."""

import shutil
import signal

import pytest
import torch

import yolov5_ke
from helpers import save_photo, save_text
from yolov5_ke import InputError
from yolov5_ke.commands.roles import assign_roles
from yolov5_ke.data.classes import ClassInfo, DamageKind, Role
from yolov5_ke.data.dataset import load_dataset
from yolov5_ke.engine.training.trainer import Trainer
from yolov5_ke.models.weights import load_model, load_weights

BRIEFLY = {"weights": "insulators-edge", "epochs": 1, "batch_size": 4, "noplots": True, "noval": True, "set": "crop=64"}


@pytest.fixture(scope="module")
def large_scenes(tmp_path_factory):
    return yolov5_ke.render(style="plain", count=6, imgsz=416, project=tmp_path_factory.mktemp("large")).folder


def described(scenes, path, rest):
    return str(save_text(path, f"path: {scenes}\ntrain: images/train\nval: images/val\n{rest}"))


def with_nests(scenes, folder, alone=False):
    """Each photo gets a nest in its corner, as the last class."""
    shutil.copytree(scenes, folder)
    for path in folder.glob("labels/*/*.txt"):
        path.write_text("0 .05 .05 .08 .08" if alone else path.read_text() + "2 .05 .05 .08 .08")
    return folder


def same(first, second):
    return all(torch.equal(a, b) for a, b in zip(first.parameters(), second.parameters(), strict=True))


def test_unknown_names_get_their_roles_from_what_the_model_detects_there(large_scenes, tmp_path):
    data = described(with_nests(large_scenes, tmp_path / "set"), tmp_path / "d.yaml", "names: [cadena, falta, nido]")
    classes = assign_roles(load_dataset([data]), None)
    assert [(each.role, each.kind) for each in classes] == [
        (Role.STRING, None),
        (Role.DAMAGE, DamageKind.MISSING),
        (Role.STANDALONE, None),
    ]


def test_a_data_yaml_sets_roles(large_scenes, tmp_path):
    roles = "{A: String, b: {role: missing, label: sin disco, severity: Critical}, damper: other}"
    rest = f"names: [a, b, damper]\nroles: {roles}"
    assert assign_roles(load_dataset([described(large_scenes, tmp_path / "d.yaml", rest)]), None) == (
        ClassInfo("a", Role.STRING),
        ClassInfo("b", Role.DAMAGE, "sin disco", "critical", DamageKind.MISSING),
        ClassInfo("damper"),
    )


@pytest.mark.parametrize(
    "roles, message",
    [("{c: string}", "which the data lacks"), ("{a: strng}", "did you mean 'string'"), ("[string]", "a role for each")],
)
def test_a_bad_role_is_named(large_scenes, tmp_path, roles, message):
    with pytest.raises(InputError, match=message):
        load_dataset([described(large_scenes, tmp_path / "d.yaml", f"names: [a, b]\nroles: {roles}")])


def test_a_string_class_of_another_name_goes_on_from_the_shipped_one_and_both_networks_learn(
    large_scenes, tmp_path, capsys
):
    data = described(large_scenes, tmp_path / "d.yaml", "names: [JYZ, defect]")
    tuned = yolov5_ke.train(data=data, **BRIEFLY | {"noval": False})
    before, after = load_model(BRIEFLY["weights"]), load_model(tuned.weights)
    assert after.detector.names == ["JYZ", "defect", "broken", "flashover"]
    assert not same(before.reader, after.reader) and not same(before.detector, after.detector)
    assert tuned.metrics.classes["JYZ"].ap50 > 0.5 and "Before, the starting weights" in capsys.readouterr().out
    assert (tuned.folder / "reader_results.csv").is_file() and (tuned.folder / "results.csv").is_file()
    findings = yolov5_ke.detect(weights=tuned.weights, source=large_scenes / "images", noreport=True).findings
    assert {row["class"] for row in findings} == {"defect"}


def test_adding_a_nest_keeps_the_other_classes_and_the_reader_unless_they_are_dropped(large_scenes, tmp_path):
    data = described(with_nests(large_scenes, tmp_path / "set", alone=True), tmp_path / "d.yaml", "names: [nest]")
    kept = load_model(yolov5_ke.train(data=data, **BRIEFLY).weights)
    assert kept.detector.names == ["nest", "insulator", "defect", "broken", "flashover"]
    assert kept.detector.card.classes[0].role == Role.STANDALONE
    assert same(kept.reader, load_model(BRIEFLY["weights"]).reader)
    dropped = load_model(yolov5_ke.train(data=data, drop_classes=True, **BRIEFLY | {"set": ()}).weights)
    assert (dropped.detector.names, dropped.reader) == (["nest"], None)


def test_a_run_stopped_in_its_reader_goes_on_to_its_detector(large_scenes, monkeypatch):
    step = Trainer.step
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "step", lambda *given: (signal.raise_signal(signal.SIGINT), step(*given))[1])
        yolov5_ke.train(data=large_scenes, **BRIEFLY)
    assert not same(load_weights(yolov5_ke.train(resume="latest").weights), load_weights(BRIEFLY["weights"]))


def test_a_resumed_run_keeps_its_split_when_photos_were_added(quick, tmp_path, monkeypatch):
    def add(numbers):
        for number in numbers:
            save_text(save_photo(tmp_path / f"set/{number:02}.jpg", seed=number).with_suffix(".txt"), "0 .5 .5 .4 .4")

    add(range(10, 20))
    yolov5_ke.train(**quick | {"data": "set"}, epochs=1)
    first = {sample.path for sample in load_dataset(["set"]).part("train")}
    add(range(10))
    seen, run = [], Trainer.run
    monkeypatch.setattr(
        Trainer, "run", lambda trainer, *more: (seen.extend(trainer.loader.samples), run(trainer, *more))[1]
    )
    yolov5_ke.train(resume="latest", epochs=2)
    assert {sample.path for sample in seen} == first
