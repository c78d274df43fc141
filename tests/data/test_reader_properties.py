"""Whatever a label file holds, it reads to boxes on its photo or is refused in the project's own words."""

import contextlib
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import save_photo, save_text
from yolov5_ke import InputError
from yolov5_ke.commands.study.definition import read_study
from yolov5_ke.data.dataset import load_dataset
from yolov5_ke.data.formats import coco, labelme, voc, yolo
from yolov5_ke.data.formats.pairing import PhotoIndex
from yolov5_ke.data.formats.pixel_labels import Labelling
from yolov5_ke.data.formats.shapes import around_points, around_rotated
from yolov5_ke.data.recipe import load_recipe
from yolov5_ke.models.config import read_config

SIZE = 100, 50
words = st.sampled_from(["0", "1", "0.5", "-0.1", "1e999", "nan", "30", "a", "", "0,5", "\u0661", "1e300"])
leaves = st.none() | st.booleans() | st.integers(-2, 60) | st.floats() | words
values = st.recursive(leaves, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(words, inner, max_size=2))
boxes = st.tuples(st.integers(0, 49), st.integers(0, 24), st.integers(50, 100), st.integers(25, 50))


@pytest.fixture(scope="module")
def photo(tmp_path_factory):
    return save_photo(tmp_path_factory.mktemp("set") / "a.jpg", SIZE)


def assert_on_photo(sample):
    corners = sample.labels.xyxy
    assert ((corners >= 0) & (corners <= SIZE * 2)).all() and (corners[:, 2:] > corners[:, :2]).all()


def read_voc(photo, box, size=SIZE):
    sides = "".join(f"<{tag}>{v}</{tag}>" for tag, v in zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True))
    stated = f"<size><width>{size[0]}</width><height>{size[1]}</height></size>"
    text = f"<annotation>{stated}<object><name>a</name><bndbox>{sides}</bndbox></object></annotation>"
    return only_sample(voc.read_labels(PhotoIndex([photo]), [save_text(photo.with_suffix(".xml"), text)]))


def only_sample(labelling):
    return labelling.samples(labelling.names())[0]


def read_coco(photo, content):
    coco.add_labels(labelling := Labelling(), photo, content, PhotoIndex([photo]))
    return only_sample(labelling)


def coco_content(box):
    return {
        "images": [{"id": 1, "file_name": "a.jpg", "width": SIZE[0], "height": SIZE[1]}],
        "categories": [{"id": 3, "name": "a"}],
        "annotations": [
            {
                "image_id": 1,
                "category_id": 3,
                "iscrowd": 1,
                "attributes": {},
                "bbox": [*box[:2], box[2] - box[0], box[3] - box[1]],
            }
        ],
    }


@given(boxes)
def test_the_three_formats_give_one_box(photo, box):
    x1, y1, x2, y2 = np.array(box) / (SIZE * 2)
    save_text(photo.with_suffix(".txt"), f"0 {(x1 + x2) / 2} {(y1 + y2) / 2} {x2 - x1} {y2 - y1}")
    from_coco = read_coco(photo, coco_content(box))
    for sample in (yolo.read_samples([photo], 1)[0], read_voc(photo, box), from_coco):
        np.testing.assert_allclose(sample.labels.xyxy, [box], atol=1e-3)


@given(st.lists(st.lists(words, max_size=9), max_size=3), st.sampled_from([" ", "\t", ",", ";"]))
def test_any_yolo_rows(photo, rows, separator):
    save_text(photo.with_suffix(".txt"), "\n".join(map(separator.join, rows)))
    with contextlib.suppress(InputError):
        assert_on_photo(yolo.read_samples([photo], 2)[0])


@given(st.tuples(words, words, words, words), st.tuples(words, words))
def test_any_voc_numbers(photo, box, size):
    with contextlib.suppress(InputError):
        assert_on_photo(read_voc(photo, box, size))


@given(st.data())
def test_any_value_in_a_coco_file(photo, data):
    content = coco_content((10, 10, 60, 40))
    entry = content[data.draw(st.sampled_from(list(content)))][0]
    entry[data.draw(st.sampled_from(list(entry)))] = data.draw(values)
    with contextlib.suppress(InputError):
        assert_on_photo(read_coco(photo, content))


@given(st.data(), st.sampled_from(["rectangle", "polygon", "circle"]))
def test_any_value_in_a_labelme_file(photo, data, kind):
    shape = {"label": "a", "points": [[10, 10], [60, 40]], "shape_type": kind, "group_id": 1}
    content, index = {"shapes": [shape], "imageWidth": SIZE[0], "imageHeight": SIZE[1]}, PhotoIndex([photo])
    entry = data.draw(st.sampled_from([shape, content]))
    entry[data.draw(st.sampled_from(list(entry)))] = data.draw(values)
    with contextlib.suppress(InputError):
        assert_on_photo(only_sample(index.pair([labelme.read_annotation(photo, content, index)])))


@given(boxes, st.floats(-720, 720))
def test_a_rotated_box_gives_the_box_around_its_turned_corners(box, degrees):
    corners = np.array([complex(x, y) for x in box[::2] for y in box[1::2]])
    turned = corners.mean() + (corners - corners.mean()) * np.exp(1j * np.radians(degrees))
    np.testing.assert_allclose(around_rotated(box, degrees), around_points((z.real, z.imag) for z in turned), atol=1e-6)


@pytest.mark.parametrize(
    "read, content",
    [
        (
            lambda path: load_dataset([str(path)]),
            {"path": ".", "train": "a.jpg", "val": "a.jpg", "names": ["a"], "nc": 1},
        ),
        (lambda path: load_recipe(str(path)), {"lr0": 0.1, "epochs": 3, "optimizer": "sgd", "crop": 64}),
        (read_config, read_config("yolov3-tiny").source),
        (read_study, {"title": "a", "seeds": 1, "options": {"img": 64}, "rows": [{"name": "a", "train": None}]}),
    ],
    ids=["data", "recipe", "model", "study"],
)
@given(data=st.data())
def test_any_value_in_a_yaml(photo, read, content, data):
    save_text(photo.with_suffix(".txt"), "")
    path = photo.with_suffix(".yaml")
    assert read(save_text(path, json.dumps(content)))
    changed = content | {data.draw(st.sampled_from(list(content))): data.draw(values)}
    with contextlib.suppress(InputError):
        assert read(save_text(path, json.dumps(changed)))
