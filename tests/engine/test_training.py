import csv
import itertools
import signal

import numpy as np
import pytest
import torch

import yolov5_ke
from helpers import same_weights, save_photo, save_text
from yolov5_ke import InputError
from yolov5_ke.commands.train import make_trainer
from yolov5_ke.commands.train_options import TrainOptions
from yolov5_ke.data.batches import Batch
from yolov5_ke.engine.metrics import Metrics
from yolov5_ke.engine.training import precision
from yolov5_ke.engine.training.trainer import Trainer
from yolov5_ke.models import weights
from yolov5_ke.models.config import read_config
from yolov5_ke.models.weights import load_weights
from yolov5_ke.utils.yaml_files import write_yaml


def results(folder):
    return list(csv.DictReader((folder / "results.csv").read_text().splitlines()))


def test_training_learns_and_shows_its_work(learned):
    trained, _ = learned
    assert trained.metrics.classes["insulator"].ap50 > 0.1  # 0.2 to 0.7 across seeds; untrained, under 0.01
    rows = results(trained.folder)
    assert [int(row["epoch"]) for row in rows] == list(range(1, 31))
    assert float(rows[-1]["metrics/mAP_0.5"]) == pytest.approx(trained.metrics.map50, abs=1e-5)
    for pattern in ("results.png", "train_batch0.jpg", "weights/best.safetensors", "hyp.yaml", "events.out.tfevents.*"):
        assert list(trained.folder.glob(pattern)), pattern


def test_a_run_from_scratch_learns_missing_discs(tmp_path):
    data = yolov5_ke.render(style="plain", count=200, imgsz=192).data
    rows = [[-1, 1, "Conv", [width, 3, stride]] for width, stride in ((16, 2), (32, 2), (32, 2), (32, 1), (32, 1))]
    write_yaml(tmp_path / "small.yaml", {"anchors": 2, "backbone": rows, "head": [[-1, 1, "Detect", []]]})
    changes = ["crop=64", "close_ups=0.9", "mosaic=0", "lr0=0.01", "obj=8", "cls=4", "quarter_turn=0"]
    run = yolov5_ke.train(data=data, cfg="small.yaml", imgsz=192, epochs=40, set=changes, noval=True, noplots=True)
    assert run.metrics.classes["defect"].ap50 > 0.2  # untrained, under 0.01


@pytest.mark.parametrize(
    "options, stop_at",
    [
        ({"optimizer": "Muon", "sparsity": 0.01}, 4),
        ({"weights": "insulators-edge", "network": "detector", "cfg": "", "set": "crop=64"}, 8),
        ({"optimizer": "SGD", "iou_loss": "ciou", "accumulate": 2}, 3),
        ({"optimizer": "Adam", "iou_loss": "giou", "cache": "disk"}, 4),
        ({"optimizer": "AdamW", "iou_loss": "diou", "freeze": (3,)}, 5),
    ],
)
def test_an_interrupted_run_resumes_to_the_very_same_weights(quick, monkeypatch, options, stop_at):
    whole = yolov5_ke.train(**quick | options, epochs=4)
    step = Trainer.step

    def step_with_ctrl_c(trainer, stream):
        if trainer.progress.step + 1 == stop_at:
            signal.raise_signal(signal.SIGINT)
        return step(trainer, stream)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "step", step_with_ctrl_c)
        yolov5_ke.train(**quick | options, epochs=4)
    resumed = yolov5_ke.train(resume="runs/train/exp2/weights/last.safetensors")
    assert same_weights(whole.weights, resumed.weights)
    assert [row | {"seconds": 0} for row in results(whole.folder)] == [
        row | {"seconds": 0} for row in results(resumed.folder)
    ]


def test_a_finished_run_resumes_only_with_more_epochs(quick):
    yolov5_ke.train(**quick, epochs=1)
    with pytest.raises(InputError, match="has finished"):
        yolov5_ke.train(resume="latest")
    assert len(results(yolov5_ke.train(resume="latest", epochs=2).folder)) == 2


