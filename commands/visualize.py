"""`detect --visualize`: feature maps and Grad-CAM heat maps of each photo, for a paper's figures."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from ..engine.hardware import select_device
from ..engine.heat_maps import heat_maps
from ..engine.letterbox import letterbox
from ..models.weights import load_weights
from ..survey.flight.run_files import VISUALIZE_FOLDER
from ..utils.boxes import Array
from ..utils.console import log, progress
from ..utils.drawing import contact_sheet
from ..utils.errors import InputError
from ..utils.names import safe_file_name
from ..utils.photos import fitted_size, read_photo, resize, size_of, write_photo
from .detect_options import DetectOptions

_MOST_PHOTOS = 200
_TILE, _TILES_A_ROW = 160, 8
_LARGEST_PICTURE = 1920


class Visualizer:
    def __init__(self, options: DetectOptions) -> None:
        if Path(options.weights).is_dir() or Path(options.weights).suffix.lower() not in ("", ".pt", ".safetensors"):
            raise InputError("--visualize needs the weights themselves, not an export")
        self.options = options
        self.network = load_weights(options.weights).to(select_device(options.device)).requires_grad_(False)
        rows = self.network.config.rows
        self.layers = list(options.cam_layers) or rows[-1].sources
        if not set(self.layers) <= set(range(len(rows) - 1)):
            raise InputError(f"--cam-layers must name layers from 0 to {len(rows) - 2}")

    def write(self, folder: Path, base: Path, photos: Iterable[Path]) -> None:
        if len(photos := list(photos)) > _MOST_PHOTOS:
            log.warning(f"--visualize draws only the first {_MOST_PHOTOS} of the {len(photos)} photos")
        for path in progress(photos[:_MOST_PHOTOS], "Heat maps"):
            self._write(folder / VISUALIZE_FOLDER / path.relative_to(base), read_photo(path, _LARGEST_PICTURE))
        log.info(f"Feature maps and heat maps are in {folder / VISUALIZE_FOLDER}")

    def _write(self, folder: Path, photo: Array) -> None:
        network = self.network
        seen = letterbox(photo, network.usable_imgsz(self.options.imgsz) / max(photo.shape), network.stride)
        maps = heat_maps(network, seen.canvas, self.layers, self.options.conf_thres)
        for number, (row, channels) in enumerate(zip(network.config.rows, maps.features, strict=False)):
            size = fitted_size(size_of(seen.canvas), _TILE)
            tiles = [_coloured(resize(each, size), cv2.COLORMAP_VIRIDIS) for each in channels]
            name = f"stage{number}_{row.module.rpartition('.')[2]}_features.jpg"
            write_photo(folder / name, contact_sheet(tiles, _TILES_A_ROW))
        photo = resize(photo, fitted_size(size_of(photo), min(_LARGEST_PICTURE, max(photo.shape))))
        (left, top), (width, height) = seen.corner, seen.scaled_size
        for class_id, heat in maps.by_class.items():
            colours = _coloured(resize(heat[top : top + height, left : left + width], size_of(photo)), cv2.COLORMAP_JET)
            name = f"gradcam_{safe_file_name(network.names[class_id])}.jpg"
            write_photo(folder / name, cv2.addWeighted(photo, 0.55, colours, 0.45, 0))


def _coloured(values: Array, palette: int) -> Array:
    levels = (values - values.min()) / max(float(np.ptp(values)), 1e-12)
    return cv2.applyColorMap((255 * levels).astype(np.uint8), palette)[..., ::-1].copy()
