import numpy as np
import pytest

from colours import SeesColours, photo_of
from yolov5_ke import InputError
from yolov5_ke.data.association import with_string_ids
from yolov5_ke.engine.nms import Thresholds
from yolov5_ke.inspection.inspector import Inspector
from yolov5_ke.utils.boxes import Detections


def boxes_of(found, class_id):
    return np.array(sorted(found.xyxy[found.class_id == class_id].tolist(), key=lambda box: round(box[0], -2)))


STRINGS = [(300, 300, 350, 800), (400, 300, 450, 800), (1000, 1500, 3600, 1700)]
DAMAGE = [(305, 500, 345, 540), (3000, 1530, 3140, 1670)]


def test_each_string_is_one_box_and_each_defect_is_found_once():
    runtime, photo = SeesColours(), photo_of((4000, 2250), STRINGS, DAMAGE)
    found = Inspector(runtime)(photo)
    np.testing.assert_allclose(boxes_of(found, 0), STRINGS, atol=10)
    np.testing.assert_allclose(boxes_of(found, 1), DAMAGE, atol=4)
    assert runtime.pixels < 0.2 * 4000 * 2250
    assert not len(boxes_of(Inspector(runtime, zoom="off")(photo), 1))


@pytest.mark.parametrize("size", [(2048, 128), (128, 2048), (9000, 128)])
def test_a_strip_is_one_string(size):
    string, damage = np.array([20, 10, max(size) - 20, 118]), np.array([900, 30, 970, 100])
    if size[1] > size[0]:
        string, damage = string[[1, 0, 3, 2]], damage[[1, 0, 3, 2]]
    found = Inspector(SeesColours())(photo_of(size, [string], [damage]))
    np.testing.assert_allclose(boxes_of(found, 0), [string], atol=10)
    np.testing.assert_allclose(boxes_of(found, 1), [damage], atol=4)


def test_a_finding_that_needs_no_string_keeps_its_confidence():
    photo = photo_of((4000, 2250), STRINGS, [(2000, 300, 2300, 600)])
    nest, gap = (Inspector(SeesColours(["insulator", name]), Thresholds(0.01))(photo) for name in ("nest", "defect"))
    assert nest.confidence[nest.class_id == 1].tolist() == pytest.approx([0.9])
    assert nest.string_id[nest.class_id == 1].tolist() == [-1] and gap.confidence[gap.class_id == 1].max() < 0.25


def test_every_string_of_a_panorama_is_read():
    strings = [(100 + 200 * n, 900, 160 + 200 * n, 1400) for n in range(70)]
    damage = [(left + 10, 1100, left + 50, 1140) for left, *_ in strings]
    found = Inspector(SeesColours())(photo_of((14400, 2000), strings, damage))
    assert np.bincount(found.class_id).tolist() == [70, 70]


def test_thresholds_and_classes_only_filter():
    photo = photo_of((4000, 2250), STRINGS, DAMAGE)
    usual, low, one = (
        Inspector(SeesColours(), Thresholds(**given))(photo) for given in ({}, {"confidence": 0.001}, {"classes": [1]})
    )
    assert low[low.confidence > 0.25].xyxy.tolist() == usual.xyxy.tolist()
    assert one.xyxy.tolist() == usual[usual.class_id == 1].xyxy.tolist()


@pytest.mark.parametrize("size", [(1, 1), (3, 5000), (640, 480)])
def test_an_empty_photo_of_any_shape_has_no_finds(size):
    assert not len(Inspector(SeesColours())(photo_of(size, [], [])))


@pytest.mark.parametrize(
    "card, names, zooms",
    [
        ({"close_ups": True}, ["Insulator", "defect"], True),
        ({"close_ups": True}, ["cat", "dog"], False),
        ({"photo_side": 1152}, ["insulator", "defect"], True),
        ({"photo_side": 4000}, ["insulator", "defect"], False),
        ({}, ["insulator", "defect"], False),
    ],
)
def test_auto_zooms_where_it_suits_the_weights(card, names, zooms):
    assert Inspector(SeesColours(names, **{"close_ups": False} | card)).zooms((4000, 2250)) == zooms


def test_zoom_needs_a_class_of_strings():
    with pytest.raises(InputError, match="no class of strings"):
        Inspector(SeesColours(names=["cat", "dog"]), zoom="on")


def test_damage_is_listed_with_the_string_that_runs_through_it():
    boxes = [(0, 0, 1000, 1000), (650, 450, 1000, 550), (780, 480, 820, 520), (180, 180, 220, 220), (2000, 0, 2040, 40)]
    inspector = Inspector(SeesColours())
    assert inspector.string_of_each(
        with_string_ids(Detections.of(boxes, [0, 0, 1, 1, 1]), inspector.classes)
    ).tolist() == [0, 1, 1, 0, -1]
