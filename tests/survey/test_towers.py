import json
import shutil
import struct
import zipfile

import numpy as np
import pytest

import yolov5_ke
from helpers import save_text, table
from yolov5_ke import InputError
from yolov5_ke.survey.worklist.towers import Tower, read_towers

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
        ("t.csv", "id,alpha,beta\n1,2,3", "no header row.*id, alpha, beta"),
        ("t.csv", "id,lat,lon\n1,47,8\n2,4x7,8", "line 3: '4x7' is no latitude"),
        ("t.csv", "id,lat,lon\n1,120.5,30", "swapped"),
        ("t.csv", "id,y,x\n1,5200000,400000", "--tower-crs"),
        ("t.csv", "id,lat,lon\n1,0,0", "no towers with a position"),
        ("t.csv", "id,lat,lon\n1,47,5,8,25", "more cells than headings"),
        ("t.csv", "id,lat,lon\n1,47,8\n1,48,8", "listed twice"),
        ("t.csv", "id,lat,lon\n", "no towers"),
        ("t.geojson", "[1]", "not a GeoJSON"),
        ("t.kml", '<!DOCTYPE k [<!ENTITY e SYSTEM "t.csv">]><kml>&e;</kml>', "not valid KML"),
        ("t.xlsx", "", "not a readable XLSX"),
        ("t.gpkg", "<OGRVRTDataSource/>", "not what its name says"),
        ("t.pdf", "", "save the tower list as"),
        ("t.csv", "Tower No,Asset ID,lat,lon\n41,A7,47,8", "'Tower No' and 'Asset ID'.*--tower-id"),
        ("t.csv", "No.,Stütze,lat,lon\n1,41,47,8\n2,42,48,8", "--tower-id"),
    ],
)
def test_a_bad_tower_list_names_its_fault(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_towers(save_text(tmp_path / name, text))


POSITIONS = [(55.8727, 48.7811), (55.8727, 48.7838)]
IN_UTM = [(361170.4, 6194137.3), (361339.3, 6194131.9)]


def assert_41_and_42(towers, sign=1):
    assert [tower.id for tower in towers] == ["41", "42"]
    np.testing.assert_allclose(
        [tower.position for tower in towers], np.multiply(POSITIONS, (1, sign)), atol=2e-5, rtol=0
    )


@pytest.mark.parametrize(
    "header, row",
    [
        ("No.,Tower,Latitude,Longitude", "{n},{id},{lat},{lon}"),
        ("id,Structure #,GPS Latitude,GPS Longitude", "{n},{id},{lat},{lon}"),
        ("OBJECTID,STRUCT_NO,POINT_X,POINT_Y", "{n},{id},{lon},{lat}"),
        ("No.,Tower,Latitude (d m s),Longitude (W.G.S. 84)", "{n}.0,{id}.0,{lat},{lon}"),
        ("Height,Stütze,Breite,Länge", "3{n},{id},{lat},{lon}"),
        ("№ п/п;Номер опоры;Широта;Долгота", "{n};{id};{lat};{lon}"),
        ("序号,杆塔号,纬度,经度", "{n},{id},{lat},{lon}"),
        ("Nº apoyo,Latitud,Longitud (E/W)", "{id},55 52 21.7 N,{lon}"),
    ],
)
def test_headings_in_other_wordings(tmp_path, header, row):
    rows = (row.format(n=n, id=40 + n, lat=lat, lon=lon) for n, (lat, lon) in enumerate(POSITIONS, 1))
    assert_41_and_42(read_towers(save_text(tmp_path / "t.csv", "\n".join([header, *rows]))))


@pytest.mark.parametrize("heading, side", [("Longitude (W)", ""), ("Lon [°W]", ""), ("lon_w", ""), ("lon,E/W", ",W")])
def test_a_side_that_is_given_apart_from_the_number(tmp_path, heading, side):
    text = f"id,lat,{heading}\n41,55.8727,48.7811{side}\n42,55.8727,48.7838{side}"
    assert_41_and_42(read_towers(save_text(tmp_path / "t.csv", text)), -1)


def test_options_give_the_id_and_the_coordinate_system(tmp_path):
    text = 'Asset,Tower,Easting,Northing\nA7,41,361170.4,6194137.3\nA9,42,"361,339.3","6 194 131,9"'
    assert_41_and_42(read_towers(save_text(tmp_path / "t.csv", text), "tower", "EPSG:32639"))


@pytest.mark.parametrize("own_id", [lambda n: n, lambda n: f"node/90{n}"])
def test_geojson_in_its_own_coordinate_system_and_not_by_its_internal_ids(tmp_path, own_id):
    features = [
        {"id": own_id(n), "geometry": {"type": "Point", "coordinates": point}, "properties": {"ref": 40 + n}}
        for n, point in enumerate(IN_UTM, 1)
    ]
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32639"}}
    text = json.dumps({"type": "FeatureCollection", "crs": crs, "features": features})
    assert_41_and_42(read_towers(save_text(tmp_path / "t.geojson", text)))


@pytest.mark.parametrize("name", ["t.gpkg", "t.shp", "t.zip"])
def test_gis_layers(tmp_path, name):
    from pyogrio.raw import write

    points = np.array([struct.pack("<bI2d", 1, 1, *point) for point in IN_UTM], object)
    path = tmp_path / "gis" / name.replace(".zip", ".shp")
    path.parent.mkdir()
    write(str(path), points, [np.array([41.0, 42.0])], ["POLE_NO"], geometry_type="Point", crs="EPSG:32639")
    shutil.make_archive(tmp_path / "gis/t", "zip", shutil.copytree(path.parent, tmp_path / "copy"))
    assert_41_and_42(read_towers(path.with_name(name)))


def test_a_workbook_with_a_title(tmp_path):
    from pyogrio.raw import write

    columns = [["Tower No", "41", "42"], ["Lat", "55.8727", "55.8727"], ["Lon", "48.7811", "48.7838"]]
    write(str(tmp_path / "t.xlsx"), None, [np.array(each, object) for each in columns], ["Schedule", "of", "towers"])
    assert_41_and_42(read_towers(tmp_path / "t.xlsx"))


def test_kmz_and_gpx(tmp_path):
    pairs = list(enumerate(POSITIONS, 41))
    marks = (
        f'<Placemark id="ID_0{n}"><name>{n}</name><Point><coordinates>{x},{y}</coordinates></Point></Placemark>'
        for n, (y, x) in pairs
    )
    with zipfile.ZipFile(tmp_path / "t.kmz", "w") as archive:
        archive.writestr("doc.kml", f"<kml><Document>{''.join(marks)}</Document></kml>")
    assert_41_and_42(read_towers(tmp_path / "t.kmz"))
    points = "".join(f'<wpt lat="{y}" lon="{x}"><name>{n}</name></wpt>' for n, (y, x) in pairs)
    assert_41_and_42(read_towers(save_text(tmp_path / "t.gpx", f"<gpx>{points}</gpx>")))


def test_circuits_share_a_structure_and_a_tower_may_lack_its_position(surveyed, tmp_path):
    text = "id,circuit,lat,lon\n41,C1,47,8\n43,C1,,\n41,C2,47.00005,8\n7,C3,47,8\nChecked by the line office,,,"
    yolov5_ke.report(surveyed.folder, towers=save_text(tmp_path / "t.csv", text))
    rows = [row for row in table(surveyed.folder / "tower_status.csv") if row["tower"]]
    assert [(row["tower"], row["line"], row["status"]) for row in rows] == [
        ("41 / 7", "C1 / C2 / C3", "damage found"),
        ("43", "C1", "not inspected"),
    ]
    assert "no position" in rows[1]["reason"]


@pytest.mark.parametrize(
    "position, cause", [("8,47", "swapped"), ("47,-8", "west is negative"), ("9,9", "another line")]
)
def test_a_list_far_from_every_photo_says_why(surveyed, tmp_path, position, cause):
    yolov5_ke.report(surveyed.folder, towers=save_text(tmp_path / "t.csv", f"id,lat,lon\n41,{position}"))
    assert cause in table(surveyed.folder / "tower_status.csv")[0]["reason"]
