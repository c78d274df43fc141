"""SimAM (Yang et al., 2021): attention with no weights, to the pixels that stand out from their channel."""

from torch import Tensor

from ..channels import ChannelGraph, Channels
from .base import Block
from .eca import global_mean


class SimAM(Block):
    skips_width = True

    def __init__(self, channels: int, e_lambda: float = 1e-4) -> None:
        super().__init__()
        self.e_lambda = e_lambda

    def forward(self, x: Tensor) -> Tensor:
        squares = (x - global_mean(x)).float().square()
        # Counted, since an export to NCNN would freeze a size that is read or a map of ones.
        others = ((squares[:, :1].detach() * 0 + 1).sum((2, 3), keepdim=True) - 1).clamp(min=1)
        variance = squares.sum((2, 3), keepdim=True) / others
        return x * (squares / (4 * (variance + self.e_lambda)) + 0.5).sigmoid().to(x.dtype)

    def trace(self, graph: ChannelGraph, x: Channels) -> Channels:
        return x
