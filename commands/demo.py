"""`demo`: every verb in turn, on rendered scenes, with no download."""

from typing import Any

from ..utils.console import log
from ..utils.drawing import contact_sheet
from ..utils.photos import read_photo, write_photo
from . import anchors, detect, prune, render, train, val
from .anchors_options import AnchorsOptions
from .common import run_folder
from .demo_options import DemoOptions
from .detect_options import DetectOptions
from .options import DEFAULT_SPARSITY, as_seconds
from .prune_options import PruneOptions
from .render_options import RenderOptions
from .train_options import TrainOptions
from .val_options import ValOptions

_MODEL = "yolov5n-ke-light.yaml"
_SCENES = 600
_TRAINING_SIZE = 192
_SHOWN_SIZE = 480
_SHOWN_SCENES = 12


def run(options: DemoOptions) -> detect.DetectResult:
    folder, seconds = run_folder(options, "demo"), as_seconds(options.time) or 300

    def step(name: str, title: str, **more: Any) -> dict[str, Any]:
        log.info(f"\n== {title} ==")
        return {"project": folder, "name": name, "exist_ok": True, "workers": options.workers, **more}

    def learning(name: str, title: str, epochs: int, share: float, **more: Any) -> dict[str, Any]:
        return step(name, title, data=data, epochs=epochs, time=f"{share * seconds}s", val_period=4, **more)

    plain = {"style": "plain", "imgsz": _SHOWN_SIZE}
    data = render.run(RenderOptions(**step("scenes", "Render scenes", count=_SCENES, **plain))).data
    model = {"cfg": _MODEL, "imgsz": _TRAINING_SIZE}
    anchors.run(AnchorsOptions(**step("anchors", "Fit anchors", data=data, metric="iou", **model)))
    model |= {"cfg": folder / "anchors" / _MODEL, "noautoanchor": True}
    trained = train.run(TrainOptions(**learning("train", "Train", 16, 0.45, **model)))
    start = {"weights": trained.weights, "sparsity": DEFAULT_SPARSITY}
    sparse = train.run(TrainOptions(**learning("sparse", "Train sparsely", 10, 0.3, **start)))
    light = prune.run(PruneOptions(**learning("prune", "Prune and fine-tune", 8, 0.25, weights=sparse.weights)))
    val.run(ValOptions(**step("val", "Validate", data=data, weights=light.weights)))

    new_scenes = step("new-scenes", "Detect on new scenes", count=_SHOWN_SCENES, seed=1, **plain)
    source = render.run(RenderOptions(**new_scenes)).folder / "images"
    found = detect.run(DetectOptions(project=folder, name="detect", source=source, weights=light.weights))
    marked = [read_photo(found.folder / path.relative_to(source.absolute())) for path in found.finds]
    write_photo(folder / "found.jpg", contact_sheet(marked))
    log.info(f"\nOpen {folder / 'found.jpg'} to see the defects that it found.")
    return found
