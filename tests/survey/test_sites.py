from yolov5_ke.survey.records import Record, Status
from yolov5_ke.survey.worklist.sites import assign_sites
from yolov5_ke.survey.worklist.towers import Tower
from yolov5_ke.utils.metadata import Capture


def at(*positions):
    return [Record("", Status.READ, capture=Capture(*position)) for position in positions]


def test_the_nearest_tower_within_reach_even_across_the_date_line():
    towers = [Tower("a", "", "", 0.0, 179.9999), Tower("b", "", "", 0.0, -179.998)]
    sites, _ = assign_sites(at((0, -179.9999), (0, -179.9985), (1, 1), ()), towers, 100)
    assert [(site.id, site.records) for site in sites] == [
        ("a", [0]),
        ("b", [1]),
        ("site 1", [2]),
        ("no position", [3]),
    ]


def test_a_video_along_a_line_is_not_one_site():
    sites, _ = assign_sites(at(*((47 + step / 20_000, 8) for step in range(600))), [], 100)
    assert max(len(site.records) for site in sites) < 40 and sum(len(site.records) for site in sites) == 600
