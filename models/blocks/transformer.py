"""YOLOv5's C3TR: a C3 whose deep branch is a transformer with no layer norms (Dosovitskiy et al., ViT, 2021)."""

from torch import Tensor, nn
from torch.nn import functional

from .c3 import C3

_HEADS = 4


class _TransformerLayer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        if width % _HEADS:
            raise ValueError(f"its hidden width, {width}, must be a multiple of its {_HEADS} heads")
        self.q, self.k, self.v = (nn.Linear(width, width, bias=False) for _ in range(3))
        self.ma = nn.MultiheadAttention(width, _HEADS)
        self.fc1, self.fc2 = (nn.Linear(width, width, bias=False) for _ in range(2))

    def forward(self, tokens: Tensor) -> Tensor:
        # Spelt out, since an export of `ma` itself fits one image size only.
        batch, count, width = tokens.shape
        projections = zip(
            (self.q, self.k, self.v), self.ma.in_proj_weight.chunk(3), self.ma.in_proj_bias.chunk(3), strict=True
        )
        queries, keys, values = (
            functional.linear(first(tokens), weight, bias).reshape(batch, count, _HEADS, -1).transpose(1, 2)
            for first, weight, bias in projections
        )
        attention = (queries * self.ma.head_dim**-0.5 @ keys.transpose(2, 3)).softmax(3)
        tokens = tokens + self.ma.out_proj((attention @ values).transpose(1, 2).reshape(batch, count, width))
        return tokens + self.fc2(self.fc1(tokens))


class _Transformer(nn.Module):
    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        self.linear = nn.Linear(width, width)
        self.tr = nn.Sequential(*(_TransformerLayer(width) for _ in range(depth)))

    def forward(self, x: Tensor) -> Tensor:
        tokens = x.flatten(2).transpose(1, 2)
        return self.tr(tokens + self.linear(tokens)).transpose(1, 2).reshape(x.shape)


class C3TR(C3):
    def __init__(
        self, c_in: int, c_out: int, depth: int = 1, shortcut: bool = True, groups: int = 1, expansion: float = 0.5
    ) -> None:
        super().__init__(c_in, c_out, 0, shortcut, groups, expansion)
        self.m = _Transformer(int(c_out * expansion), depth)  # type: ignore[assignment]
