"""Where and when a photo was taken, from EXIF and DJI's XMP. Nothing but these few named values is ever read."""

import math
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image

from .earth import is_position
from .photos import opened

_XMP_NUMBER = re.compile(rb"drone-dji:(\w+)(?:\s*=\s*[\"']|>)\s*([-+]?\d+\.?\d*)\s*[\"'<]")
_DATE_AND_TIME = re.compile(r"(\d{4})[-:./](\d\d?)[-:./](\d\d?)[ T](\d\d?):(\d\d):(\d\d)")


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
    """The gimbal's, in degrees clockwise from north."""
    time: str | None = None
    """ISO 8601, by the camera's clock."""

    @property
    def position(self) -> tuple[float, float] | None:
        return None if self.latitude is None or self.longitude is None else (self.latitude, self.longitude)


def make_capture(
    position: tuple[float, float] | None,
    altitude: float | None,
    height: float | None,
    yaw: float | None,
    time: datetime | None,
) -> Capture:
    latitude, longitude = (round(part, 8) for part in position) if position and is_position(*position) else (None, None)
    heading = None if yaw is None else round(yaw % 360, 2)
    return Capture(latitude, longitude, altitude, height, heading, time.isoformat() if time else None)


def find_time(text: str) -> datetime | None:
    parts = _DATE_AND_TIME.search(text)
    try:
        return datetime(*map(int, parts.groups())) if parts else None  # type: ignore[arg-type]
    except ValueError:
        return None


def read_capture(path: Path) -> Capture:
    with opened(path) as image:
        exif = Image.Image.getexif(image)
        gps, details = exif.get_ifd(ExifTags.IFD.GPSInfo), exif.get_ifd(ExifTags.IFD.Exif)
        packets = [image.info.get("xmp"), *(content for _, content in getattr(image, "applist", ()))]
    packet = b"".join(each for each in packets if isinstance(each, bytes) and b"drone-dji" in each)
    xmp = {key.decode(): float(value) for key, value in _XMP_NUMBER.findall(packet)}

    def from_xmp(*keys: str) -> float | None:
        return next((xmp[key] for key in keys if key in xmp), None)

    position = _exif_position(gps)
    latitude, longitude = from_xmp("GpsLatitude", "Latitude"), from_xmp("GpsLongitude", "GpsLongtitude", "Longitude")
    if not position and latitude is not None and longitude is not None:
        position = latitude, longitude
    altitude, yaw = _number(gps.get(ExifTags.GPS.GPSAltitude)), from_xmp("GimbalYawDegree")
    if altitude and gps.get(ExifTags.GPS.GPSAltitudeRef) in (1, b"\x01"):
        altitude = -altitude
    return make_capture(
        position,
        xmp.get("AbsoluteAltitude") if altitude is None else altitude,
        from_xmp("RelativeAltitude"),
        _number(gps.get(ExifTags.GPS.GPSImgDirection)) if yaw is None else yaw,
        find_time(str(details.get(ExifTags.Base.DateTimeOriginal) or exif.get(ExifTags.Base.DateTime))),
    )


def _exif_position(gps: dict[int, Any]) -> tuple[float, float] | None:
    def degrees(angle: ExifTags.GPS, side: ExifTags.GPS) -> float:
        size = sum(float(part) / 60**index for index, part in enumerate(gps[angle]))
        return -size if str(gps.get(side)).upper().startswith(("S", "W")) else size

    try:
        latitude = degrees(ExifTags.GPS.GPSLatitude, ExifTags.GPS.GPSLatitudeRef)
        longitude = degrees(ExifTags.GPS.GPSLongitude, ExifTags.GPS.GPSLongitudeRef)
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return None
    return (latitude, longitude) if is_position(latitude, longitude) else None


def _number(value: Any) -> float | None:
    try:
        return round(float(value), 3) if math.isfinite(value) else None
    except (TypeError, ValueError, ZeroDivisionError):
        return None
