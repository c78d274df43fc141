"""The options and entry points that YOLOv5's users, and its pruning forks', reach for."""

import numpy as np
import pytest
import torch
from PIL import Image

import yolov5_ke
from colours import SeesColours
from helpers import ROOT, lively_network, same_weights, table
from yolov5_ke.commands.command_line import parse_options
from yolov5_ke.commands.prune_options import PruneOptions
from yolov5_ke.commands.train import make_trainer
from yolov5_ke.commands.train_options import TrainOptions
from yolov5_ke.engine.heat_maps import heat_maps
from yolov5_ke.engine.letterbox import letterbox
from yolov5_ke.engine.pruning.selection import Selector
from yolov5_ke.engine.pruning.surgery import remove_channels
from yolov5_ke.engine.runtimes.augmented import AugmentedRuntime
from yolov5_ke.utils.photos import read_photo


@pytest.fixture
def photos(learned):
    return sorted((learned[1].parent / "images/val").iterdir())[:3]


@pytest.mark.parametrize(
    "words, sparsity",
    [("--sr 0.002", 0.002), ("--sr", 0.0005), ("--sr 0.002 --st", 0.002), ("-sr --s 0.001", 0.001), ("--sr=0.1", 0.1)],
)
def test_the_forks_sparsity_flags(words, sparsity):
    options = parse_options(TrainOptions, [*words.split(), "--batch-size", "-1"], "")
    assert (options.sparsity, options.batch_size) == (sparsity, -1)


def test_percent_counts_channels_and_not_weights():
    network, percent = lively_network("yolov5n"), parse_options(PruneOptions, ["--percent", "0.5"], "").percent
    pruned = remove_channels(network, Selector(network).by_threshold(percent, of_channels=True), None)
    assert sum(map(len, pruned.gammas())) / sum(map(len, network.gammas())) == pytest.approx(0.5, abs=0.01)


def test_biases_alone_warm_up_from_a_high_rate(quick):
    trainer = make_trainer(TrainOptions(**quick | {"cfg": "yolov5s-bifpn", "imgsz": 32}, hyp="paper-b"))
    trainer.optimizer.step(0.01, 0)
    rates = {weight: group["lr"] for group in trainer.optimizer.param_groups for weight in group["params"]}
    by_name = {name: rates[weight] for name, weight in trainer.network.named_parameters()}
    assert {name for name, rate in by_name.items() if rate} == {name for name in by_name if name.endswith("bias")}


def test_every_augmented_view_puts_a_box_in_the_same_place():
    image = np.full((1, 256, 320, 3), 114, np.uint8)
    image[0, 40:100, 30:150] = 0, 255, 0
    rows = AugmentedRuntime(SeesColours())(image)[0]
    np.testing.assert_allclose(rows[rows[:, 4] > 0.5, :4], [[90, 70, 120, 60]] * 3, atol=3)


def test_augment_and_task_speed_score(learned):
    common = {"weights": learned[0].weights, "data": learned[1], "runtime": "pytorch"}
    augmented, timed = yolov5_ke.val(**common, augment=True, noplots=True), yolov5_ke.val(**common, task="speed")
    assert learned[0].metrics.map50 - 0.1 < augmented.metrics.map50 != learned[0].metrics.map50
    assert timed.metrics.photos == augmented.metrics.photos and not list(timed.folder.glob("*.png"))


def test_a_list_of_photos_in_any_form(learned, photos):
    detector = yolov5_ke.load(learned[0].weights, runtime="pytorch", conf_thres=0.05)
    found = detector([photos[0], read_photo(photos[1]), Image.open(photos[2]).convert("RGBA")])
    for photo, each in zip(photos, found, strict=True):
        np.testing.assert_allclose(each.xyxy, detector(photo).xyxy, atol=1.5)
    assert len(found[0]) and detector([]) == []


def test_torch_hub(learned, photos):
    model = torch.hub.load(str(ROOT), "custom", path=learned[0].weights, source="local", runtime="pytorch")
    model.conf = 0.05
    results = model(photos)
    assert results.xyxy[0].shape[1] == 6 and results.xyxy[0][:, 4].min() >= 0.05 and "insulator" in str(results)
    assert results.pandas().xyxy[0]["name"][0] == model.names[int(results.xyxy[0][0, 5])]
    assert len(list(results.save().iterdir())) == 3
    model.conf = 1
    assert not len(model(photos[0]).xyxy[0])
    network = torch.hub.load(str(ROOT), "custom", learned[0].weights, source="local", autoshape=False)
    assert network.decode(network(torch.rand(1, 3, 64, 64))).shape == (1, 252, 7)


def test_grad_cam_is_hottest_on_what_was_detected(learned, photos):
    network, detector = (
        yolov5_ke.load_network(learned[0].weights),
        yolov5_ke.load(learned[0].weights, runtime="pytorch"),
    )
    image = letterbox(read_photo(photos[0]), 1, network.stride).canvas
    found = detector(image)
    heat = heat_maps(network, image, network.config.rows[-1].sources, 0.25).by_class[found.class_id[0]]
    left, top, right, bottom = found.xyxy[0].astype(int)
    assert heat[top:bottom, left:right].mean() > 1.5 * heat.mean()


def test_visualize_writes_pictures_that_a_later_run_passes_over(learned, photos, tmp_path):
    (tmp_path / "a.jpg").write_bytes(photos[0].read_bytes())
    common = {"weights": learned[0].weights, "source": tmp_path, "runtime": "pytorch", "noreport": True}
    drawn = {path.name for path in (yolov5_ke.detect(**common, visualize=True).folder / "visualize/a.jpg").iterdir()}
    assert {"stage0_Conv_features.jpg", "gradcam_insulator.jpg"} < drawn
    assert len(yolov5_ke.detect(**common).finds) == 1


def test_a_stopped_search_goes_on_as_it_would_have(quick):
    options = quick | {"epochs": 1, "noautoanchor": True}
    whole, part = (yolov5_ke.train(**options, evolve=count) for count in (3, 2))
    resumed = yolov5_ke.train(resume=part.folder, evolve=3)
    rows = table(whole.folder / "evolve.csv")
    assert table(resumed.folder / "evolve.csv") == rows and len({row["lr0"] for row in rows}) == 3
    assert same_weights(whole.weights, resumed.weights) and (resumed.folder / "evolve.png").exists()
    assert same_weights(yolov5_ke.train(**options, hyp=whole.folder / "hyp_evolve.yaml").weights, whole.weights)
