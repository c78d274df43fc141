import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from colours import save_shot, string_photo
from helpers import SHARED, needs_shared_data, save_text
from yolov5_ke import InputError
from yolov5_ke.survey.flight.sources import Kind, as_sources
from yolov5_ke.survey.flight.telemetry import Telemetry, telemetry_beside
from yolov5_ke.survey.records import Record, Status
from yolov5_ke.survey.worklist.sites import assign_sites
from yolov5_ke.survey.worklist.towers import Tower, read_towers
from yolov5_ke.utils.metadata import Capture, read_capture

TOWER = Tower("007", "Río Ñ", "L1", -33.5, 70.25)
POINT = {"type": "Point", "coordinates": [70.25, -33.5, 12]}
ROUTE = {"type": "Feature", "geometry": {"type": "LineString", "coordinates": [[0, 0], [1, 1]]}, "properties": None}
FEATURE = {"type": "Feature", "id": "007", "geometry": POINT, "properties": {"Name": "Río Ñ", "LINE": "L1"}}
KML = """<kml xmlns="http://www.opengis.net/kml/2.2"><Document><Folder><name>L1</name><Placemark><name>Río Ñ</name>
<ExtendedData><Data name="id"><value>007</value></Data></ExtendedData>
<Point><coordinates> 70.25,-33.5,0 </coordinates></Point></Placemark></Folder></Document></kml>"""


@pytest.mark.parametrize(
    "name, text",
    [
        ("t.csv", "id,name,line,latitude,longitude\n007,Río Ñ,L1,-33.5,70.25"),
        (
            "t.CSV",
            "\ufeffTowers, 2026\r\n\r\nTower ID;Name;LINE;Lon (°);Lat (°);\r\n007;Río Ñ;L1;70,25;-33,5;\r\n;;;;;\r\n",
        ),
        ("t.txt", "id\tname\tline\tlat\tlng\r007\t Río Ñ \tL1\t33°30'0\"S\t70.25 E\r"),
        ("t.csv", '"id", "name", "line", "latitude", "longitude"\n"007", "Río Ñ", "L1", "-33,5", "70,25"\n'),
        ("t.csv", "id,name,line,lat,lon\n007,Río Ñ,L1,-3.35E+01,70.25\nTotal,,,-33.5,70.25\n"),
        ("t.geojson", json.dumps({"type": "FeatureCollection", "features": [ROUTE, FEATURE]})),
        ("t.kml", KML),
    ],
)
def test_a_tower_list_as_people_save_it(tmp_path, name, text):
    assert read_towers(save_text(tmp_path / name, text)) == [TOWER]


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("t.csv", "id,east,north\n1,2,3", "no header row"),
        ("t.csv", "id,lat,lon\n1,47,8\n2,,8", "line 3: there is no latitude"),
        ("t.csv", "id,lat,lon\n1,120.5,30", "swapped"),
        ("t.csv", "id,y,x\n1,5200000,400000", "WGS 84"),
        ("t.csv", "id,lat,lon\n1,0,0", "no position"),
        ("t.csv", "id,lat,lon\n1,47,5,8,25", "more cells than headings"),
        ("t.csv", "id,lat,lon\n1,47,8\n1,48,8", "listed twice"),
        ("t.csv", "id,lat,lon\n", "no towers"),
        ("t.geojson", "[1]", "not a GeoJSON"),
        ("t.kml", '<!DOCTYPE k [<!ENTITY e SYSTEM "t.csv">]><kml>&e;</kml>', "not valid KML"),
        ("t.xlsx", "", "save the tower list as"),
    ],
)
def test_a_bad_tower_list_names_its_fault(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_towers(save_text(tmp_path / name, text))


def at(*positions):
    return [Record("", Status.READ, capture=Capture(*position)) for position in positions]


def test_the_nearest_tower_within_reach_even_across_the_date_line():
    towers = [Tower("a", "", "", 0.0, 179.9999), Tower("b", "", "", 0.0, -179.998)]
    sites = assign_sites(at((0, -179.9999), (0, -179.9985), (1, 1), ()), towers, 100)
    assert [(site.id, site.records) for site in sites] == [
        ("a", [0]),
        ("b", [1]),
        ("site 1", [2]),
        ("no position", [3]),
    ]


def test_a_video_along_a_line_is_not_one_site():
    sites = assign_sites(at(*((47 + step / 20_000, 8) for step in range(600))), [], 100)
    assert max(len(site.records) for site in sites) < 40 and sum(len(site.records) for site in sites) == 600


@pytest.mark.parametrize(
    "longitude", ['drone-dji:GpsLongtitude="-70.25"', "<drone-dji:GpsLongitude>-70.25</drone-dji:GpsLongitude>"]
)
def test_xmp_gives_the_position_where_exif_has_none(tmp_path, longitude):
    xmp = '<x drone-dji:GpsLatitude="+33.5" drone-dji:GimbalYawDegree="-90.0" '
    xmp += f'drone-dji:AbsoluteAltitude="+12.5" {longitude}/>'
    photo = save_shot(tmp_path / "a.jpg", string_photo(), (0, 0), xmp=xmp.encode())
    assert read_capture(photo) == Capture(33.5, -70.25, 12.5, None, 270)


@pytest.mark.parametrize(
    "files, thermal",
    [
        (["DJI_20240101120000_0001_T.JPG", "DJI_20240101120001_0001_W.JPG"], 1),
        (["a.jpg", "a_t.jpg", "DJI_1_T.MP4"], 2),
        (["tower_T.jpg", "other.jpg"], 0),
    ],
)
def test_thermal_twins(tmp_path, files, thermal):
    assert [source.kind for source in as_sources(tmp_path, files)].count(Kind.THERMAL) == thermal


@needs_shared_data
@pytest.mark.parametrize(
    "name, second, expected",
    [
        ("air2s", 0.04, Capture(41.424725, 2.234147, 117, None, None, "2022-08-07T13:40:40")),
        ("broken_incomplete", 2.5, Capture(-34.7383, -58.4563, None, 20.2, None, "2017-07-03T10:15:04")),
        ("broken_incomplete2", 0, Capture(-34.86995, -57.823395, 74.725998, None, None, "2020-08-12T08:55:21")),
        ("matrice_300", 1.2, Capture(36.6146, -6.112, None, 0.3, None, "2022-06-21T16:06:18")),
        ("mavic_2_style", 2.5, Capture(-20.2533, 149.0251, time="2017-08-05T14:11:53")),
        ("mavic_air", 0, Capture(time="2018-02-19T08:04:51")),
        ("mavic_pro", 0, Capture(-20.2533, 149.0251, None, 1.9, None, "2017-08-05T14:11:51")),
        ("mix_p4rtk_mavic2pro", 905, Capture(-34.6502, -59.409424, None, 17.39, 284)),
        ("p4_rtk", 1, Capture(-34.237911, -58.85174, None, 85.83, 110.5)),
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
