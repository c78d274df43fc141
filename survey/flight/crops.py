"""The report's images of one photo. They are made while it is in memory, and carry no metadata."""

import bisect
import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...inspection.columns import AXIS, AXIS_POINTS, CHAINS
from ...inspection.strip import Strip
from ...utils.boxes import Array, Detections, centres, sides
from ...utils.photos import encode_jpeg, fitted_size, resize, size_of, write_photo

REPORT_FILES = "report_files"
FULL_SIZE = "full"
# A photo's full-size image and its marked-up copy each take at most this share of the photo's own bytes.
_COPY_SHARE = 0.5
_FRAME_BYTES_A_PIXEL = 0.08
_QUALITIES = (90, 85, 80, 75, 70, 60, 50, 40)
_BLOCK, _SAMPLED_BANDS = 16, 6
_LARGEST_CONTEXT, _LARGEST_UNREDUCED = 1100, 1400
_LARGEST_CROP = 1200
_DAMAGE_SURROUND, _SMALLEST_DAMAGE_CROP = 3, 160
_STRING_MARGIN = 0.06
_DISC_PIXELS = 32, 64
_RUNGS = 7
_CONTEXT_QUALITY, _STRING_QUALITY, _DAMAGE_QUALITY = 75, 78, 88

Window = tuple[int, ...]


def image_stem(file: str, frame: int | None) -> str:
    digest = hashlib.sha256(f"{file}\0{frame}".encode(errors="surrogatepass")).hexdigest()
    return f"{digest[0]}/{digest[1:17]}"


def image_name(stem: str, part: int | str | None = None) -> str:
    """Below the run folder. With no `part`, it is the whole photo, reduced."""
    return f"{REPORT_FILES}/{stem}{'' if part is None else f'-{part}'}.jpg"


def context_of(image: Array) -> Array:
    """Halving is by far the quickest way to shrink."""
    side = max(image.shape)
    while side > _LARGEST_CONTEXT:
        side //= 2
    return resize(image, fitted_size(size_of(image), side)) if side < max(image.shape) else image


def copy_quality(image: Array, photo: Path | None) -> int:
    """The best JPEG quality that keeps a copy within its share. `photo` is None for a video's frame."""
    try:
        allowed = _COPY_SHARE * photo.stat().st_size if photo else _FRAME_BYTES_A_PIXEL * image[..., 0].size
    except OSError:
        return _CONTEXT_QUALITY
    # Every so many rows of blocks stand for the whole.
    step = max(len(image) // _BLOCK // _SAMPLED_BANDS, 1) * _BLOCK
    bands = np.concatenate([image[top : top + _BLOCK] for top in range(step // 2 // _BLOCK * _BLOCK, len(image), step)])

    def fits(quality: int) -> bool:
        return len(encode_jpeg(bands, quality)) * len(image) / len(bands) <= allowed

    return _QUALITIES[bisect.bisect_left(_QUALITIES[:-1], True, key=fits)]


def write_whole(folder: Path, stem: str, image: Array, context: Array, quality: int, is_zoomable: bool) -> None:
    is_small = max(image.shape) <= _LARGEST_UNREDUCED
    if not is_small:
        write_photo(folder / image_name(stem), context, _CONTEXT_QUALITY)
    if is_small or is_zoomable:
        write_photo(folder / image_name(stem, None if is_small else FULL_SIZE), image, quality)


def write_crops(folder: Path, stem: str, image: Array, detections: Detections, is_string: Array) -> list[Window | None]:
    """Returns the window of each detection's crop, or None for a string that the page can cut from the photo."""
    is_small = max(image.shape) <= _LARGEST_UNREDUCED
    axes, chains = detections.column(AXIS, (AXIS_POINTS, 3)), np.nan_to_num(detections.column(CHAINS), nan=1)
    windows: list[Window | None] = []
    for index, box in enumerate(detections.xyxy):
        path = folder / image_name(stem, index)
        if not is_string[index]:
            windows.append(write_close_up(path, image, box.tolist()))
            continue
        has_axis = (axes[index, :, 2] > 0).all() and np.ptp(axes[index, :, :2], axis=0).max() > 1
        if is_small and not has_axis and sides(box).argmax() == 0:
            windows.append(None)
            continue
        crop, window = _straightened(image, axes[index], chains[index]) if has_axis else _turned_level(image, box)
        if crop.shape[1] > _LARGEST_CROP and not has_axis:
            crop = resize(crop, fitted_size(size_of(crop), _LARGEST_CROP))
        write_photo(path, crop, _STRING_QUALITY)
        windows.append(window)
    return windows


def close_up_window(size: tuple[int, int], box: Sequence[float]) -> Window:
    corners = np.array(box)
    wanted = max(_DAMAGE_SURROUND * sides(corners).max(), _SMALLEST_DAMAGE_CROP) * np.array([1, 0.75])
    return _window(size, corners, wanted)


def write_close_up(path: Path, image: Array, box: Sequence[float]) -> Window:
    left, top, right, bottom = window = close_up_window(size_of(image), box)
    write_photo(path, image[top:bottom, left:right], _DAMAGE_QUALITY)
    return window


def _window(photo_size: tuple[int, int], box: Array, wanted: Array) -> Window:
    photo = np.array(photo_size)
    size = np.ceil(np.clip(wanted, 1, photo)).astype(int)
    start = (centres(box) - size / 2).clip(0, photo - size).astype(int)
    return tuple(np.concatenate([start, start + size]).tolist())


def _turned_level(image: Array, box: Array) -> tuple[Array, Window]:
    """By a quarter turn at most: a box doesn't say along which diagonal its string runs."""
    left, top, right, bottom = window = _window(size_of(image), box, sides(box) + 2 * _STRING_MARGIN * sides(box).max())
    crop = image[top:bottom, left:right]
    if right - left >= bottom - top:
        return crop, window
    return np.ascontiguousarray(np.rot90(crop)), (right, top, left, top, right, bottom, left, bottom)


def _straightened(image: Array, axis: Array, chains: float) -> tuple[Array, Window]:
    disc = float(np.clip(axis[:, 2].max(), *_DISC_PIXELS))
    strip = Strip.along(axis, disc, round(disc * (0.2 + 2 * max(chains, 1))))
    rungs = np.array([(x, y) for x in np.linspace(0, strip.width, _RUNGS) for y in (0, strip.height)])
    return strip.cut(image), tuple(strip.to_photo(rungs).round().astype(int).flatten().tolist())
