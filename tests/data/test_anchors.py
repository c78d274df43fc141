import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import yolov5_ke
from helpers import USER_YAMLS
from yolov5_ke.data.anchors import fit_anchors, measure_fit
from yolov5_ke.models.config import read_config

each_metric = pytest.mark.parametrize("metric", ["euclidean", "iou"])


@each_metric
def test_nine_clear_clusters_are_found(metric):
    true = np.array([(10, 12), (40, 10), (20, 60), (60, 60), (160, 30), (40, 200), (150, 120), (400, 70), (300, 300)])
    sizes = np.repeat(true, 50, axis=0) * np.random.default_rng(0).normal(1, 0.01, (450, 2))
    np.testing.assert_allclose(fit_anchors(sizes, metric).reshape(9, 2), true, rtol=0.01)


@each_metric
@settings(max_examples=12)
@given(st.lists(st.tuples(st.floats(0.1, 640), st.floats(0.1, 640)), min_size=1, max_size=30))
def test_anchors_are_always_nine_distinct_and_ordered(metric, sizes):
    anchors = fit_anchors(np.array(sizes, np.float32), metric).reshape(-1, 2)
    assert len(np.unique(anchors, axis=0)) == 9
    assert (np.diff(anchors.prod(1)) >= 0).all()
    assert anchors.min() >= 1


def test_fit_worked_out_on_paper():
    fit = measure_fit(np.array([[10.0, 10], [20, 10], [50, 10]]), np.array([[10.0, 10]]))
    assert (fit.mean_iou, fit.best_possible_recall) == pytest.approx(((1 + 0.5 + 0.2) / 3, 2 / 3))


@pytest.mark.parametrize("cfg", ["yolov5s.yaml", *USER_YAMLS])
def test_the_verb_writes_anchors_a_plot_and_the_model(scenes, cfg):
    result = yolov5_ke.anchors(data=scenes, cfg=cfg, metric="iou")
    assert yaml.safe_load((result.folder / "anchors.yaml").read_text()) == {"anchors": result.anchors}
    (model,) = set(result.folder.glob("*.yaml")) - {result.folder / "anchors.yaml"}
    assert read_config(model).source == {**read_config(cfg).source, "anchors": result.anchors}
    assert model.read_text().startswith("# ")
    assert result.fit.mean_iou > result.default_fit.mean_iou
    assert (result.folder / "anchors.png").exists()
