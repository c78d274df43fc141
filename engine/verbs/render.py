"""`render`: writes scenes as a YOLO data set."""

from dataclasses import dataclass
from pathlib import Path

from ...data.formats.yolo import format_rows
from ...data.render.scene import render_scene
from ...data.render.strings import NAMES
from ...data.splits import VALIDATION_SHARE
from ...models.config import DEFAULT_IMGSZ
from ...utils.console import log, progress
from ...utils.files import write_yaml
from ...utils.photos import write_photo
from ...utils.threads import map_ahead
from ..options import RenderOptions
from .common import run_folder


@dataclass(frozen=True)
class RenderResult:
    folder: Path
    data: Path
    """The data YAML."""


def run(options: RenderOptions) -> RenderResult:
    folder, width = run_folder(options, "render"), options.imgsz or DEFAULT_IMGSZ
    size = width, width * 3 // 4
    parts = {part: f"images/{part}" for part in ("train", "val")}
    for part in parts:
        for kind in ("images", "labels"):
            (folder / kind / part).mkdir(parents=True, exist_ok=True)

    def write(number: int) -> None:
        picture, labels = render_scene(options.seed, number, size)
        # By number, not by count, so that a longer series over a shorter one moves no scene between the parts.
        part = "val" if number % round(1 / VALIDATION_SHARE) == 1 else "train"
        write_photo(folder / "images" / part / f"{number:06}.jpg", picture)
        (folder / "labels" / part / f"{number:06}.txt").write_text(format_rows(labels, size))

    for _ in progress(map_ahead(write, range(options.count), options.workers), "Rendering", options.count):
        pass
    write_yaml(folder / "data.yaml", {**parts, "names": NAMES})
    log.info(f"Rendered {options.count} scenes. Train on them with --data {folder / 'data.yaml'}")
    return RenderResult(folder, folder / "data.yaml")
