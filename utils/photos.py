"""The one photo reader and writer. Pictures in memory are upright H×W×3 RGB uint8 arrays."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from .boxes import Array
from .errors import InputError
from .files import walk_files

PHOTO_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".mpo", ".png", ".tif", ".tiff", ".webp"})
PAD_GREY = 114
MAX_PIXELS = 250_000_000
_SIDEWAYS_ORIENTATIONS = (5, 6, 7, 8)

# Pillow's own limit would warn about 100-megapixel survey cameras.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS


class UnreadablePhotoError(InputError):
    """A photo that is missing, cut short, too large or no picture at all."""


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES and not path.name.startswith(".")


def photos_below(folder: Path) -> list[Path]:
    return [path for path in walk_files(folder) if is_photo(path)]


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise ValueError(f"it has over {MAX_PIXELS:,} pixels")
            yield image
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError) as error:
        reason = "it is no picture" if isinstance(error, UnidentifiedImageError) else error
        raise UnreadablePhotoError(f"{path} can't be read: {reason}") from None


def photo_size(path: Path) -> tuple[int, int]:
    """Upright (width, height), from the header alone."""
    with opened(path) as image:
        # The base method reads the header only; PNG's own decodes the whole picture to look further.
        sideways = Image.Image.getexif(image).get(ExifTags.Base.Orientation) in _SIDEWAYS_ORIENTATIONS
        # Pillow reports a TIFF's size upright already.
        return (image.height, image.width) if sideways and image.format != "TIFF" else image.size


def read_photo(path: Path, at_least: int | None = None) -> Array:
    """Decode a photo. With `at_least`, a JPEG may come back smaller, down to that long side, and sooner."""
    with opened(path) as image:
        if at_least:
            image.draft("RGB", fitted_size(image.size, at_least))
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith("I"):
            grey = (np.asarray(image) >> 8).astype(np.uint8)
            return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def write_photo(path: Path, picture: Array, quality: int = 95) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    suffix = ".jpg" if path.suffix.lower() == ".mpo" else path.suffix
    settings = [cv2.IMWRITE_JPEG_QUALITY, quality] if suffix.lower() in (".jpg", ".jpeg") else []
    # imencode, since imwrite can't open every path on Windows and fails in silence.
    encoded, content = cv2.imencode(suffix, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), settings)
    if not encoded:
        raise OSError(f"{path} can't be encoded")
    path.write_bytes(content.tobytes())


def size_of(picture: Array) -> tuple[int, int]:
    return picture.shape[1], picture.shape[0]


def fitted_size(size: tuple[int, int], long_side: int) -> tuple[int, int]:
    scale = long_side / max(size)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def round_up(length: float, multiple: int) -> int:
    return math.ceil(length / multiple) * multiple


def resize(picture: Array, size: tuple[int, int]) -> Array:
    """Halve, then interpolate: as free of aliasing as OpenCV's area filter, and several times as fast."""
    while picture.shape[1] >= 2 * size[0] and picture.shape[0] >= 2 * size[1]:
        picture = cv2.resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    return picture if size_of(picture) == size else cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR)


def pad_to(picture: Array, size: tuple[int, int]) -> tuple[Array, tuple[int, int]]:
    """Centre a picture on a grey canvas; also returns where its top left corner went."""
    spare_x, spare_y = size[0] - picture.shape[1], size[1] - picture.shape[0]
    left, top = spare_x // 2, spare_y // 2
    if spare_x or spare_y:
        margins = top, spare_y - top, left, spare_x - left
        picture = cv2.copyMakeBorder(picture, *margins, cv2.BORDER_CONSTANT, value=(PAD_GREY,) * 3)
    return picture, (left, top)
