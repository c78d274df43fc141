"""The one photo reader and writer. Images in memory are upright H×W×3 RGB uint8 arrays."""

import math
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import simplejpeg
from PIL import ExifTags, Image, UnidentifiedImageError

from .boxes import Array
from .errors import InputError
from .files import walk_files

WRITABLE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".mpo", ".png", ".tif", ".tiff", ".webp"})
_HEIF_SUFFIXES = frozenset({".heic", ".heif", ".hif"})
PHOTO_SUFFIXES = WRITABLE_SUFFIXES | _HEIF_SUFFIXES | {".avif", ".jfif", ".jp2", ".jpe"}
PAD_GREY = 114
MAX_PIXELS = 250_000_000
_SIDEWAYS_ORIENTATIONS = (5, 6, 7, 8)
_FLIPS: dict[object, int] = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}
"""By EXIF orientation, OpenCV's code for the flip that follows any transposing."""
_LOST_PIXELS = re.compile("premature end|bad huffman|bad arithmetic|instead of RST", re.IGNORECASE)

# Pillow's own limit would warn about 100-megapixel survey cameras.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS


class UnreadablePhotoError(InputError):
    """A photo that is missing, cut short, too large or no image at all."""


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES and not path.name.startswith(".")


def find_photos(folder: Path) -> list[Path]:
    return [path for path in walk_files(folder) if is_photo(path)]


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    if path.suffix.lower() in _HEIF_SUFFIXES:
        try:
            import pi_heif
        except ModuleNotFoundError:  # as on Windows on Arm
            raise UnreadablePhotoError(f"{path} can't be read: HEIC needs pi-heif; save it as JPEG") from None
        pi_heif.register_heif_opener()
    try:
        with Image.open(path) as file:
            if file.width * file.height > MAX_PIXELS:
                raise ValueError(f"it has over {MAX_PIXELS:,} pixels")
            yield file
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, Image.DecompressionBombError) as error:
        reason = "not a readable image" if isinstance(error, UnidentifiedImageError) else error
        raise UnreadablePhotoError(f"{path} can't be read: {reason}") from None


def _orientation(file: Image.Image) -> object:
    """Pillow turns a TIFF upright itself."""
    # The base method reads the header only; PNG's own decodes the whole image to look further.
    try:
        return None if file.format == "TIFF" else Image.Image.getexif(file).get(ExifTags.Base.Orientation)
    except (SyntaxError, TypeError, ValueError, struct.error):
        return None  # malformed metadata is no reason to lose the pixels


def has_exif(path: Path) -> bool:
    """Whether it is a photo with a camera's metadata."""
    if not is_photo(path):
        return False
    try:
        with opened(path) as file:
            return bool(file.info.get("exif") or ExifTags.Base.Make in getattr(file, "tag_v2", ()))
    except UnreadablePhotoError:
        return False


def photo_size(path: Path) -> tuple[int, int]:
    """Upright (width, height), from the header alone."""
    with opened(path) as file:
        return (file.height, file.width) if _orientation(file) in _SIDEWAYS_ORIENTATIONS else file.size


def read_photo(path: Path, at_least: int | None = None) -> Array:
    """Decode a photo. With `at_least`, a JPEG may come back smaller, down to that long side, and sooner."""
    with opened(path) as file:
        orientation = _orientation(file)
        if at_least:
            file.draft("RGB", fitted_size(file.size, at_least))
        image = _jpeg_pixels(path, file) if file.format in ("JPEG", "MPO") else _pixels(file)
    image = cv2.transpose(image) if orientation in _SIDEWAYS_ORIENTATIONS else image
    return cv2.flip(image, _FLIPS[orientation]) if orientation in _FLIPS else image


def _jpeg_pixels(path: Path, file: Image.Image) -> Array:
    """Pillow is slower, and paints over a JPEG's lost stretches without a word."""
    try:
        image = simplejpeg.decode_jpeg(path.read_bytes(), min_width=file.width, min_height=file.height)
    except ValueError as complaint:
        if _LOST_PIXELS.search(str(complaint)):
            raise ValueError("it is cut short or damaged") from None
        return _pixels(file)  # cameras leave harmless oddities, such as padding
    return _pixels(file) if file.mode == "CMYK" else np.asarray(image)


def _pixels(file: Image.Image) -> Array:
    if file.mode.startswith("I"):
        return cv2.cvtColor((np.asarray(file) >> 8).astype(np.uint8), cv2.COLOR_GRAY2RGB)
    return np.asarray(file if file.mode == "RGB" else file.convert("RGB"))


def write_photo(path: Path, image: Array, quality: int = 95) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() in (".jpg", ".jpeg", ".mpo"):
        path.write_bytes(encode_jpeg(image, quality))
        return
    # imencode, since imwrite can't open every path on Windows and fails in silence.
    encoded, content = cv2.imencode(path.suffix, cv2.cvtColor(image, cv2.COLOR_RGB2BGR))
    if not encoded:
        raise OSError(f"{path} can't be encoded")
    path.write_bytes(content.tobytes())


def encode_jpeg(image: Array, quality: int) -> bytes:
    try:
        return bytes(simplejpeg.encode_jpeg(np.ascontiguousarray(image), quality, colorsubsampling="420"))
    except (ValueError, RuntimeError) as error:
        raise OSError(f"an image of {image.shape[1]}×{image.shape[0]} can't be a JPEG: {error}") from None


def size_of(image: Array) -> tuple[int, int]:
    return image.shape[1], image.shape[0]


def fitted_size(size: tuple[int, int], long_side: int) -> tuple[int, int]:
    scale = long_side / max(size)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def round_up(length: float, multiple: int) -> int:
    return math.ceil(length / multiple) * multiple


def halved_towards(image: Array, size: tuple[int, int]) -> Array:
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    return image


def resize(image: Array, size: tuple[int, int]) -> Array:
    """Halve, then interpolate: as free of aliasing as OpenCV's area filter, and several times as fast."""
    image = halved_towards(image, size)
    return image if size_of(image) == size else cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def pad_to(image: Array, size: tuple[int, int]) -> tuple[Array, tuple[int, int]]:
    """Centre an image on a grey canvas; also returns where its top left corner went."""
    spare_x, spare_y = size[0] - image.shape[1], size[1] - image.shape[0]
    left, top = spare_x // 2, spare_y // 2
    if spare_x or spare_y:
        margins = top, spare_y - top, left, spare_x - left
        image = cv2.copyMakeBorder(image, *margins, cv2.BORDER_CONSTANT, value=(PAD_GREY,) * 3)
    return image, (left, top)
