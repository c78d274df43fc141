"""Makes up a flight along a line of towers: rendered photos with positions, and the list of towers.

python -m benchmarks.rendered_flight flight
python detect.py --source flight/photos --towers flight/towers.csv
"""

import argparse
import math
from datetime import datetime, timedelta
from pathlib import Path

from PIL import ExifTags, Image, ImageFilter

from yolov5_ke.data.render.tower import render_tower
from yolov5_ke.utils.sheets import sheet

_METRES_A_DEGREE = 111_195
_START = 46.80, 8.20


def position_at(east: float, north: float) -> tuple[float, float]:
    return _START[0] + north / _METRES_A_DEGREE, _START[1] + east / _METRES_A_DEGREE / math.cos(math.radians(_START[0]))


def exif_of(position: tuple[float, float], time: datetime) -> Image.Exif:
    exif = Image.Exif()
    latitude, longitude = ((int(angle), int(angle * 60) % 60, round(angle * 3600 % 60, 4)) for angle in position)
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: latitude, 3: "E", 4: longitude})
    exif[ExifTags.Base.DateTime] = f"{time:%Y:%m:%d %H:%M:%S}"
    return exif


def make_flight(folder: Path, towers: int, width: int, seed: int) -> None:
    """The fifth tower is passed by, and the eighth's photos are blurred."""
    (folder / "photos").mkdir(parents=True)
    with sheet(folder / "towers.csv", ["id", "name", "line", "latitude", "longitude"]) as add:
        for tower in range(towers):
            east, north = 320 * tower, 260 * math.sin(tower / 2.2) + 30 * tower
            add([f"T-{101 + tower}", "", "North 220 kV", *(round(angle, 6) for angle in position_at(east, north))])
            for side in (0, 1) if tower != 4 else ():
                number = 2 * tower + side
                photo = Image.fromarray(render_tower(seed, number, (width, width * 9 // 16)).image)
                photo = photo.filter(ImageFilter.GaussianBlur(width / 400)) if tower == 7 else photo
                time = datetime(2026, 5, 12, 9) + timedelta(seconds=40 * number)
                exif = exif_of(position_at(east + 50 * side - 25, north - 45), time)
                photo.save(folder / "photos" / f"DJI_{number + 1:04}.JPG", quality=92, exif=exif)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--towers", type=int, default=10)
    parser.add_argument("--width", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=11)
    make_flight(**vars(parser.parse_args()))
