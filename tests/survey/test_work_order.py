import json
import string
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import openpyxl
import pypdf
import pytest

import yolov5_ke
from colours import save_shot, string_photo
from flights import photos_of, pylon, run_of
from helpers import contents
from reviews import review_file
from yolov5_ke.survey.report.wording import word_table

NAME = '=HYPERLINK("x")<b>Опора 塔'


@pytest.fixture
def run(tmp_path):
    towers = [pylon("A", missing=[(0, 4), (3, 9)]), pylon("B", north=300, missing=[(1, 2)]), pylon("C", north=600)]
    towers[0] = replace(towers[0], listed=replace(towers[0].listed, name=NAME))
    result = yolov5_ke.report(run_of(tmp_path / "run", photos_of(towers), towers))
    kept, false = (next(row for row in result.findings if row["disc"] == disc) for disc in (4, 2))
    edits = [("decision", key, "rejected") for key in (false["id"], *false["joined"].split())]
    review = review_file(tmp_path / "r.json", result, *edits, ("comment", kept["id"], "=1+1 \x07" + "long " * 900))
    return yolov5_ke.report(result.folder, review=review, client="भारत ไทย شبكة", inspector="Ann")


def pages(run):
    return pypdf.PdfReader(run.folder / "work_order.pdf").pages


def test_the_pdf_has_a_sheet_for_each_tower_with_open_findings(with_pdf, run, caplog):
    cover, summary, sheet = (page.extract_text() for page in pages(run))
    assert all(text in cover for text in ("Ann", "2026-05-12", "ไทย")) and "6 strings were read" in summary
    assert all(
        text in sheet for text in ("Опора", "塔", "46.800000, 8.200000", "disc 4 of 13", "disc 9 of 13", "Signature")
    )
    assert pages(run)[2].images and "missing the following glyphs" not in caplog.text
    before = contents(run.folder)
    assert contents(yolov5_ke.report(run.folder).folder) == before


def test_the_workbook_has_the_same_rows_as_text_and_is_never_overwritten_once_filled_in(run):
    book = openpyxl.load_workbook(run.folder / "work_order.xlsx")
    headings, *rows = book.active.values
    rows = [dict(zip(headings, row, strict=True)) for row in rows]
    assert [(row["Id"], row["Disc"], row["Action"], row["Due date"], row["Status"]) for row in rows] == [
        (row["id"], row["disc"], "Replace the unit", None, "open") for row in run.findings
    ]
    assert book["Towers"]["B2"].value == NAME and not any(
        cell.data_type == "f" for sheet in book for row in sheet for cell in row
    )
    book.active["K2"] = "done"
    book.save(run.folder / "work_order.xlsx")
    yolov5_ke.report(run.folder)
    assert openpyxl.load_workbook(run.folder / "work_order-edited.xlsx").active["K2"].value == "done"


def test_the_kmz_has_its_pictures_and_the_towers_have_a_layer(run):
    with zipfile.ZipFile(run.folder / "findings.kmz") as archive:
        layers = ElementTree.fromstring(archive.read("doc.kml")).findall(".//{*}Folder")
        assert {row["crop"] for row in run.findings} < set(archive.namelist())
    assert [len(layer.findall("{*}Placemark")) for layer in layers] == [2, 3]
    towers = json.loads((run.folder / "tower_status.geojson").read_text())["features"]
    assert [each["properties"]["status"] for each in towers] == ["damage found", "no damage found", "no damage found"]


def test_chinese_is_for_the_page_and_the_work_order_and_says_that_it_is_a_models(run):
    yolov5_ke.report(run.folder, language="zh")
    assert openpyxl.load_workbook(run.folder / "work_order.xlsx").active["D2"].value == "绝缘子缺片"
    assert "语言模型翻译" in run.report.read_text("utf-8") and "missing disc" in (
        run.folder / "findings.csv"
    ).read_text("utf-8")


def test_every_language_has_every_word_with_the_same_fields():
    def fields(language):
        forms = {
            (section, name): entry
            for section, entries in word_table(language).items()
            for name, entry in entries.items()
        }
        texts = {key: entry[-1] if isinstance(entry, list) else entry for key, entry in forms.items()}
        return {
            key: {field for _, field, _, _ in string.Formatter().parse(text) if field} for key, text in texts.items()
        }

    assert fields("zh") == fields("en")


def test_a_work_order_of_photos_with_no_pose_says_whose_position_it_gives(with_pdf, surveyed, tmp_path):
    mark = ("mark", "m1", "broken", {"photo": "card2/DJI_0003.JPG", "box": [50, 160, 90, 200]})
    run = yolov5_ke.report(surveyed.folder, review=review_file(tmp_path / "r.json", surveyed, mark))
    sheets = {page.extract_text().split()[0]: page for page in pages(run)[2:]}
    assert sheets.keys() == {"A", "B", "C", "No"} and "Of the camera" in sheets["B"].extract_text()
    assert "Broken shell" in sheets["C"].extract_text() and sheets["C"].images


def test_detecting_on_one_photo_leaves_the_work_order_to_a_rebuild(by_colour, tmp_path):
    folder = yolov5_ke.detect(source=save_shot(tmp_path / "in/a.jpg", string_photo(100))).folder
    assert not (folder / "work_order.xlsx").exists()
    assert (yolov5_ke.report(folder).folder / "work_order.xlsx").is_file()
