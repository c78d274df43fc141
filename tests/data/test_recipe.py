import pytest

from helpers import save_text
from yolov5_ke import InputError
from yolov5_ke.data.recipe import load_recipe


def test_the_papers_recipes():
    a, b = load_recipe("paper-a"), load_recipe("data/hyps/paper-b.yaml", optimizer="adam")
    assert (a.optimizer, a.lr0, a.lrf, a.momentum, a.batch_size, a.iou_loss) == ("SGD", 0.002, 0.005, 0.8, 14, "eiou")
    assert (b.optimizer, b.lr0, b.anchor_metric, b.iou_loss) == ("Adam", 0.002, "iou", "ciou")


def test_a_yolov5_file_means_sgd(tmp_path):
    recipe = load_recipe(str(save_text(tmp_path / "hyp.yaml", "lr0: 1e-3\niou_t: 0.2\nperspective: 0.0")))
    assert (recipe.optimizer, recipe.lr0) == ("SGD", 0.001)


@pytest.mark.parametrize(
    "text, message", [("mosiac: 1", "did you mean 'mosaic'"), ("fliplr: 50", "0 to 1"), ("lr0: fast", "lr0 must be")]
)
def test_a_bad_recipe(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load_recipe(str(save_text(tmp_path / "hyp.yaml", text)))
