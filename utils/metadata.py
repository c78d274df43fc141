"""Where, when and how a photo was taken, from EXIF and XMP. Nothing but these few named values is ever read."""

import math
import re
import struct
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image

from .earth import is_position
from .photos import UnreadablePhotoError, opened

_XMP_VALUE = re.compile(r"(?<![\w/-])([\w-]{1,40}:\w{1,40})(?:\s*=\s*[\"']|>)([^\"'<>]{1,80})[\"'<]")
_DATE_AND_TIME = re.compile(r"(\d{4})[-:./](\d\d?)[-:./](\d\d?)[ T](\d\d?):(\d\d):(\d\d)")
_MALFORMED = (
    OSError,
    ValueError,
    TypeError,
    KeyError,
    IndexError,
    ArithmeticError,
    SyntaxError,
    EOFError,
    struct.error,
)
_XMP_TAG = 700
_FILM_DIAGONAL_MM = 43.27
_MM_IN_UNIT: dict[object, float] = {2: 25.4, 3: 10, 4: 1}
# DJI's cameras whose gimbal turns all the way round.
_PANNING_CAMERA = re.compile(r"FC(350|550|65[12]0|654\d|4280)|ZENMUSE|Z?H[23]0|Z30|XT[2S]?\b|M30|EP800", re.IGNORECASE)
_LARGEST_TRIM_DEGREES = 5
_THERMAL_CAMERA = re.compile(
    r"flir|boson|lepton|workswell|wiris|hikmicro|infiray|optris|thermal|\bXT[2S]?\b", re.IGNORECASE
)
_THERMAL_BAND = re.compile(r"infrared|thermal|lwir", re.IGNORECASE)
_LARGEST_THERMAL_SIDE = 1280
THERMAL_SIZES = frozenset({(320, 256), (336, 256), (640, 512), (1280, 1024)})


@dataclass(frozen=True)
class Capture:
    """Of the camera, not of what it shows."""

    latitude: float | None = None
    longitude: float | None = None
    altitude: float | None = None
    """Metres above sea level, as the drone reckons it."""
    height: float | None = None
    """Metres above where it took off."""
    heading: float | None = None
    """The direction of view, in degrees clockwise from north."""
    time: str | None = None
    """ISO 8601, by the camera's clock."""
    pitch: float | None = None
    """Degrees above the horizon, so -90 is straight down."""
    focal_length: float | None = None
    """In millimetres, as on 35 mm film, whose diagonal is 43.27 mm."""
    digital_zoom: float | None = None
    """Where it is over 1. Makers differ on whether the focal length includes it."""

    @property
    def position(self) -> tuple[float, float] | None:
        return None if self.latitude is None or self.longitude is None else (self.latitude, self.longitude)


@dataclass(frozen=True)
class Metadata:
    capture: Capture = Capture()
    size: tuple[int, int] = (0, 0)
    """As stored."""
    is_thermal: bool = False


def make_capture(
    position: tuple[float, float] | None,
    altitude: float | None,
    height: float | None,
    yaw: float | None,
    time: datetime | None,
    pitch: float | None = None,
    focal_length: float | None = None,
    zoom: float | None = None,
) -> Capture:
    latitude, longitude = (round(part, 8) for part in position) if position and is_position(*position) else (None, None)
    heading, moment = None if yaw is None else round(yaw % 360, 2), time.isoformat() if time else None
    lens = round(focal_length, 1) if focal_length else None, zoom if zoom and zoom > 1 else None
    return Capture(latitude, longitude, altitude, height, heading, moment, pitch, *lens)


def find_time(text: str) -> datetime | None:
    parts = _DATE_AND_TIME.search(text)
    try:
        return datetime(*map(int, parts.groups())) if parts else None  # type: ignore[arg-type]
    except ValueError:
        return None


def read_capture(path: Path) -> Capture:
    return read_metadata(path).capture


def read_metadata(path: Path) -> Metadata:
    """Never raises: what is missing or malformed is unknown."""
    try:
        with opened(path) as image:
            packets = [image.info.get("xmp"), *(content for _, content in getattr(image, "applist", ()))]
            return _interpreted(*_exif_tags(image), packets, image.size)
    except UnreadablePhotoError:
        # Most raw formats are TIFF files whose pixels alone can't be read.
        with suppress(*_MALFORMED), path.open("rb") as file:
            exif = Image.Exif()
            exif.load_from_fp(file)
            return _interpreted(*_exif_tags(exif), [], (0, 0))
    return Metadata()


def _exif_tags(source: Image.Image | Image.Exif) -> tuple[dict[int, Any], dict[int, Any]]:
    """The main tags and the GPS ones. They are copied, since a TIFF's are read only on demand."""
    tags: dict[int, Any] = {}
    gps: dict[int, Any] = {}
    with suppress(*_MALFORMED):
        exif = source if isinstance(source, Image.Exif) else Image.Image.getexif(source)
        for into, directory in ((tags, None), (tags, ExifTags.IFD.Exif), (gps, ExifTags.IFD.GPSInfo)):
            with suppress(*_MALFORMED):
                into.update(exif.get_ifd(directory) if directory else exif)
    return tags, gps


