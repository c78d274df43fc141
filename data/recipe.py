"""A training recipe: `hyps/default.yaml`, which explains each key, changed by a `--hyp` file and by options."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from ..utils.console import log
from ..utils.errors import InputError, suggestion
from ..utils.files import PACKAGE_ROOT, error_context
from ..utils.yaml_files import find_yaml, read_yaml

_CHOICES = {
    "optimizer": ("SGD", "Adam", "AdamW", "Muon"),
    "iou_loss": ("iou", "giou", "diou", "ciou", "eiou"),
    "anchor_metric": ("euclidean", "iou"),
}
_RATE_AND_DECAY = {"SGD": (0.01, 5e-4), "Adam": (0.002, 5e-4), "AdamW": (0.002, 0.05), "Muon": (0.004, 0.05)}
_SHARES = {"mosaic", "close_mosaic", "mixup", "quarter_turn", "fliplr", "flipud", "label_smoothing", "translate"}
_SHARES |= {"close_ups", "anywhere", "low_light"}
_LARGEST_CROP = 4096
_BELOW_ONE = {"momentum", "warmup_momentum", "scale", "rendered"}
# YOLOv5's files hold these; the first it doesn't use itself.
_WITHOUT_EFFECT = ("iou_t", "perspective", "copy_paste", "anchors")


@dataclass(frozen=True)
class Recipe:
    epochs: int
    batch_size: int
    optimizer: str
    lr0: float
    lrf: float
    momentum: float
    weight_decay: float
    warmup_epochs: float
    warmup_momentum: float
    warmup_bias_lr: float
    sparse_rate_sum: float
    iou_loss: str
    box: float
    obj: float
    cls: float
    obj_pw: float
    cls_pw: float
    fl_gamma: float
    label_smoothing: float
    anchor_t: float
    anchor_metric: str
    mosaic: float
    close_mosaic: float
    mixup: float
    scale: float
    translate: float
    degrees: float
    shear: float
    quarter_turn: float
    fliplr: float
    flipud: float
    hsv_h: float
    hsv_s: float
    hsv_v: float
    # With defaults, since runs saved by 0.1 lack them.
    crop: int = 0
    close_ups: float = 0.0
    anywhere: float = 0.0
    rendered: float = 0.0
    low_light: float = 0.0
    distil: float = 1.0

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
    for key, own in zip(("lr0", "weight_decay"), _RATE_AND_DECAY[values["optimizer"]], strict=True):
        values[key] = own if values[key] is None else values[key]
    return Recipe(**values)


def _checked(content: Mapping[str, Any]) -> dict[str, Any]:
    kinds = {field.name: field.type for field in fields(Recipe)}
    values: dict[str, Any] = {}
    for key, value in content.items():
        if key in _WITHOUT_EFFECT:
            if value and key != "iou_t":
                _warn_without_effect(key)
        elif key not in kinds:
            raise InputError(f"unknown key '{key}'; {suggestion(key, kinds)}")
        elif key in _CHOICES:
            values[key] = _choice(key, value)
        elif value is None and key in ("lr0", "weight_decay"):
            values[key] = None
        else:
            values[key] = _number(key, value, whole=kinds[key] is int)
    return values


@functools.cache
def _warn_without_effect(key: str) -> None:
    log.warning(f"the recipe's '{key}' has no effect here")


def _choice(key: str, value: object) -> str:
    for choice in _CHOICES[key]:
        if choice.lower() == str(value).strip().lower():
            return choice
    raise InputError(f"{key} can't be '{value}'; choose from {', '.join(_CHOICES[key])}")


def _number(key: str, value: Any, whole: bool) -> float:
    try:
        number = float(value)  # YAML reads 1e-3 as text
    except (TypeError, ValueError):
        number = math.nan
    if whole:
        least, most = (0, _LARGEST_CROP) if key == "crop" else (1, math.inf)
        allowed = least <= number <= most and number.is_integer()
        wanted = f"a whole number from {least} " + ("up" if most == math.inf else f"to {most}")
    elif key in _SHARES:
        allowed, wanted = 0 <= number <= 1, "a number from 0 to 1"
    elif key in _BELOW_ONE:
        allowed, wanted = 0 <= number < 1, "a number from 0 to below 1"
    else:
        allowed, wanted = 0 <= number < math.inf, "a number from 0 up"
    if not allowed:
        raise InputError(f"{key} must be {wanted}, not {value!r}")
    return int(number) if whole else number
