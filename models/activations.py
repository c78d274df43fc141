"""Activations by name. Each maps 0 to 0, so a channel whose γ and β are zero is silent."""

import re

from torch import nn

from ..utils.errors import InputError, suggestion

_KINDS = nn.SiLU, nn.ReLU, nn.ReLU6, nn.LeakyReLU, nn.Hardswish, nn.Mish, nn.GELU, nn.ELU, nn.Identity
_BY_NAME = {kind.__name__.lower(): kind for kind in _KINDS} | {"swish": nn.SiLU, "hswish": nn.Hardswish}
_CALL = re.compile(
    r"(?:(?:torch\.)?nn\.)?(\w+)(?:\((?:(?:negative_slope=|alpha=)?(\d*\.?\d+(?:e-?\d+)?))?,?(?:(?:inplace=)?(?:True|False))?\))?"
)


class DefaultActivation(nn.SiLU):
    """The parser puts the YAML's `activation` in its place."""


def parse_activation(text: str) -> nn.Module:
    """`nn.LeakyReLU(0.1)` as YOLOv5 spells it, or a bare name such as `relu`."""
    call = _CALL.fullmatch(text.replace(" ", ""))
    kind = _BY_NAME.get(call[1].lower().replace("_", "")) if call else None
    if call is None or kind is None:
        raise InputError(f"unknown activation '{text}'; {suggestion(text, (each.__name__ for each in _KINDS))}")
    return kind(float(call[2])) if call[2] and kind in (nn.LeakyReLU, nn.ELU) else kind()
