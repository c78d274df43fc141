"""The report's images of one photo. They are made while it is in memory, and carry no metadata."""

import hashlib
from pathlib import Path

import numpy as np

from ...utils.boxes import Array, Detections, centres, sides
from ...utils.photos import fitted_size, resize, size_of, write_photo

REPORT_FILES = "report_files"
_LARGEST_CONTEXT = 1100
_LARGEST_CROP = 1600
_DAMAGE_SURROUND, _SMALLEST_DAMAGE_CROP = 3, 160
_STRING_MARGIN = 0.06
_MOST_STRING_CROPS = 24
_CONTEXT_QUALITY, _CROP_QUALITY = 75, 88


def image_stem(file: str, frame: int | None) -> str:
    digest = hashlib.sha256(f"{file}\0{frame}".encode(errors="surrogatepass")).hexdigest()
    return f"{digest[0]}/{digest[1:17]}"


def context_of(image: Array) -> Array:
    """Halving is by far the quickest way to shrink."""
    side = max(image.shape)
    while side > _LARGEST_CONTEXT:
        side //= 2
    return resize(image, fitted_size(size_of(image), side)) if side < max(image.shape) else image


def write_crops(
    folder: Path, stem: str, image: Array, context: Array, detections: Detections, is_string: Array
) -> list[tuple[int, int, int, int] | None]:
    """Returns the window of each detection's crop. Damage is at full resolution."""
    write_photo(folder / REPORT_FILES / f"{stem}.jpg", context, _CONTEXT_QUALITY)
    photo = np.array(size_of(image))
    windows: list[tuple[int, int, int, int] | None] = [None] * len(detections)
    for index in np.flatnonzero(~is_string | (is_string.cumsum() <= _MOST_STRING_CROPS)):
        box = detections.xyxy[index]
        if is_string[index]:
            wanted = sides(box) + 2 * _STRING_MARGIN * sides(box).max()
        else:
            wanted = max(_DAMAGE_SURROUND * sides(box).max(), _SMALLEST_DAMAGE_CROP) * np.array([1, 0.75])
        size = np.ceil(np.minimum(wanted, photo)).astype(int)
        left, top = (centres(box) - size / 2).clip(0, photo - size).astype(int).tolist()
        crop = image[top : top + size[1], left : left + size[0]]
        if is_string[index] and size.max() > _LARGEST_CROP:
            crop = resize(crop, fitted_size(size_of(crop), _LARGEST_CROP))
        write_photo(folder / REPORT_FILES / f"{stem}-{index}.jpg", crop, _CROP_QUALITY)
        windows[index] = left, top, left + int(size[0]), top + int(size[1])
    return windows
