from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pytest
from msgspec import Meta

from yolov5_ke import InputError
from yolov5_ke.commands.train_options import TrainOptions
from yolov5_ke.utils.validation import NonNegative, parse_record


@dataclass(frozen=True)
class Settings:
    name: str
    rate: NonNegative = 1.0
    count: Annotated[int, Meta(ge=1, le=4096)] | None = None
    method: Literal["SGD", "Adam"] = "SGD"


def test_values_are_read_as_they_were_meant():
    typed = {"Name": 42, " RATE": ".5e-3", "count": np.float32(8), "method": " adam"}
    assert parse_record(typed, Settings) == Settings("42", 0.0005, 8, "Adam")
    assert parse_record({"name": "a", "rate": None}, Settings) == Settings("a")


@pytest.mark.parametrize(
    "change, message",
    [
        ({"name": None}, "it needs 'name'"),
        ({"name": []}, "'name' must be text"),
        ({"rat": 1}, "unknown key 'rat'; did you mean 'rate'"),
        ({"rate": "inf"}, "'rate' must be a number from 0 up, not 'inf'"),
        ({"rate": np.nan}, "not nan"),
        ({"rate": 10**400}, "'rate' must be"),
        ({"count": 2.5}, "'count' must be a whole number from 1 to 4,096, not 2.5"),
        ({"method": "Lion"}, "'method' can't be 'Lion'; choose from .*Adam"),
    ],
)
def test_a_message_names_the_key_the_rule_and_the_value(change, message):
    with pytest.raises(InputError, match=message):
        parse_record({"name": "a"} | change, Settings)


def test_options_from_a_program():
    options = TrainOptions(imgsz=np.int64(320), sparsity=np.float32(0.5), seed=2**32 - 1)
    assert (type(options.imgsz), type(options.sparsity), options.seed) == (int, float, 2**32 - 1)
    for name, value in {"imgsz": 16, "sparsity": np.nan, "split": "other", "seed": None}.items():
        with pytest.raises(InputError, match=f"--{name} "):
            TrainOptions(**{name: value})
