"""`demo`: every verb in turn, on rendered scenes, with no download."""

from typing import Any

from ...engine import options as asks
from ...engine.verbs import anchors, prune, render, train, val
from ...engine.verbs.common import run_folder
from ...utils.console import log
from ...utils.drawing import contact_sheet
from ...utils.photos import read_photo, write_photo
from . import detect

_MODEL = "yolov5n-ke-light.yaml"
_SCENES = 600
_TRAINING_SIZE = 192
_SHOWN_SIZE = 480
_SHOWN_SCENES = 12


def run(options: asks.DemoOptions) -> detect.DetectResult:
    folder, seconds = run_folder(options, "demo"), asks.as_seconds(options.time) or 300

    def step(name: str, title: str, **more: Any) -> dict[str, Any]:
        log.info(f"\n== {title} ==")
        return {"project": folder, "name": name, "exist_ok": True, "workers": options.workers, **more}

    def learning(name: str, title: str, epochs: int, share: float, **more: Any) -> dict[str, Any]:
        return step(name, title, data=data, epochs=epochs, time=f"{share * seconds}s", val_period=4, **more)

    plain = {"style": "plain", "imgsz": _SHOWN_SIZE}
    data = render.run(asks.RenderOptions(**step("scenes", "Render scenes", count=_SCENES, **plain))).data
    model = {"cfg": _MODEL, "imgsz": _TRAINING_SIZE}
    anchors.run(asks.AnchorsOptions(**step("anchors", "Fit anchors", data=data, metric="iou", **model)))
    model |= {"cfg": folder / "anchors" / _MODEL, "noautoanchor": True}
    trained = train.run(asks.TrainOptions(**learning("train", "Train", 16, 0.45, **model)))
    start = {"weights": trained.weights, "sparsity": asks.DEFAULT_SPARSITY}
    sparse = train.run(asks.TrainOptions(**learning("sparse", "Train sparsely", 10, 0.3, **start)))
    light = prune.run(asks.PruneOptions(**learning("prune", "Prune and fine-tune", 8, 0.25, weights=sparse.weights)))
    val.run(asks.ValOptions(**step("val", "Validate", data=data, weights=light.weights)))

    new_scenes = step("new-scenes", "Detect on new scenes", count=_SHOWN_SCENES, seed=1, **plain)
    source = render.run(asks.RenderOptions(**new_scenes)).folder / "images"
    found = detect.run(asks.DetectOptions(project=folder, name="detect", source=source, weights=light.weights))
    marked = [read_photo(found.folder / path.relative_to(source.absolute())) for path in found.finds]
    write_photo(folder / "found.jpg", contact_sheet(marked))
    log.info(f"\nOpen {folder / 'found.jpg'} to see the defects that it found.")
    return found
