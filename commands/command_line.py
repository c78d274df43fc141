"""From a command's words to a verb's options, in the spellings that YOLOv5's users know."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import tyro

from ..utils.errors import InputError, suggestion
from .options import DEFAULT_SPARSITY, IN_THE_RUN, LATEST_RUN, Options

OptionsType = TypeVar("OptionsType", bound=Options)

_WHEN_BARE = {"--resume": LATEST_RUN, "--cache": "ram", "--to-dataset": IN_THE_RUN, "--evolve": "300"}
_WHEN_BARE["--sparsity"] = str(DEFAULT_SPARSITY)
# The pruning forks switch sparse training on with one of these, and give its weight with the same or another.
_SPARSITY_FLAGS = {"--sr", "-sr", "--st", "--s"}
_SHORT_NAMES = {"img": "imgsz", "img_size": "imgsz", "batch": "batch_size"}
# YOLOv5's flags that ask for what happens here anyway.
_ALWAYS_ON = {"--rect", "--verbose"}
_LOGGERS = "runs are logged to results.csv, and to TensorBoard where it is installed"
_IN_ITS_PLACE = {
    "--multi-scale": "the recipe's 'scale' varies object size on a fixed canvas; set it in a --hyp file",
    "--label-smoothing": "set 'label_smoothing' in a --hyp file",
    "--image-weights": "photos are drawn evenly; give a set to --data twice to double its share",
    "--quad": "the recipe's 'mosaic' joins four photos; set it in a --hyp file",
    "--resume-evolve": "--resume RUN continues a search too",
    "--evolve-population": "the search starts from the recipe that --hyp and --set give",
    "--cfg": "the weights hold their own model",
    "--nosave": "only the last and the best weights are kept unless --save-period is given",
    "--sync-bn": "each process keeps its own batch-norm statistics",
    "--view-img": "open the marked-up pictures in the run folder",
    "--update": "last.safetensors never holds optimizer state, so there is nothing to strip",
    "--dnn": "--runtime chooses among PyTorch, OpenVINO and ONNX Runtime",
    "--save-txt": "detect.py --save-txt writes YOLO labels, and val.py --save-json COCO ones",
    "--save-conf": "detect.py --save-txt --save-conf writes labels with confidences",
    "--save-hybrid": "detect.py --save-txt writes model-labelled boxes",
    "--save-format": "labels are in YOLO's form; --save-csv has corners in pixels",
    "--data": "class names are inside the weights",
    **dict.fromkeys(("--bucket", "--entity", "--upload-dataset", "--bbox-interval", "--artifact-alias"), _LOGGERS),
    **dict.fromkeys(("--ndjson-console", "--ndjson-file"), _LOGGERS),
}


def parse_settings(kind: type[Options], settings: Mapping[str, Any]) -> dict[str, Any]:
    """Options from a YAML, read as the command would read them: `img: 320` is `--img 320`."""
    known, parsed = [field.name for field in dataclasses.fields(kind)], {}
    for given, value in settings.items():
        key = given.replace("-", "_")
        key = _SHORT_NAMES.get(key, key)
        if key not in known:
            raise InputError(f"unknown option '{given}'; {suggestion(key, known)}")
        values = [f"{name}={each}" for name, each in value.items()] if isinstance(value, dict) else value
        words = [f"--{key.replace('_', '-')}", *map(str, values if isinstance(values, list) else [values])]
        words = [] if value is None or value is False else words[:1] if value is True else words
        try:
            parsed[key] = getattr(parse_options(kind, words, "", is_silent=True), key)
        except SystemExit:
            raise InputError(f"'{given}' can't be {value!r}") from None
    return parsed


def parse_options(kind: type[OptionsType], words: Sequence[str], program: str, is_silent: bool = False) -> OptionsType:
    own = {f"--{field.name.replace('_', '-')}" for field in dataclasses.fields(kind)}
    words, kept = _with_one_sparsity(words) if "--sparsity" in own else words, []
    for index, word in enumerate(words):
        flag = word.partition("=")[0].replace("_", "-")
        if flag in _IN_ITS_PLACE and flag not in own:
            raise InputError(f"{flag} is not an option here: {_IN_ITS_PLACE[flag]}")
        # YOLOv5 takes any unique start of a flag, and tutorials rely on it: --epoch, --weight.
        longer = [full for full in own if full.startswith(flag)]
        if flag.startswith("--") and len(longer) == 1:
            word = longer[0] + word[len(flag) :]
        if flag not in _ALWAYS_ON:
            kept.append(word)
        is_bare = index + 1 == len(words) or words[index + 1].startswith("--")
        if word in _WHEN_BARE and is_bare:
            kept.append(_WHEN_BARE[word])
    config = tyro.conf.FlagCreatePairsOff, tyro.conf.DisallowNone
    return tyro.cli(
        kind, args=_with_lists_joined(kind, kept), prog=program, config=config, console_outputs=not is_silent
    )


def _with_one_sparsity(words: Sequence[str]) -> list[str]:
    """The forks' flags become `--sparsity`; those without a value go first, so that one with a value counts."""
    bare, rest = [], []
    for word, following in itertools.zip_longest(words, words[1:], fillvalue="-"):
        flag, equals, value = word.partition("=")
        if flag in _SPARSITY_FLAGS and not equals and following.startswith("-"):
            bare = ["--sparsity", _WHEN_BARE["--sparsity"]]
        else:
            rest.append(f"--sparsity{equals}{value}" if flag in _SPARSITY_FLAGS else word)
    return bare + rest


def _with_lists_joined(kind: type[Options], words: Sequence[str]) -> list[str]:
    """`--review a --review b` is `--review a b`. Left alone, the parser would keep only the last."""
    lists = {
        f"--{field.name.replace('_', '-')}" for field in dataclasses.fields(kind) if isinstance(field.default, tuple)
    }
    parts: list[list[str]] = [[]]
    by_flag: dict[str, list[str]] = {}
    current = parts[0]
    for word in words:
        flag, equals, value = word.partition("=")
        if not word.startswith("--"):
            current.append(word)
        elif flag not in lists or [each.partition("=")[0] for each in words].count(flag) == 1:
            parts.append(current := [word])
        else:
            if flag not in by_flag:
                parts.append(by_flag.setdefault(flag, [flag]))
            by_flag[flag] += [value] if equals else []
            current = parts[0] if equals else by_flag[flag]
    return [word for part in parts for word in part]
