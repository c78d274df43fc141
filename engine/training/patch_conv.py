"""A faster weight gradient for float32 convolutions on the CPU.

On large maps, oneDNN's channels-last kernel for it runs at a quarter to half the speed of the forward pass. One
matrix product of the input's patches with the output's gradient gives the same sum up to four times as fast.
"""

from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

# Below these, copying the patches costs more than the product saves.
_FEWEST_CHANNELS = 32
_FEWEST_VALUES_A_PICTURE = 100_000


class _PatchConvolution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, stride: int, padding: int) -> Tensor:
        ctx.save_for_backward(x, weight)
        ctx.geometry = stride, padding
        return functional.conv2d(x, weight, None, stride, padding)

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        (x, weight), (stride, padding), (grad,) = ctx.saved_tensors, ctx.geometry, grads
        for_x = None
        if ctx.needs_input_grad[0]:
            geometry = [stride] * 2, [padding] * 2, [1, 1], False, [0, 0], 1
            for_x = torch.ops.aten.convolution_backward(grad, x, weight, None, *geometry, [True, False, False])[0]
        c_out, c_in, kernel, _ = weight.shape
        total = x.new_zeros(kernel * kernel * c_in, c_out)
        # An image a thread: all the patches at once would take nine times the batch's memory.
        share = torch.get_num_threads()
        for images, their_grad in zip(x.split(share), grad.split(share), strict=True):
            padded = functional.pad(images.permute(0, 2, 3, 1), (0, 0, *[padding] * 4))
            patches = padded.unfold(1, kernel, stride).unfold(2, kernel, stride).permute(0, 1, 2, 4, 5, 3)
            rows = patches.reshape(len(images), -1, len(total))
            total += torch.bmm(rows.mT, their_grad.permute(0, 2, 3, 1).flatten(1, 2)).sum(0)
        return for_x, total.view(kernel, kernel, c_in, c_out).permute(3, 2, 0, 1), None, None


class _PatchConv2d(nn.Conv2d):
    def forward(self, input: Tensor) -> Tensor:
        if self.weight.requires_grad and input.shape[1:].numel() >= _FEWEST_VALUES_A_PICTURE:
            return cast(Tensor, _PatchConvolution.apply(input, self.weight, self.stride[0], self.padding[0]))
        return super().forward(input)


def use_patch_gradients(network: nn.Module) -> None:
    for conv in network.modules():
        is_plain = type(conv) is nn.Conv2d and conv.groups == 1 and conv.bias is None and conv.dilation == (1, 1)
        if is_plain and conv.kernel_size == (3, 3) and cast(int, conv.in_channels) >= _FEWEST_CHANNELS:
            conv.__class__ = _PatchConv2d
