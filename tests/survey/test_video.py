import functools
import json
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import av
import numpy as np
import pytest

import yolov5_ke
from colours import string_photo
from helpers import contents, save_text, table
from yolov5_ke.survey.flight.video import read_frames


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


def panning(count=20):
    """Two missing discs drift across the view, and one of them is hidden for a moment."""
    return [string_photo(*((100,) if 8 <= n < 13 else (100, 300)), shift=9 * n) for n in range(count)]


def test_damage_seen_on_many_frames_is_one_finding_at_its_frames_position(by_colour, tmp_path):
    video = save_video(tmp_path / "in/DJI_0007.MP4", panning())
    cues = (f"{n + 1}\n00:00:0{n},000 --> 00:00:0{n + 1},000\nGPS(8.5,47.{n + 1},14)\n" for n in range(2))
    save_text(video.with_suffix(".srt"), "\n".join(cues))
    result = yolov5_ke.detect(source="in", vid_stride=2, save_txt=True)
    frames = table(result.folder / "photos.csv")
    assert [(row["frame"], row["latitude"]) for row in frames] == [
        (str(n), f"47.{1 + n // 11}") for n in range(1, 20, 2)
    ]
    assert sorted(row["sightings"] for row in result.findings) == [7, 10]
    assert (result.folder / "labels/DJI_0007_3.txt").read_text().count("\n") == 3
    assert len(list(read_frames(result.folder / "DJI_0007.mp4", 1))) == 10

    decisions = {row["id"]: {"decision": "confirmed"} for row in result.findings}
    save_text(tmp_path / "r.json", json.dumps({"format_version": 1, "findings": decisions}))
    dataset = yolov5_ke.report(result.folder, review="r.json", to_dataset="set").dataset
    assert {path.stem for path in (dataset / "images").iterdir()} == {
        f"DJI_0007_{row['frame']}" for row in result.findings
    }


def test_a_title_in_a_legacy_encoding_does_not_stop_a_video(tmp_path):
    video = save_video(tmp_path / "a.mp4", panning(3))
    before, after = video.read_bytes().split(b"TITLE.")
    video.write_bytes(before + "绝缘子".encode("gbk") + after)
    assert len(list(read_frames(video, 1))) == 3


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_rotation_is_honoured(tmp_path, turns):
    upright = string_photo(100)
    video = save_video(tmp_path / "a.mp4", [np.rot90(upright, -turns)] * 2, rotation=90 * turns)
    assert np.abs(next(read_frames(video, 1)).image[..., 0].astype(int) - upright[..., 0]).mean() < 12


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi", ".mov"])
def test_a_video_that_ends_early_is_reported_and_a_whole_one_is_not(by_colour, tmp_path, suffix):
    video = save_video(tmp_path / f"in/whole{suffix}", panning(12))
    video.with_stem("cut").write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    result = yolov5_ke.detect(source="in", nosave=True)
    assert list(result.unreadable) == [video.with_stem("cut")]
    assert ("ends early" in result.unreadable[video.with_stem("cut")]) == (suffix != ".mov")


def test_a_stream_is_read_and_its_password_is_written_nowhere(by_colour, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    save_video(tmp_path / "served/live.mkv", panning(6))
    with HTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        result = yolov5_ke.detect(source=f"http://pilot:hunter2@127.0.0.1:{server.server_port}/live.mkv")
        server.shutdown()
    assert len(result.findings) == 2
    assert not any(b"hunter2" in content or "hunter2" in str(path) for path, content in contents(result.folder).items())
