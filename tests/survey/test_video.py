import functools
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import av
import numpy as np
import pytest

import yolov5_ke
from colours import save_video, string_photo
from helpers import contents, save_text, table
from reviews import review_file, string_keys
from yolov5_ke.survey.flight.telemetry import read_telemetry
from yolov5_ke.survey.flight.video import DamagedVideoError, read_frames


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

    frames = {f"#{row['frame']}" for row in result.findings}
    edits = [("string", key, "checked") for key in string_keys(result) if any(f"{each}@" in key for each in frames)]
    review_file(tmp_path / "r.json", result, *edits, *(("decision", row["id"], "confirmed") for row in result.findings))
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


def encode(path, codec="mpeg4", start=0, sound_seconds=0, **options):
    with av.open(str(path), "w") as container:
        video = container.add_stream(codec, 10, options)
        video.cctx.width, video.cctx.height = 64, 48
        sound = container.add_stream("pcm_s16le", 8000, layout="mono") if sound_seconds else None
        for number, noise in enumerate(np.random.default_rng(0).integers(0, 255, (30, 48, 64, 3), np.uint8), start):
            frame = av.VideoFrame.from_ndarray(noise, format="rgb24")
            frame.pts = number
            container.mux(video.encode(frame))
        container.mux(video.encode())
        for second in range(sound_seconds):
            samples = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), "s16", "mono")
            samples.sample_rate, samples.pts = 8000, 8000 * second
            container.mux(sound.encode(samples))
    return path


@pytest.mark.parametrize(
    "name, options", [("b.avi", {"bf": "3"}), ("sound.mkv", {"sound_seconds": 5}), ("late.mkv", {"start": 50})]
)
def test_a_whole_video_with_odd_timing_does_not_end_early(tmp_path, name, options):
    video = encode(tmp_path / name, **options)
    assert len(list(read_frames(video, 1))) == 30
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 3])
    with pytest.raises(DamagedVideoError):
        list(read_frames(video, 1))


def subtitles(*latitudes):
    cue = "{0}\n00:00:0{0},000 --> 00:00:0{1},000\nGPS (8.0, {2}, 15), H 31.00m\n"
    return "\n".join(cue.format(n, n + 1, latitude) for n, latitude in enumerate(latitudes))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_telemetry_inside_the_video(tmp_path, name):
    with av.open(str(save_text(tmp_path / "cues.srt", subtitles(47.1, 47.2)))) as cues, av.open(name, "w") as container:
        is_mp4 = name.endswith("mp4")
        track = container.add_stream("mov_text") if is_mp4 else container.add_stream_from_template(cues.streams[0])
        if is_mp4:
            track.cctx.subtitle_header = b"[Script Info]\nScriptType: v4.00+\n"
        for cue in filter(lambda packet: packet.size, cues.demux()):
            packet = av.Packet(cue.size.to_bytes(2) * is_mp4 + bytes(cue))
            packet.pts = packet.dts = cue.pts
            packet.duration, packet.time_base, packet.stream = cue.duration, cue.time_base, track
            container.mux(packet)
    capture = read_telemetry(tmp_path / name).at(1.5)
    assert (capture.position, capture.height) == ((47.2, 8), 31)


def test_a_cut_video_counts_against_the_towers_that_it_did_not_finish(by_colour, tmp_path):
    video = save_video(tmp_path / "in/a.mp4", [string_photo(shift=3 * n) for n in range(40)])
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 3 // 8])
    save_text(video.with_suffix(".srt"), subtitles(47, 47.003, 47.003, 47.006))
    towers = save_text(tmp_path / "t.csv", "id,lat,lon\nA,47,8\nB,47.003,8\nC,47.006,8")
    folder = yolov5_ke.detect(source="in", towers=towers, nosave=True).folder
    assert [row["status"] for row in table(folder / "tower_status.csv")] == [
        "no damage found",
        "fly again",
        "fly again",
    ]
