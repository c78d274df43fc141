"""Each block against a naive reading of its paper."""

import itertools

import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

from yolov5_ke.models.blocks.bifpn import BiFPN
from yolov5_ke.models.blocks.c3 import C3, BottleneckCSP
from yolov5_ke.models.blocks.carafe import CARAFE
from yolov5_ke.models.blocks.cbam import CBAM
from yolov5_ke.models.blocks.conv import Conv
from yolov5_ke.models.blocks.coord_att import CoordAtt
from yolov5_ke.models.blocks.eca import ECA, eca_kernel
from yolov5_ke.models.blocks.focus import Focus
from yolov5_ke.models.blocks.ghost import GhostConv, GhostCSP1
from yolov5_ke.models.blocks.simam import SimAM
from yolov5_ke.models.blocks.spp import SPP, SPPF
from yolov5_ke.models.blocks.transformer import C3TR
from yolov5_ke.models.head import Detect, decode_boxes
from yolov5_ke.models.parser import count_parameters


@pytest.fixture
def x():
    torch.manual_seed(0)
    return torch.randn(2, 16, 6, 8)


def test_fusing_a_conv_keeps_its_output(x):
    conv = Conv(16, 8, 3)
    conv(x)
    before = conv.eval()(x)
    conv.fuse()
    assert_close(conv(x), before)


def test_focus_stacks_each_patch_column_by_column():
    focus = Focus(1, 8)
    focus.conv = torch.nn.Identity()
    assert focus(torch.tensor([[[[1.0, 2], [3, 4]]]])).flatten().tolist() == [1, 3, 2, 4]


@pytest.mark.parametrize("shortcut", [True, False])
def test_c3(x, shortcut):
    block = C3(16, 16, 1, shortcut).eval()
    deep = block.cv1(x)
    deep = block.m[0].cv2(block.m[0].cv1(deep)) + deep * shortcut
    assert_close(block(x), block.cv3(torch.cat([deep, block.cv2(x)], 1)))


