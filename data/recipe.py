"""A training recipe: `hyps/default.yaml`, which explains each key, changed by a `--hyp` file and by options."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal

from msgspec import Meta

from ..utils.console import log
from ..utils.files import PACKAGE_ROOT, error_context
from ..utils.validation import NonNegative, Share, parse_mapping, parse_value
from ..utils.yaml_files import find_yaml, read_yaml

_BelowOne = Annotated[float, Meta(ge=0, lt=1)]
_BY_OPTIMIZER = ("lr0", "weight_decay")
_RATE_AND_DECAY = {"SGD": (0.01, 5e-4), "Adam": (0.002, 5e-4), "AdamW": (0.002, 0.05), "Muon": (0.004, 0.05)}
# YOLOv5's files hold these; the first it doesn't use itself.
_WITHOUT_EFFECT = ("iou_t", "perspective", "copy_paste", "anchors")


@dataclass(frozen=True)
class Recipe:
    epochs: Annotated[int, Meta(ge=1)]
    batch_size: Annotated[int, Meta(ge=1)]
    optimizer: Literal["SGD", "Adam", "AdamW", "Muon"]
    lr0: NonNegative
    lrf: NonNegative
    momentum: _BelowOne
    weight_decay: NonNegative
    warmup_epochs: NonNegative
    warmup_momentum: _BelowOne
    warmup_bias_lr: NonNegative
    sparse_rate_sum: NonNegative
    iou_loss: Literal["iou", "giou", "diou", "ciou", "eiou"]
    box: NonNegative
    obj: NonNegative
    cls: NonNegative
    obj_pw: NonNegative
    cls_pw: NonNegative
    fl_gamma: NonNegative
    label_smoothing: Share
    anchor_t: NonNegative
    anchor_metric: Literal["euclidean", "iou"]
    mosaic: Share
    close_mosaic: Share
    mixup: Share
    scale: _BelowOne
    translate: Share
    degrees: NonNegative
    shear: NonNegative
    quarter_turn: Share
    fliplr: Share
    flipud: Share
    hsv_h: NonNegative
    hsv_s: NonNegative
    hsv_v: NonNegative
    # With defaults, since runs saved by 0.1 lack them.
    crop: Annotated[int, Meta(ge=0, le=4096)] = 0
    close_ups: Share = 0.0
    anywhere: Share = 0.0
    rendered: _BelowOne = 0.0
    low_light: Share = 0.0
    distil: NonNegative = 1.0
    backbone_rate: NonNegative = 1.0

    @property
    def cuts_windows(self) -> bool:
        return bool(self.crop or self.close_ups or self.anywhere or self.rendered or self.low_light)


def load_recipe(hyp: str | None = None, /, **overrides: Any) -> Recipe:
    """Overrides that are None are left out."""
    values = _checked(read_yaml(PACKAGE_ROOT / "data" / "hyps" / "default.yaml"))
    if hyp:
        path = find_yaml(hyp, "data/hyps")
        content = read_yaml(path)
        with error_context(path):
            changes = _checked(content)
        # YOLOv5's own files name no optimizer, and their rates are meant for SGD.
        values |= {"optimizer": "SGD"} if "iou_t" in content else {}
        values |= changes
    values |= _checked({key: value for key, value in overrides.items() if value is not None})
    for key, own in zip(_BY_OPTIMIZER, _RATE_AND_DECAY[values["optimizer"]], strict=True):
        values[key] = own if values[key] is None else values[key]
    return Recipe(**values)


def _checked(content: Mapping[str, Any]) -> dict[str, Any]:
    kinds = {field.name: field.type for field in fields(Recipe)}
    for key in _WITHOUT_EFFECT[1:]:
        if content.get(key):
            _warn_without_effect(key)
    given = parse_mapping({key: value for key, value in content.items() if key not in _WITHOUT_EFFECT}, kinds)
    return {
        key: None if value is None and key in _BY_OPTIMIZER else parse_value(key, value, kinds[key])
        for key, value in given.items()
    }


@functools.cache
def _warn_without_effect(key: str) -> None:
    log.warning(f"the recipe's '{key}' has no effect here")
