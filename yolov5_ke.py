"""YOLOv5-KE: train, prune and run detectors of damaged power-line insulators.

Each verb is a function that takes its command's options as keywords:

    import yolov5_ke

    findings = yolov5_ke.detect(source="flight", towers="towers.csv").findings
    trained = yolov5_ke.train(data="my-photos", weights="insulators", epochs=50)
    detections = yolov5_ke.load(trained.weights)("tower.jpg")
"""

import importlib
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

# This makes the folders beside this file its subpackages, in a checkout as in an installed copy.
__path__ = [str(Path(__file__).parent)]
__version__ = "0.5.0"

from yolov5_ke.commands.ablate_options import AblateOptions
from yolov5_ke.commands.anchors_options import AnchorsOptions
from yolov5_ke.commands.demo_options import DemoOptions
from yolov5_ke.commands.detect_options import DetectOptions
from yolov5_ke.commands.export_options import ExportOptions
from yolov5_ke.commands.options import DEFAULT_WEIGHTS, Options
from yolov5_ke.commands.prune_options import PruneOptions
from yolov5_ke.commands.render_options import RenderOptions
from yolov5_ke.commands.report_options import ReportOptions
from yolov5_ke.commands.summary_options import SummaryOptions
from yolov5_ke.commands.train_options import TrainOptions
from yolov5_ke.commands.val_options import ValOptions
from yolov5_ke.engine.distributed import device_names
from yolov5_ke.utils.errors import InputError, suggestion
from yolov5_ke.utils.memory import collector_paused, keep_freed_memory

if TYPE_CHECKING:
    from yolov5_ke.commands.ablate import AblateResult
    from yolov5_ke.commands.anchors import AnchorsResult
    from yolov5_ke.commands.detect import DetectResult
    from yolov5_ke.commands.export import ExportResult
    from yolov5_ke.commands.prune import PruneResult
    from yolov5_ke.commands.render import RenderResult
    from yolov5_ke.commands.report import ReportResult
    from yolov5_ke.commands.val import ValResult
    from yolov5_ke.engine.training.trainer import TrainResult
    from yolov5_ke.inspection.inspector import Inspector
    from yolov5_ke.models.network import Network

__all__ = [
    "InputError",
    "ablate",
    "anchors",
    "demo",
    "detect",
    "export",
    "load",
    "load_network",
    "main",
    "prune",
    "render",
    "report",
    "summary",
    "train",
    "val",
]

_VERBS: dict[str, type[Options]] = {}


def _run(verb: str, options: object) -> Any:
    # Imported late, so that --help and a mistyped option don't wait for torch.
    devices = len(device_names(getattr(options, "device", "cpu")))
    if devices > 1 and verb in ("train", "prune", "detect") and "LOCAL_RANK" not in os.environ:
        from yolov5_ke.commands.launch import run_on_each

        return run_on_each(devices, verb, options)
    try:
        with collector_paused():
            module = importlib.import_module(f"yolov5_ke.commands.{verb}")
        return module.run(options)
    except ModuleNotFoundError as error:  # as on a field laptop, which has only what detection needs
        raise InputError(f"{verb} needs {error.name}: pip install -r requirements.txt") from error


def _verb(name: str, options: type[Options], *positional: str) -> Callable[..., Any]:
    def call(*values: str | Path, **keywords: Any) -> Any:
        if len(values) > len(positional):
            raise TypeError(f"{name}() takes its options as keywords")
        return _run(name, options(**keywords, **dict(zip(positional, values, strict=False))))

    _VERBS[name] = options
    call.__name__, call.__qualname__, call.__doc__ = name, name, options.__doc__
    vars(call)["__wrapped__"] = options  # help() and editors then show the options as its signature
    return call


anchors: Callable[..., "AnchorsResult"] = _verb("anchors", AnchorsOptions)
train: Callable[..., "TrainResult"] = _verb("train", TrainOptions)
prune: Callable[..., "PruneResult"] = _verb("prune", PruneOptions)
val: Callable[..., "ValResult"] = _verb("val", ValOptions)
detect: Callable[..., "DetectResult"] = _verb("detect", DetectOptions)
report: Callable[..., "ReportResult"] = _verb("report", ReportOptions, "run")
export: Callable[..., "ExportResult"] = _verb("export", ExportOptions)
ablate: Callable[..., "AblateResult"] = _verb("ablate", AblateOptions, "study")
render: Callable[..., "RenderResult"] = _verb("render", RenderOptions)
demo: Callable[..., "DetectResult"] = _verb("demo", DemoOptions)
summary: Callable[..., str] = _verb("summary", SummaryOptions)


def load(weights: str | Path = DEFAULT_WEIGHTS, **options: Any) -> "Inspector":
    """A detector to call on a photo or an RGB array, or on a list. It takes `detect`'s options, and writes nothing."""
    from yolov5_ke.commands.detect import make_inspector

    return make_inspector(DetectOptions(weights=weights, **options))


def load_network(weights: str | Path = DEFAULT_WEIGHTS, network: str = "detector", device: str = "cpu") -> "Network":
    """The detector or the reader as a `torch.nn.Module`, in evaluation mode. A model YAML gives an untrained one."""
    from yolov5_ke.engine.hardware import select_device
    from yolov5_ke.models.config import read_config
    from yolov5_ke.models.network import Network
    from yolov5_ke.models.weights import load_model

    is_yaml = Path(weights).suffix.lower() in (".yaml", ".yml")
    built = Network(read_config(weights)) if is_yaml else load_model(weights).network(network)
    return built.to(select_device(device)).eval()


def main(words: Sequence[str] | None = None) -> int:
    """The `yolov5-ke VERB` command. Returns its exit status."""
    from yolov5_ke.commands.command_line import parse_options

    verb, *rest = (sys.argv[1:] if words is None else words) or ["--help"]
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")  # a legacy code page must not end a run
    if verb in ("-h", "--help", "--version"):
        verbs = "".join(f"\n  {name:9}{options.__doc__}" for name, options in _VERBS.items())
        print(__version__ if verb == "--version" else f"usage: yolov5-ke VERB [--help] [OPTIONS]\n{verbs}")
        return 0
    try:
        if verb not in _VERBS:
            raise InputError(f"unknown verb '{verb}'; {suggestion(verb, _VERBS)}")
        keep_freed_memory()
        result = _run(verb, parse_options(_VERBS[verb], rest, f"yolov5-ke {verb}"))
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 1 if getattr(result, "unreadable", None) else 0


if __name__ == "__main__":
    sys.exit(main())
