import itertools
import math

import pytest
import torch
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from yolov5_ke.data.recipe import load_recipe
from yolov5_ke.engine.training.box_loss import box_loss
from yolov5_ke.engine.training.loss import DetectionLoss
from yolov5_ke.models.config import read_config
from yolov5_ke.models.head import Detect

# (0, 0)-(4, 2) against (2, 1)-(4, 5): they share 2 of 14, their hull is 4×5, and their centres are (1, 2) apart.
ASPECT = 4 / math.pi**2 * (math.atan(2) - math.atan(0.5)) ** 2
ON_PAPER = {
    "iou": 6 / 7,
    "giou": 6 / 7 + 6 / 20,
    "diou": 6 / 7 + 5 / 41,
    "ciou": 6 / 7 + 5 / 41 + ASPECT**2 / (6 / 7 + ASPECT),
    "eiou": 6 / 7 + 5 / 41 + 4 / 16 + 4 / 25,
}


@pytest.mark.parametrize("kind", ON_PAPER)
def test_box_losses_worked_out_on_paper(kind):
    found, truth = torch.tensor([2.0, 1, 4, 2]), torch.tensor([3.0, 3, 2, 4])
    assert [value.item() for value in box_loss(found, truth, kind)] == pytest.approx([ON_PAPER[kind], 1 / 7])
    assert box_loss(truth, truth, kind)[0].item() == pytest.approx(0, abs=1e-6)


def naive_loss(head, levels, labels):
    """One label, level, anchor and cell at a time, with the default gains."""

    def misfit(anchor, w, h):
        return max(w / anchor[0], anchor[0] / w, h / anchor[1], anchor[1] / h)

    box = objectness = classes = 0
    for level, anchors, stride, balance in zip(levels, head.anchors, head.strides, (4, 1, 0.4), strict=True):
        target, pairs = torch.zeros(level.shape[:4]), []
        for (image, label, x, y, w, h), (a, anchor) in itertools.product(labels, enumerate(anchors)):
            if misfit(anchor, w, h) >= 4 and misfit(anchor, w, h) > min(
                misfit(b, w, h) for b in head.anchors.flatten(0, 1)
            ):
                continue
            (column, dx), (row, dy) = divmod(x, stride), divmod(y, stride)
            sideways, upright = (-1 if offset < stride / 2 else 1 for offset in (dx, dy))
            for i, j in ((column, row), (column + sideways, row), (column, row + upright)):
                if 0 <= i < level.shape[2] and 0 <= j < level.shape[1]:
                    raw = level[image, j, i, a]
                    centre = (raw[:2].sigmoid() * 2 - 0.5 + torch.tensor([i, j])) * stride
                    found = torch.cat([centre, (raw[2:4].sigmoid() * 2) ** 2 * anchor])
                    loss, iou = box_loss(found, torch.tensor([x, y, w, h]).float(), "eiou")
                    target[image, j, i, a] = max(target[image, j, i, a], iou)
                    pairs.append((loss, cross_entropy(raw[5:], torch.eye(2)[label])))
        box += sum(pair[0] for pair in pairs) / max(len(pairs), 1)
        classes += sum(pair[1] for pair in pairs) / max(len(pairs), 1)
        objectness += balance * cross_entropy(level[..., 4], target)
    return torch.tensor([box * 0.05, objectness * 128 * 96 / 640**2, classes * 0.5 * 2 / 80])


@pytest.mark.parametrize("padding", [1, 60])
@pytest.mark.parametrize(
    "labels",
    [
        [],
        [
            (0, 1, 21, 30, 20, 26),
            (0, 0, 22, 31, 24, 24),
            (1, 0, 125, 2, 6, 4),
            (1, 1, 64, 50, 120, 3),
            (1, 0, 60, 45, 110, 80),
        ],
    ],
)
def test_the_fixed_shape_loss_equals_a_naive_one(labels, padding):
    torch.manual_seed(0)
    head = Detect([8] * 3, 2, torch.from_numpy(read_config("yolov5n").anchors), [8, 16, 32])
    levels = [torch.randn(2, 96 // stride, 128 // stride, 3, 7) for stride in head.strides]
    targets = torch.tensor([*labels, *[[0.0] * 6] * padding])
    losses = DetectionLoss(head, load_recipe(), (128, 96))(levels, targets)
    torch.testing.assert_close(losses, naive_loss(head, levels, labels))


def test_the_loss_never_reads_a_value_back():
    # Meta tensors have shapes but no values, so whatever would wait for a GPU fails on them.
    head = Detect([8] * 3, 2, torch.ones(3, 3, 2), [8, 16, 32])
    loss = DetectionLoss(head, load_recipe(iou_loss="ciou", fl_gamma=1.5), (64, 64))
    vars(loss).update({name: value.to("meta") for name, value in vars(loss).items() if torch.is_tensor(value)})
    levels = [torch.empty(2, 64 // s, 64 // s, 3, 7, device="meta", requires_grad=True) for s in head.strides]
    loss(levels, torch.empty(64, 6, device="meta")).sum().backward()
    assert all(level.grad.shape == level.shape for level in levels)
