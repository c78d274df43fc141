import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import yolov5_ke
from colours import save_shot, string_photo
from helpers import SHARED, needs_shared_data, save_text, table
from yolov5_ke.survey.flight.telemetry import Telemetry, telemetry_beside
from yolov5_ke.utils.metadata import Capture, read_capture


@pytest.mark.parametrize(
    "longitude", ['drone-dji:GpsLongtitude="-70.25"', "<drone-dji:GpsLongitude>-70.25</drone-dji:GpsLongitude>"]
)
def test_xmp_gives_the_position_where_exif_has_none(tmp_path, longitude):
    xmp = '<x drone-dji:GpsLatitude="+33.5" drone-dji:GimbalYawDegree="-90.0" '
    xmp += f'drone-dji:AbsoluteAltitude="+12.5" {longitude}/>'
    photo = save_shot(tmp_path / "a.jpg", string_photo(), (0, 0), xmp=xmp.encode())
    assert read_capture(photo) == Capture(33.5, -70.25, 12.5, None, 270)


@needs_shared_data
@pytest.mark.parametrize(
    "name, second, expected",
    [
        ("air2s", 0.04, Capture(41.424725, 2.234147, 117, None, None, "2022-08-07T13:40:40", None, 24)),
        ("broken_incomplete", 2.5, Capture(-34.7383, -58.4563, None, 20.2, None, "2017-07-03T10:15:04")),
        (
            "broken_incomplete2",
            0,
            Capture(-34.86995, -57.823395, 74.725998, None, None, "2020-08-12T08:55:21", None, 28),
        ),
        ("matrice_300", 1.2, Capture(36.6146, -6.112, None, 0.3, None, "2022-06-21T16:06:18")),
        ("mavic_2_style", 2.5, Capture(-20.2533, 149.0251, time="2017-08-05T14:11:53")),
        ("mavic_air", 0, Capture(time="2018-02-19T08:04:51")),
        ("mavic_pro", 0, Capture(-20.2533, 149.0251, None, 1.9, None, "2017-08-05T14:11:51")),
        ("mix_p4rtk_mavic2pro", 905, Capture(-34.6502, -59.409424, None, 17.39, 284, pitch=-27.3)),
        ("p4_rtk", 1, Capture(-34.237911, -58.85174, None, 85.83, 110.5, pitch=-24.4)),
        ("p4p_sample", 0, Capture(47.4692, 8.209, None, 45.6)),
        ("p4p_sample", 60, Capture()),
        ("broken_empty2", 0, Capture()),
        ("Mini_SE", 0, Capture()),
    ],
)
def test_subtitle_dialects(name, second, expected):
    assert telemetry_beside(SHARED / "dji/srt" / f"{name}.MP4").at(second) == expected


CUE = "1\n00:00:00,000 --> 00:00:01,000\n[latitude: 41.42] [longitude: 12.23] "
CUE += "[rel_alt: 1.3 abs_alt: 117.5] [gb_yaw: -2.5]\n"


@given(st.integers(0, len(CUE)))
def test_subtitles_cut_anywhere_give_the_right_position_or_none(length):
    assert Telemetry(CUE[:length]).at(0).position in (None, (41.42, 12.23))
    assert Telemetry(CUE).at(0) == Capture(41.42, 12.23, 117.5, 1.3, 357.5)


@pytest.mark.parametrize(
    "model, xmp, expected",
    [
        ("FC7203", 'drone-dji:GimbalYawDegree="-0.7" drone-dji:FlightYawDegree="-150.5"', {"heading": 209.5}),
        ("ZH20T", 'drone-dji:GimbalYawDegree="+1.0" drone-dji:FlightYawDegree="+90.0"', {"heading": 1}),
        (
            "FC220",
            'drone-dji:AbsoluteAltitude="+412.5" drone-dji:GimbalPitchDegree="-39.8"',
            {"altitude": 412.5, "pitch": -39.8},
        ),
        (
            "XT701",
            'rdf:about="" Camera:Yaw="40" Camera:Pitch="70" Camera:AboveGroundAltitude="21"',
            {"heading": 40, "pitch": -20, "height": 21},
        ),
        (
            "Anafi",
            "><drone-parrot:CameraYawDegree>-90</drone-parrot:CameraYawDegree><Camera:AboveGroundAltitude>43/2</C>",
            {"heading": 270, "height": 21.5},
        ),
        (
            "X2",
            '><drone-skydio:VehicleOrientationNED drone-skydio:Yaw="5" drone-skydio:Pitch="1"/>'
            '<drone-skydio:CameraOrientationNED drone-skydio:Yaw="77" drone-skydio:Pitch="-30"/>',
            {"heading": 77, "pitch": -30},
        ),
    ],
)
def test_each_makers_tags(tmp_path, model, xmp, expected):
    exif = Image.Exif()
    exif.update({272: model, 0x8769: {41989: 24}, 0x8825: {6: 20.0}})
    Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg", exif=exif, xmp=f"<x {xmp}/>".encode())
    assert vars(read_capture(tmp_path / "a.jpg")).items() >= (expected | {"focal_length": 24}).items()


def test_odd_metadata_costs_no_photo(by_colour, tmp_path):
    (tmp_path / "in").mkdir()
    Image.fromarray(string_photo()).save(tmp_path / "in/a.tif", tiffinfo={306: "2024:05:06 07:08:09"})
    Image.fromarray(string_photo()).save(tmp_path / "in/b.png", exif=b"Exif\0\0no header")
    rows = table(yolov5_ke.detect(source="in").folder / "photos.csv")
    assert [(row["status"], row["time"]) for row in rows] == [("read", "2024-05-06T07:08:09"), ("read", "")]


AUTEL = "HOME(W: 20.0005, N: 10.0005)\\NGPS(W: 20.001000, N: 10.001000, 120.50m)\\NG.PRY (-20.0°, 0.0°, 40.0°)"


@pytest.mark.parametrize(
    "name, text, expected",
    [
        ("a.srt", f"1\n00:00:00,000 --> 00:00:01,000\n{AUTEL}", Capture(10.001, -20.001, 120.5, None, 40, pitch=-20)),
        (
            "a.ASS",
            f"[Events]\nDialogue: 0,0:00:00.00,0:00:01.00,D,,0,0,0,,{AUTEL}",
            Capture(10.001, -20.001, 120.5, None, 40, pitch=-20),
        ),
        ("a.SRT", CUE[:32] + "[latitude : 0.5] [longtitude : -2.0] ", Capture(28.64788976, -114.59155903)),
    ],
)
def test_other_subtitles(tmp_path, name, text, expected):
    save_text(tmp_path / name, text)
    assert telemetry_beside(tmp_path / "a.MP4").at(0.5) == expected
