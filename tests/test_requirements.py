"""What the requirements promise, and the packages that Windows on Arm lacks."""

import sys

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import yolov5_ke
from colours import save_shot, string_photo
from helpers import ROOT, save_text
from yolov5_ke import InputError
from yolov5_ke.survey.report.work_order import paper

NO_WHEEL_ON_WINDOWS_ARM = {"nncf", "openvino", "pi-heif", "pnnx", "pyogrio", "uharfbuzz"}


def listed(pattern):
    lines = [line.partition("#")[0].strip() for file in ROOT.glob(pattern) for line in file.read_text().splitlines()]
    return [Requirement(line) for line in lines if line and not line.startswith("-")]


def test_every_requirement_has_a_tested_version_that_meets_it():
    tested = {canonicalize_name(each.name): next(iter(each.specifier)).version for each in listed("constraints.txt")}
    for each in listed("requirements*.txt"):
        assert tested.get(canonicalize_name(each.name), "0") in each.specifier, each


def test_windows_on_arm_alone_is_spared_what_it_lacks():
    for system, machine in (("win32", "ARM64"), ("win32", "AMD64"), ("darwin", "arm64"), ("linux", "aarch64")):
        platform = {"sys_platform": system, "platform_machine": machine}
        spared = {
            each.name for each in listed("requirements*.txt") if each.marker and not each.marker.evaluate(platform)
        }
        assert spared == (NO_WHEEL_ON_WINDOWS_ARM if machine == "ARM64" else set())


def test_a_flight_is_inspected_without_them(by_colour, with_pdf, tmp_path, monkeypatch):
    for name in ("pi_heif", "pyogrio", "pyogrio.errors", "uharfbuzz"):
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.setattr(paper, "_can_shape", paper._can_shape.__wrapped__)
    save_shot(tmp_path / "flight/a.jpg", string_photo(100), (10, 20))
    save_text(tmp_path / "flight/b.heic", "unread")
    result = yolov5_ke.detect(source="flight", client="شركة الكهرباء")
    assert len(result.findings) == 1 and (result.folder / "work_order.pdf").is_file()
    assert ["needs pi-heif" in reason for reason in result.unreadable.values()] == [True]
    with pytest.raises(InputError, match="needs pyogrio"):
        yolov5_ke.report(result.folder, towers=save_text(tmp_path / "towers.gpkg", "unread"))
