"""`render`: writes scenes as a YOLO data set."""

from dataclasses import dataclass
from pathlib import Path

from ..data.classes import ClassInfo
from ..data.dataset import load_dataset
from ..data.folders import UnlabelledFolderError
from ..data.formats.yolo import format_rows
from ..data.render.backdrop import Backgrounds
from ..data.render.scene import render_plain_scene, render_scene
from ..data.render.strings import DEFECT, NAMES
from ..data.render.tower import render_tower
from ..data.samples import Sample
from ..data.splits import VALIDATION_SHARE
from ..inspection.samples.crop_sources import PhotoSources
from ..models.config import DEFAULT_IMGSZ
from ..utils.boxes import Detections
from ..utils.console import log, progress
from ..utils.photos import find_photos, photo_size, write_photo
from ..utils.threads import prefetch_map
from ..utils.yaml_files import write_yaml
from .common import run_folder
from .options import as_list
from .render_options import RenderOptions

_STYLES = {"varied": render_scene, "plain": render_plain_scene, "tower": render_tower}
_TOWER_WIDTH = 4000
_NO_ROLES = (ClassInfo("item"),)


@dataclass(frozen=True)
class RenderResult:
    folder: Path
    data: Path
    """The data YAML."""


def run(options: RenderOptions) -> RenderResult:
    is_tower = options.style == "tower"
    width = options.imgsz or (_TOWER_WIDTH if is_tower else DEFAULT_IMGSZ)
    size = width, width * 9 // 16 if is_tower else width * 3 // 4
    backgrounds = _backgrounds(as_list(options.backgrounds), width)
    folder = run_folder(options, "render")
    parts = {part: f"images/{part}" for part in ("train", "val")}
    for part in parts:
        for kind in ("images", "labels"):
            (folder / kind / part).mkdir(parents=True, exist_ok=True)

    def write(number: int) -> None:
        scene = _STYLES[options.style](options.seed, number, size, backgrounds)
        # By number, not by count, so that a longer series over a shorter one moves no scene between the parts.
        part = "val" if number % round(1 / VALIDATION_SHARE) == 1 else "train"
        write_photo(folder / "images" / part / f"{number:06}.jpg", scene.image)
        (folder / "labels" / part / f"{number:06}.txt").write_text(format_rows(scene.labels, size))

    for _ in progress(prefetch_map(write, range(options.count), options.workers), "Rendering", options.count):
        pass
    write_yaml(folder / "data.yaml", {**parts, "names": NAMES[: DEFECT + 1] if options.style == "plain" else NAMES})
    log.info(f"Rendered {options.count} scenes. Train on them with --data {folder / 'data.yaml'}")
    return RenderResult(folder, folder / "data.yaml")


def _backgrounds(sources: list[str], width: int) -> Backgrounds | None:
    """Training photos only, so that no validation photo finds its way into a scene that is trained on."""
    samples: list[Sample] = []
    for source in sources:
        try:
            samples += load_dataset([source], single_class=True).part("train")
        except UnlabelledFolderError:
            samples += [
                Sample(path, photo_size(path), Detections.of()) for path in find_photos(Path(source).expanduser())
            ]
    return PhotoSources(samples, _NO_ROLES, 2 * width).backgrounds if samples else None
