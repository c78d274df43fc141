import copy

import pytest
import torch

import yolov5_ke
from helpers import lively_network
from yolov5_ke import InputError
from yolov5_ke.data.batches import Batch
from yolov5_ke.data.recipe import load_recipe
from yolov5_ke.engine.pruning import speedup
from yolov5_ke.engine.pruning.selection import Selector
from yolov5_ke.engine.pruning.surgery import remove_channels
from yolov5_ke.engine.training.distillation import Distillation
from yolov5_ke.engine.training.loss import DetectionLoss
from yolov5_ke.engine.training.objective import DetectionObjective
from yolov5_ke.models.summary import count_gflops
from yolov5_ke.models.weights import load_weights


def test_a_copy_of_the_teacher_has_nothing_to_learn_and_another_network_is_drawn_to_it():
    teacher, images = lively_network("yolov5n", 0.125), torch.rand(2, 3, 64, 64)
    student = copy.deepcopy(teacher)
    terms = Distillation(teacher, student, DetectionLoss(student.head, load_recipe(), (64, 64)))
    assert terms(student(images), images)[0].abs().max() < 1e-5
    with torch.no_grad():
        student.head.m[0].bias += 1
    terms(student(images), images)[0].sum().backward()
    assert (student.head.m[0].bias.grad > 0).all()


def test_a_class_that_the_labels_lack_is_not_punished_where_the_teacher_sees_it():
    teacher, images = lively_network("yolov5n", 0.125), torch.rand(2, 3, 64, 64)
    with torch.no_grad():
        for conv in teacher.head.m:
            conv.bias.view(3, 7)[:, 4:] = torch.tensor([2.0, 12, -12])
    student, gradients = copy.deepcopy(teacher), []
    loss = DetectionLoss(student.head, load_recipe(), (64, 64))
    for kept in ("insulator", "defect"):
        objective = DetectionObjective(loss, Distillation(teacher, student, loss, [kept]))
        total = objective(student(images), Batch(images, torch.zeros(4, 6))).sum()
        gradients.append(torch.autograd.grad(total, student.head.m[0].bias)[0].view(3, 7)[:, 4].abs().max())
    assert gradients[0] < 0.001 * gradients[1]


def test_a_student_takes_its_teachers_anchors(quick, learned):
    student = load_weights(yolov5_ke.train(**quick, teacher=learned[0].weights, epochs=1).weights)
    assert student.head.anchors.equal(load_weights(learned[0].weights).head.anchors)


def test_speedup_takes_the_mildest_cut_that_is_fast_enough(monkeypatch):
    class Counted:
        title = "arithmetic"

        def __init__(self, network):
            self.gflops = count_gflops(network, 64)

    monkeypatch.setattr(speedup, "timed_runtime", Counted)
    monkeypatch.setattr(speedup, "latencies_ms", lambda runtimes, _: [each.gflops for each in runtimes])
    parent = lively_network("yolov5n")

    def pruned_to(gain):
        return speedup.prune_to_speed(
            parent, Selector(parent), lambda keep: remove_channels(parent, keep, None), gain, (64, 64)
        )

    assert 2 <= count_gflops(parent, 64) / count_gflops(pruned_to(2), 64) < 2.3
    with pytest.raises(InputError, match="out of reach"):
        pruned_to(90)