def test_time_ends_a_run_with_its_rate_fully_lowered(quick):
    run = yolov5_ke.train(**quick, time="1s", epochs=100_000)
    assert float(results(run.folder)[-1]["x/lr0"]) == pytest.approx(0.004 * 0.02)


def test_early_stopping(quick, tmp_path):
    run = yolov5_ke.train(**quick, epochs=50, patience=2, hyp=save_text(tmp_path / "still.yaml", "lr0: 0"))
    assert len(results(run.folder)) < 15


def test_a_nan_loss_stops_with_its_cause(quick, tmp_path):
    with pytest.raises(InputError, match=r"diverged.*learning rate"):
        yolov5_ke.train(**quick, epochs=5, optimizer="SGD", hyp=save_text(tmp_path / "wild.yaml", "lr0: 1e30"))


def test_anchors_are_fitted_unless_told_not_to(quick):
    fitted, kept = (load_weights(yolov5_ke.train(**quick, epochs=1, noautoanchor=off).weights) for off in (False, True))
    assert np.array_equal(kept.head.anchors, read_config(quick["cfg"]).anchors)
    assert fitted.head.anchors.max() <= 64


def test_frozen_layers_stay_whole_and_trained_anchors_are_kept(learned):
    trained, data = learned
    tuned = yolov5_ke.train(weights=trained.weights, data=data, epochs=1, freeze=(4,), noplots=True)
    before, after = (load_weights(run.weights).state_dict() for run in (trained, tuned))
    changed = {key.split(".")[1] for key in before if not torch.equal(before[key], after[key])}
    assert min(map(int, changed)) == 4
    assert torch.equal(before["model.32.anchors"], after["model.32.anchors"])


def test_starting_a_variant_says_which_layers_carried_over(learned, quick, capsys):
    yolov5_ke.train(**quick, weights=learned[0].weights, epochs=1)
    assert "in part: 2, 5, 8, 11; new: 15, 20" in capsys.readouterr().out


@pytest.mark.parametrize("cfg", ["yolov5n-ke-light", "yolov5s-cbam-bifpn"])
def test_the_bfloat16_path_computes_in_bfloat16_and_keeps_float32_weights(quick, monkeypatch, cfg):
    monkeypatch.setattr(precision, "has_bfloat16", lambda _: True)
    trainer, dtypes = make_trainer(TrainOptions(**quick | {"cfg": cfg, "imgsz": 32, "batch_size": 8})), []
    trainer.network.model[1].register_forward_hook(lambda _, __, output: dtypes.append(output.dtype))
    _, losses = trainer.step(trainer.loader.stream())
    assert dtypes == [torch.bfloat16] and 0 < losses[0] < 1
    assert {weight.dtype for weight in trainer.network.parameters()} == {torch.float32}


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_replayed_cuda_graph_gives_the_eager_gradients(quick):
    trainer = make_trainer(TrainOptions(**quick, device="0"))
    for batch in itertools.islice(trainer.loader.stream(), 3):
        replayed_losses = trainer.train_step(batch)
        replayed = torch.cat([grad.flatten() for grad in trainer.optimizer.grads])
        torch.testing.assert_close(replayed_losses, trainer.train_step._run(batch), rtol=0.02, atol=1e-4)
        assert (
            torch.cosine_similarity(replayed, torch.cat([grad.flatten() for grad in trainer.optimizer.grads]), 0) > 0.99
        )
    assert trainer.train_step._graphed.is_on


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_trains_prunes_and_detects_what_the_cpu_does(learned):
    common = {"data": learned[1], "device": "0", "noplots": True}
    tuned = yolov5_ke.train(weights=learned[0].weights, epochs=3, sparsity=0.0005, batch_size=-1, **common)
    pruned = yolov5_ke.prune(weights=tuned.weights, ratio=0.1, epochs=1, **common).weights
    scores = [
        yolov5_ke.val(weights=pruned, batch_size=1, **common | {"device": each}).metrics.map50 for each in ("0", "cpu")
    ]
    assert 0.3 < scores[0] == pytest.approx(scores[1], abs=0.02)


