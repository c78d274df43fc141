"""The whole inspection, with its report, on real photos and 4K video, beside YOLO26n on tiles.

    python -m benchmarks.tower_speed --data FOLDER [--edge WEIGHTS] [--int8 EXPORT]

FOLDER holds tower, cplid and peers/yolo26n-cplid.onnx. `--int8` is the edge model's export, if it is made already.
"""

import logging
import shutil
import tempfile
from pathlib import Path

import av
import numpy as np
import tyro

import yolov5_ke
from yolov5_ke.commands.options import DEFAULT_WEIGHTS
from yolov5_ke.utils.console import log, table
from yolov5_ke.utils.photos import find_photos, read_photo, write_photo

from .inference_speed import in_int8, load_peer
from .timing import command, medians_ms, script, seconds

_FIRST_PHOTOS = 4
_VIDEO_SIZE, _FRAME_RATE, _BIT_RATE = (3840, 2160), 30, 100_000_000
# As a drone's encoder has them, and quick to make.
_H264 = {"preset": "ultrafast", "x264-params": "cabac=1:8x8dct=1:deblock=1:keyint=30"}


def time_one_more_photo(models: dict[str, str | Path], data: Path, scratch: Path) -> None:
    """The difference between two cold commands: on a few mirrored photos, and on those and the tower's own."""
    photos, peer = find_photos(data / "tower" / "images"), load_peer(data)
    for photo in photos[:_FIRST_PHOTOS]:
        write_photo(scratch / "few" / f"mirrored_{photo.name}", read_photo(photo)[:, ::-1], 80)
    shutil.copytree(scratch / "few", scratch / "all")
    for photo in photos:
        shutil.copyfile(photo, scratch / "all" / photo.name)
    jobs = {
        f"{name}/{part}": command(
            *script("detect", weights=weights, source=scratch / part, project=scratch, device="cpu")
        )
        for name, weights in models.items()
        for part in ("few", "all")
    }
    times = medians_ms({**jobs, "peer": lambda: peer.run_on_tiles(photos)}, rounds=3)
    each = {name: times[f"{name}/all"] - times[f"{name}/few"] for name in models} | {
        "YOLO26n, INT8, tiles": times["peer"]
    }
    rows = [[name, f"{ms / len(photos):.0f}", f"{times['peer'] / ms:.2f}×"] for name, ms in each.items()]
    print(table([["One more photo", "ms", "as fast"], *rows]), end="\n\n", flush=True)


def make_video(path: Path, photos: list[Path]) -> float:
    """One second's pan over each photo. Returns its length."""
    with av.open(str(path), "w") as video:
        stream = video.add_stream("libx264", _FRAME_RATE, _H264)
        (stream.width, stream.height), stream.bit_rate = _VIDEO_SIZE, _BIT_RATE
        for image in map(read_photo, photos):
            for step in range(_FRAME_RATE):
                view = np.ascontiguousarray(image[2 * step :, 4 * step :][: _VIDEO_SIZE[1], : _VIDEO_SIZE[0]])
                video.mux(stream.encode(av.VideoFrame.from_ndarray(view, format="rgb24")))
        video.mux(stream.encode())
    return len(photos)


def main(data: Path, edge: str = "insulators-edge", int8: Path | None = None) -> None:
    log.setLevel(logging.ERROR)
    yolov5_ke.load()  # converts the weights, which only a first run pays for
    with tempfile.TemporaryDirectory() as scratch:
        int8 = int8 or in_int8(edge, data, scratch)
        time_one_more_photo({DEFAULT_WEIGHTS: DEFAULT_WEIGHTS, "edge, INT8": int8}, data, Path(scratch))
        length = make_video(video := Path(scratch, "pan.mp4"), find_photos(data / "tower" / "images"))
        taken = seconds(command(*script("detect", weights=int8, source=video, project=scratch)))
        print(f"{length} s of 4K video take {taken:.1f} s with the edge model in INT8, from a cold command.")


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
