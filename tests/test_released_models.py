"""Weights, a resume file and exports that release 0.3.0 wrote."""

import shutil

import numpy as np
import pytest

import yolov5_ke
from helpers import ROOT, table
from yolov5_ke.data.classes import DamageKind, Role
from yolov5_ke.data.migrations import migrate_model
from yolov5_ke.models.card import Card

STORED = ROOT / "tests/fixtures/0.3.0/model"
IMAGE = (np.indices((72, 96)).sum(0)[..., None] * [1, 2, 3] % 256).astype(np.uint8)


@pytest.mark.parametrize("name", ["last.safetensors", "last.onnx", "last_openvino_model"])
def test_weights_and_exports_detect_what_they_did(name):
    inspector = yolov5_ke.load(STORED / name, conf_thres=0, max_det=3, zoom="off")
    found = inspector(IMAGE)
    np.testing.assert_allclose(found.xyxy[0], [0.67, 52.45, 5.36, 70.47], atol=0.02)
    assert found.confidence.tolist() == pytest.approx([0.001805, 0.001764, 0.001703], abs=2e-6)
    card = inspector.runtime.card
    assert [(each.role, each.kind) for each in card.classes] == [(Role.STRING, None), (Role.DAMAGE, DamageKind.MISSING)]
    assert (card.close_ups, card.photo_side) == (True, 96)


def test_a_run_resumes(scenes, tmp_path):
    shutil.copytree(scenes.parent, tmp_path / "scenes")
    resumed = yolov5_ke.train(resume=shutil.copytree(STORED / "run", tmp_path / "run"), epochs=3)
    assert [row["epoch"] for row in table(resumed.folder / "results.csv")] == ["1", "2", "3"]


@pytest.mark.parametrize(
    "names, roles",
    [
        (["Insulators", "nest"], ["string", "standalone"]),
        (["defect", "insulator_string"], ["damage", "string"]),
        (["JYZ", "Broken"], ["string", "damage"]),
        (["person", "kite"], ["other", "other"]),
    ],
)
def test_their_classes_get_roles_from_their_names(names, roles):
    card = migrate_model({"format_version": 1, "names": names, "history": {}})["card"]
    assert [each.role for each in Card.from_dict(card).classes] == roles