@pytest.mark.parametrize("block, kernels", [(SPPF(16, 8), (5, 9, 13)), (SPP(16, 8, (9, 3, 7)), (9, 3, 7))])
def test_pyramid_pooling_equals_separate_pools(block, kernels):
    x = torch.randn(1, 16, 17, 19)
    y = block.eval().cv1(x)
    assert_close(block(x), block.cv2(torch.cat([y, *(functional.max_pool2d(y, k, 1, k // 2) for k in kernels)], 1)))


@pytest.mark.parametrize("channels, kernel", [(16, 3), (64, 3), (128, 5), (512, 5), (2048, 7)])
def test_eca_kernel(channels, kernel):
    assert eca_kernel(channels) == count_parameters(ECA(channels)) == kernel


def test_eca(x):
    block = ECA(16)
    taps, means = block.conv.weight.flatten(), functional.pad(x.mean((2, 3)), (1, 1))
    gates = torch.stack([(means[:, c : c + 3] * taps).sum(1) for c in range(16)], 1).sigmoid()
    assert_close(block(x), x * gates[..., None, None])


def test_cbam(x):
    block = CBAM(16)

    def mlp(vector):
        hidden = (vector @ block.squeeze.weight[..., 0, 0].T + block.squeeze.bias).relu()
        return hidden @ block.excite.weight[..., 0, 0].T + block.excite.bias

    y = x * (mlp(x.mean((2, 3))) + mlp(x.amax((2, 3)))).sigmoid()[..., None, None]
    assert block.spatial.conv.weight.shape == (1, 2, 7, 7)
    maps = torch.stack([y.mean(1), y.amax(1)], 1)
    assert_close(block(x), y * functional.conv2d(maps, block.spatial.conv.weight, padding=3).sigmoid())


def test_each_ghost_channel_comes_from_one_ordinary_channel(x):
    block = GhostConv(16, 8, 3).eval()
    y = block(x)
    assert_close(y[:, :4], block.cv1(x))
    cheap = [functional.conv2d(y[:, [c]], block.cv2.conv.weight[[c]], padding=2) for c in range(4)]
    assert_close(y[:, 4:], functional.silu(block.cv2.bn(torch.cat(cheap, 1))))


def test_g_csp1_has_ghost_units_with_a_residual(x):
    unit = GhostCSP1(32, 32).m[0].eval()
    assert_close(unit(x), x + unit.cv2(unit.cv1(x)))
    # 16→8 at 1×1 and at 3×3, two 5×5 depthwise ones over 8, and four batch norms of 8.
    assert count_parameters(unit) == 16 * 8 + 16 * 8 * 9 + 2 * 8 * 25 + 4 * 16


def test_carafe(x):
    block = CARAFE(16, 8).eval()
    torch.nn.init.normal_(block.encode.weight)
    kernels = functional.pixel_shuffle(block.encode(block.compress(x)), 2).softmax(1)
    padded, expected = functional.pad(x, (2, 2, 2, 2)), torch.zeros(2, 16, 12, 16)
    for row, column in itertools.product(range(12), range(16)):
        around = padded[:, :, row // 2 : row // 2 + 5, column // 2 : column // 2 + 5].flatten(2)
        expected[:, :, row, column] = (around * kernels[:, None, :, row, column]).sum(2)
    assert_close(block(x), expected)


def test_bifpn_weights_are_normalised_and_never_negative():
    block = BiFPN([1, 1, 1])
    block.weight.data = torch.tensor([1.0, 3.0, -2.0])
    fused = block([torch.full((1, 1, 1, 1), value) for value in (10.0, 20.0, 99.0)])
    assert fused.item() == pytest.approx(70 / 4.0001)


def test_detect_decodes_zero_logits_to_the_anchor_at_the_cell_centre():
    head = Detect([8], 2, torch.tensor([[[10.0, 20.0]]]), [8])
    rows = head.decode([torch.zeros(1, 2, 3, 1, 7)])
    assert rows[0, 5].tolist() == [20, 12, 10, 20, 0.5, 0.5, 0.5]


def test_detect_decodes_the_boxes_that_the_loss_trains():
    anchors, logits = torch.tensor([[[10.0, 20.0], [30.0, 15.0]]]), torch.randn(1, 1, 1, 2, 7)
    centres, sizes = decode_boxes(logits, anchors[0])
    expected = torch.cat([8 * centres, sizes, logits[..., 4:].sigmoid()], -1)
    torch.testing.assert_close(Detect([8], 2, anchors, [8]).decode([logits]), expected.flatten(1, 3))


def test_bottleneck_csp_has_yolov5s_tensors():
    shapes = {key: tuple(weight.shape) for key, weight in BottleneckCSP(16, 32).named_parameters()}
    assert (shapes["cv2.weight"], shapes["cv3.weight"]) == ((16, 16, 1, 1), (16, 16, 1, 1))
    assert (shapes["bn.weight"], shapes["cv4.conv.weight"]) == ((32,), (32, 32, 1, 1))


def test_simam(x):
    squares = (x - x.mean((2, 3), keepdim=True)) ** 2
    assert_close(SimAM(16)(x), x * (squares / (4 * (x.var((2, 3), keepdim=True) + 1e-4)) + 0.5).sigmoid())


def test_coordinate_attention_gates_rows_and_columns_apart(x):
    block = CoordAtt(16).eval()
    rows, columns = (block.act(block.bn1(block.conv1(x.mean(axis, keepdim=True)))) for axis in (3, 2))
    assert_close(block(x), x * block.conv_h(rows).sigmoid() * block.conv_w(columns).sigmoid())


def test_the_transformer_attends_as_torchs_own_layer_does(x):
    layer, tokens = C3TR(32, 32).m.tr[0], x.flatten(2).permute(2, 0, 1)
    torch.nn.init.normal_(layer.ma.in_proj_bias)
    expected = tokens + layer.ma(layer.q(tokens), layer.k(tokens), layer.v(tokens))[0]
    assert_close(layer(tokens.transpose(0, 1)).transpose(0, 1), expected + layer.fc2(layer.fc1(expected)))
