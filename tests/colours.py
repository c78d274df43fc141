"""A stand-in for a network, and photos for it."""

import av
import cv2
import numpy as np
from PIL import ExifTags, Image

from yolov5_ke.data.classes import default_classes
from yolov5_ke.models.card import Card
from yolov5_ke.utils.boxes import to_centred


class SeesColours:
    """Green is a string and red is damage. Like a network, it misses what is tiny and splits what is very long."""

    title, imgsz, stride, batch_size, streams = "colours", 416, 32, 4, 1

    reader = None

    def __init__(self, names=("insulator", "defect", "broken"), close_ups=True, photo_side=None):
        self.card, self.names = Card(default_classes(names), close_ups, photo_side), list(names)
        self.history, self.pixels = {}, 0

    def __call__(self, images):
        self.pixels += images[..., 0].size
        return [np.array(list(self._rows(image)), np.float32).reshape(-1, 5 + len(self.names)) for image in images]

    def _rows(self, image):
        for class_id, channel, least in ((0, 1, 7), (1, 0, 16)):
            mask = (image[..., channel] > 180).astype(np.uint8)
            for x, y, width, height, _ in cv2.connectedComponentsWithStats(mask)[2][1:]:
                for left in range(x, x + max(width - 100, 1), 400) if min(width, height) >= least else ():
                    box = np.array([left, y, min(left + 500, x + width), y + height])
                    yield [*to_centred(box), 0.9, *np.eye(len(self.names))[class_id]]


def photo_of(size, strings, damage):
    photo = np.zeros((size[1], size[0], 3), np.uint8)
    for channel, boxes in ((1, strings), (0, damage)):
        for left, top, right, bottom in boxes:
            photo[top:bottom, left:right, channel] = 255
    return photo


def string_photo(*gaps, shift=0):
    """640×360, with one ribbed string that has damage at each x in `gaps`."""
    photo = photo_of(
        (640, 360), [(40 + shift, 150, 440 + shift, 210)], [(x + shift, 160, x + shift + 40, 200) for x in gaps]
    )
    photo[::2, ::2, 1] = (photo[::2, ::2, 1] * 0.85).astype(np.uint8)
    photo[(np.add.outer(np.arange(360) // 4, np.arange(640) // 4)) % 2 == 0, 2] = 170
    return photo


def save_shot(path, image, position=None, time=None, **extras):
    exif = Image.Exif()
    if position:
        (latitude, longitude), gps = position, exif.get_ifd(ExifTags.IFD.GPSInfo)
        gps.update({1: "NS"[latitude < 0], 2: (abs(latitude), 0, 0), 3: "EW"[longitude < 0], 4: (abs(longitude), 0, 0)})
    if time:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = time
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.BodySerialNumber] = "SERIAL-123"
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(image).save(path, "JPEG", quality=95, subsampling=0, exif=exif, **extras)
    return path


def save_video(path, pictures, rotation=0):
    path.parent.mkdir(exist_ok=True)
    with av.open(
        str(path), "w", options={"movflags": "faststart"} if path.suffix.lower() == ".mp4" else {}
    ) as container:
        container.metadata["title"] = "TITLE."
        stream = container.add_stream("mpeg4", 10)
        (stream.cctx.height, stream.cctx.width, _), stream.cctx.bit_rate = pictures[0].shape, 8_000_000
        if rotation:
            stream.set_display_rotation(rotation)
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")))
        container.mux(stream.encode())
    return path