def test_a_sparse_runs_best_weights_are_from_its_end(quick, monkeypatch):
    fitnesses = iter(np.linspace(1, 0, 100).tolist())
    monkeypatch.setattr(Metrics, "fitness", property(lambda _: next(fitnesses)))
    run = yolov5_ke.train(**quick, epochs=4, sparsity=0.01, save_period=1)
    assert same_weights(run.folder / "weights/best.safetensors", run.folder / "weights/epoch3.safetensors")


def test_one_photo_of_one_class_at_an_odd_size(quick, tmp_path):
    save_photo(tmp_path / "set/a.jpg")
    with pytest.raises(InputError, match="no YOLO, VOC, COCO, CVAT or LabelMe labels"):
        yolov5_ke.train(**quick | {"data": "set"}, epochs=1)
    save_text(tmp_path / "set/a.txt", "0 .5 .5 .4 .4")
    run = yolov5_ke.train(**quick | {"data": "set", "imgsz": 70}, epochs=1)
    assert (run.metrics, load_weights(run.weights).imgsz) == (None, 96)


def test_a_run_saved_by_the_first_release_resumes(quick):
    path = yolov5_ke.train(**quick, epochs=1).folder / "weights/resume.safetensors"
    tensors, description = weights.unpack(path, "resume")
    for key in ("teacher", "accumulate"):
        del description["plan"][key]
    for key in ("crop", "close_ups", "anywhere", "rendered", "low_light", "distil"):
        del description["plan"]["recipe"][key]
    path.write_bytes(weights.pack(tensors, "resume", description | {"history": {}}))
    assert len(results(yolov5_ke.train(resume="latest", epochs=2).folder)) == 2


def first_step(quick, **options):
    changes = ["lr0=0.001", "momentum=0", "warmup_epochs=0", "warmup_bias_lr=0", "sparse_rate_sum=0"]
    trainer = make_trainer(TrainOptions(**quick, optimizer="SGD", set=changes, noautoanchor=True, **options))
    trainer.step(trainer.loader.stream())
    return torch.cat(trainer.network.gammas()).detach()


@pytest.mark.parametrize("bfloat16, accumulate", [(False, 1), (True, 1), (False, 3)])
def test_the_l1_term_is_the_same_in_mixed_precision_and_under_accumulation(quick, monkeypatch, bfloat16, accumulate):
    monkeypatch.setattr(precision, "has_bfloat16", lambda _: bfloat16)
    dense, sparse = (first_step(quick, accumulate=accumulate, sparsity=sparsity) for sparsity in (0, 2))
    torch.testing.assert_close(dense - sparse, torch.full_like(dense, 0.001 * 2), atol=1e-6, rtol=0)


def test_a_batch_in_parts_gives_the_sum_of_their_gradients(quick):
    trainer = make_trainer(TrainOptions(**quick, noautoanchor=True))
    trainer.network.eval()  # or each part would have batch-norm statistics of its own
    batch = next(trainer.loader.stream())
    pair = next(batch.split(2))
    assert set(pair.targets[:, 0].tolist()) == {0, 1}
    twice = Batch(pair.images.repeat(2, 1, 1, 1), torch.cat([pair.targets, pair.targets + 2 * torch.eye(6)[0]]))
    outcomes = []
    for trainer.train_step.parts in (1, 2):
        outcomes.append(torch.cat([trainer.train_step(twice), *(grad.flatten() for grad in trainer.optimizer.grads)]))
    torch.testing.assert_close(*outcomes, atol=1e-3, rtol=0.02)


def test_photos_with_no_labels_at_all_are_refused(quick, tmp_path):
    save_text(save_photo(tmp_path / "set/a.jpg").with_suffix(".txt"), "")
    with pytest.raises(InputError, match="have no labels"):
        yolov5_ke.train(**quick | {"data": "set"}, epochs=1)