def _interpreted(
    tags: Mapping[int, Any], gps: Mapping[int, Any], packets: list[Any], size: tuple[int, int]
) -> Metadata:
    own = (each for each in (*packets, tags.get(_XMP_TAG)) if isinstance(each, bytes))
    xmp = _Xmp(b"".join(each for each in own if re.search(b"drone|rdf:", each)).decode("latin-1"))
    latitude, longitude = (
        xmp.number("GpsLatitude", "Latitude"),
        xmp.number("GpsLongitude", "GpsLongtitude", "Longitude"),
    )
    make, model = (str(tags.get(tag) or "").strip("\0 ") for tag in (ExifTags.Base.Make, ExifTags.Base.Model))
    times = (find_time(str(tags.get(tag))) for tag in (ExifTags.Base.DateTimeOriginal, ExifTags.Base.DateTime))
    heading = _heading(xmp, model)
    capture = make_capture(
        _exif_position(gps) or (None if latitude is None or longitude is None else (latitude, longitude)),
        _altitude(gps, xmp),
        xmp.number("RelativeAltitude", "AboveGroundAltitude"),
        _number(gps.get(ExifTags.GPS.GPSImgDirection)) if heading is None else heading,
        next(filter(None, times), None),
        _pitch(xmp),
        _focal_length(tags, size),
        _number(tags.get(ExifTags.Base.DigitalZoomRatio)),
    )
    # Makers of thermal cameras make visible ones too, with more pixels.
    by_maker = bool(_THERMAL_CAMERA.search(f"{make} {model}")) and 0 < max(size) <= _LARGEST_THERMAL_SIDE
    by_band = bool(_THERMAL_BAND.search(xmp.text("ImageSource") + xmp.text("BandName")))
    return Metadata(capture, size, by_maker or by_band or bool(make and size in THERMAL_SIZES))


class _Xmp:
    """Values by name, with or without its prefix. Cameras write XMP that no XML parser accepts."""

    def __init__(self, packet: str) -> None:
        self._packet = re.sub(r"<rdf:(Seq|li)>\s*", "", re.sub(r">\s+<", "><", packet))
        pairs = [(key.casefold(), value) for key, value in _XMP_VALUE.findall(self._packet)][::-1]
        self._values = dict(pairs) | {key.partition(":")[2]: value for key, value in pairs}

    def text(self, key: str) -> str:
        return self._values.get(key.casefold(), "")

    def number(self, *keys: str) -> float | None:
        """Of the first that it has. Parrot writes fractions."""
        for key in keys:
            with suppress(ValueError, ArithmeticError):
                numerator, _, denominator = self.text(key).partition("/")
                if math.isfinite(value := float(numerator) / float(denominator or 1)):
                    return value
        return None

    def within(self, structure: str) -> "_Xmp":
        return _Xmp(self._packet.partition(structure)[2].partition(structure)[0])


def _heading(xmp: _Xmp, model: str) -> float | None:
    gimbal, aircraft = xmp.number("GimbalYawDegree"), xmp.number("FlightYawDegree")
    # Many small drones write the gimbal's slight turn from the aircraft's nose, or 0. Such a gimbal looks ahead anyway.
    if aircraft is not None and abs(gimbal or 0) < _LARGEST_TRIM_DEGREES and not _PANNING_CAMERA.match(model):
        return aircraft
    others = xmp.number("CameraYawDegree"), xmp.within("CameraOrientationNED").number("Yaw"), xmp.number("Camera:Yaw")
    return next((each for each in (gimbal, *others) if each is not None), None)


def _pitch(xmp: _Xmp) -> float | None:
    for pitch in (
        xmp.number("GimbalPitchDegree", "CameraPitchDegree"),
        xmp.within("CameraOrientationNED").number("Pitch"),
    ):
        if pitch is not None:
            return pitch
    # Pix4D's tag, which Autel writes, counts from straight down. Some write it from the horizon, and so below zero.
    pitch = xmp.number("Camera:Pitch")
    return pitch if pitch is None or pitch < -_LARGEST_TRIM_DEGREES else round(pitch - 90, 2)


def _altitude(gps: Mapping[int, Any], xmp: _Xmp) -> float | None:
    """XMP's comes first, since some of DJI's cameras write the height above take-off in EXIF."""
    exif, absolute = _number(gps.get(ExifTags.GPS.GPSAltitude)), xmp.number("AbsoluteAltitude")
    if exif and gps.get(ExifTags.GPS.GPSAltitudeRef) in (1, b"\x01"):
        exif = -exif
    return exif if absolute is None or (exif is not None and abs(exif - absolute) < 0.01) else absolute


def _focal_length(tags: Mapping[int, Any], size: tuple[int, int]) -> float | None:
    if equivalent := _number(tags.get(ExifTags.Base.FocalLengthIn35mmFilm)):
        return equivalent
    real, density = (_number(tags.get(tag)) for tag in (ExifTags.Base.FocalLength, ExifTags.Base.FocalPlaneXResolution))
    unit = _MM_IN_UNIT.get(_number(tags.get(ExifTags.Base.FocalPlaneResolutionUnit, 2)))
    return (
        real * density / unit * _FILM_DIAGONAL_MM / math.hypot(*size)
        if real and density and unit and all(size)
        else None
    )


def _exif_position(gps: Mapping[int, Any]) -> tuple[float, float] | None:
    def degrees(angle: ExifTags.GPS, side: ExifTags.GPS) -> float:
        size = sum(float(part) / 60**index for index, part in enumerate(gps[angle]))
        return -size if str(gps.get(side)).upper().startswith(("S", "W")) else size

    try:
        latitude = degrees(ExifTags.GPS.GPSLatitude, ExifTags.GPS.GPSLatitudeRef)
        longitude = degrees(ExifTags.GPS.GPSLongitude, ExifTags.GPS.GPSLongitudeRef)
    except _MALFORMED:
        return None
    return (latitude, longitude) if is_position(latitude, longitude) else None


def _number(value: Any) -> float | None:
    try:
        return round(float(value), 3) if math.isfinite(value) else None
    except _MALFORMED:
        return None
