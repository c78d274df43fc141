import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import SHARED, contents, needs_shared_data, save_photo, save_text
from yolov5_ke import InputError
from yolov5_ke.data.dataset import load_dataset
from yolov5_ke.data.formats import yolo
from yolov5_ke.utils.boxes import Detections

BOX = [10, 10, 50, 40]
ROW = "1 0.3 0.5 0.4 0.6"


def voc_xml(name="defect", box=BOX, size=(100, 50)):
    sides = "".join(f"<{tag}>{v}</{tag}>" for tag, v in zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True))
    return (
        f"<annotation><filename>wrong.jpg</filename><size><width>{size[0]}</width><height>{size[1]}</height></size>"
        f"<object><name>{name}</name><bndbox>{sides}</bndbox></object></annotation>"
    )


def yolo_set(root, row=ROW, yaml="train: images/train\nval: images/val\nnames: [insulator, defect]"):
    for seed, part in enumerate(("train", "val")):
        save_photo(root / f"images/{part}/a.JPG", seed=seed)
        save_text(root / f"labels/{part}/a.txt", row)
    return save_text(root / "data.yaml", yaml)


def labels(source, part="train"):
    dataset = load_dataset([str(source)])
    return [
        (dataset.names[class_id], box.round(3).tolist())
        for sample in dataset.part(part)
        for class_id, box in zip(sample.labels.class_id, sample.labels.xyxy, strict=True)
    ]


@pytest.mark.parametrize(
    "text",
    [
        ROW,
        f"\ufeff{ROW}\r\n\r\n",
        ROW.replace(" ", "\t"),
        ROW.replace(" ", ","),
        ROW.replace(".", ","),
        "1.0 0.3 0.5 0.4 0.6 0.97",
        f"{ROW}\n{ROW}",
        "1 0.1 0.2 0.5 0.2 0.5 0.8 0.1 0.8",
    ],
)
def test_yolo_rows_as_people_save_them(tmp_path, text):
    assert labels(yolo_set(tmp_path, text)) == [("defect", BOX)]


@pytest.mark.parametrize(
    "row, message",
    [
        ("1 30 25 40 30", "pixels"),
        ("2 .3 .5 .4 .6", "out of range"),
        ("1 .3 .5", "expected"),
        ("1 nan .5 .1 .1", "expected"),
    ],
)
def test_a_bad_row_names_its_file_and_line(tmp_path, row, message):
    with pytest.raises(InputError, match=rf"a\.txt, line 2: .*{message}"):
        labels(yolo_set(tmp_path, f"{ROW}\n{row}"))


@given(st.lists(st.tuples(st.integers(0, 3), *[st.integers(0, 50)] * 2, *[st.integers(1, 50)] * 2), max_size=5))
def test_written_rows_read_back(tmp_path_factory, rows):
    boxes = Detections.of([(x, y, x + w, y + h) for _, x, y, w, h in rows], [row[0] for row in rows])
    path = save_text(tmp_path_factory.getbasetemp() / "rows.txt", yolo.format_rows(boxes, (100, 100), True))
    read = np.array(yolo.read_rows(path, 4)).reshape(-1, 5)
    np.testing.assert_allclose(read * [1, 100, 100, 100, 100], np.column_stack([boxes.class_id, boxes.xyxy]), atol=1e-3)


@pytest.mark.parametrize(
    "yaml",
    [
        "train: ../images/train\nval: ../images/val\ntest: ../test/images\nnc: 2\nnames: [insulator, defect]",
        "path: .\ntrain: [images\\train]\nval: images\\val\nnames: {1: defect, 0: insulator}",
        "Train: list.txt\nVal: images/val\nNames: [insulator, defect]\nroboflow: {version: 1}",
        "train: images/train\nvalid: images/val\nnames: [insulator, defect]",
        "path: /content/drive/MyDrive/x\ntrain: [images/train]\nvalidation: images/val\nnames: [insulator, defect]",
        "path: ..\ntrain: images/train\nval: images/val\nnames: [insulator, defect]",
        "train: /content/x-1/images/train\nval: D:\\test\\x\\images\\val\nnames: [insulator, defect]",
        "train: datasets/set/images/train\nval: datasets/set/images/val\nnames: [insulator, defect]",
        "train: foreign.txt\nval: images/val\nnames: [insulator, defect]",
    ],
)
def test_data_yamls_as_tools_write_them(tmp_path, yaml):
    save_text(tmp_path / "set/list.txt", "./images/train/a.JPG\r\n\r\n")
    save_text(tmp_path / "set/foreign.txt", "C:\\Users\\li\\x\\images\\train\\a.JPG")
    assert labels(yolo_set(tmp_path / "set", yaml=yaml)) == labels(tmp_path / "set") == [("defect", BOX)]
    assert [sample.path.parent.name for sample in load_dataset([str(tmp_path)]).part("all")] == ["train", "val"]


@pytest.mark.parametrize(
    "yaml, message",
    [
        ("trian: images/train\nnames: [a, b]", "did you mean 'train'"),
        ("train: images/train\nvall: images/val\nnames: [a, b]", "did you mean 'val'"),
        ("train: images/train\nval: /content/valid/images\nnames: [a, b]", "'val' names /content/valid/images"),
        ("train: other/images/train\nnames: [a, b]", "'train' names other"),
        ("train: images/train\nnames: {0: null, 1: b}", "a class has no name"),
        ("train: images/train\nnames:\n\t- a", "indented with tabs"),
        ("names:\xa0[a, b]\ntrain: images/train", "non-breaking space"),
        ("train: nowhere\nnames: [a, b]", "nowhere"),
        ("train: images/train\nnc: 3\nnames: [a, b]", "'nc' is 3"),
    ],
)
def test_a_bad_data_yaml(tmp_path, yaml, message):
    with pytest.raises(InputError, match=message):
        labels(yolo_set(tmp_path, yaml=yaml))


def test_a_flat_folder_is_split_and_left_as_it_was(tmp_path):
    for number in range(10):
        save_photo(tmp_path / f"{number}.jpg", seed=number)
        save_text(tmp_path / f"{number}.txt", ROW)
    save_text(tmp_path / "classes.txt", "insulator\ndefect\n")
    save_text(tmp_path / "._0.jpg", "not a photo")
    before = contents(tmp_path)
    assert (labels(tmp_path), labels(tmp_path, "val")) == ([("defect", BOX)] * 8, [("defect", BOX)] * 2)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "xml",
    [voc_xml(), voc_xml(size=(0, 0)), voc_xml(box=[50.0, 40, 10, 10]), voc_xml(box=[20, 20, 100, 80], size=(200, 100))],
)
def test_voc(tmp_path, xml):
    for seed, (name, part) in enumerate((("a", "train"), ("b", "val"))):
        save_photo(tmp_path / f"JPEGImages/{name}.jpg", seed=seed)
        save_text(tmp_path / f"Annotations/{name}.xml", xml)
        save_text(tmp_path / f"ImageSets/Main/{part}.txt", name)
    assert labels(tmp_path) == labels(tmp_path, "val") == [("defect", BOX)]


def test_voc_files_of_one_name_stay_with_their_own_photos(tmp_path):
    for seed, (part, name) in enumerate((("train", "zebra"), ("valid", "ant"))):
        save_photo(tmp_path / f"images/{part}/a.jpg", seed=seed)
        save_text(tmp_path / f"xml/{part}/a.xml", voc_xml(name))
    assert (labels(tmp_path), labels(tmp_path, "val")) == ([("zebra", BOX)], [("ant", BOX)])
    assert load_dataset([str(tmp_path)]).names == ["ant", "zebra"]


def test_a_stated_size_that_the_boxes_overflow_is_ignored_and_a_doubtful_one_refused(tmp_path):
    save_photo(tmp_path / "a.jpg")
    save_text(tmp_path / "a.xml", voc_xml(size=(20, 20)))
    assert labels(tmp_path) == [("defect", BOX)]
    save_text(tmp_path / "a.xml", voc_xml(size=(50, 100)))
    with pytest.raises(InputError, match="upright the photo is 100×50"):
        labels(tmp_path)


def test_mixed_formats_do_not_turn_photos_into_background(tmp_path):
    for name, text in (("a.xml", voc_xml()), ("b.txt", ROW)):
        save_photo(save_text(tmp_path / name, text).with_suffix(".jpg"))
    with pytest.raises(InputError, match="mixes formats"):
        labels(tmp_path)


def test_xml_pulls_in_no_other_file(tmp_path):
    save_photo(tmp_path / "a.jpg")
    other = save_text(tmp_path / "other", "text")
    save_text(tmp_path / "a.xml", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}">]>{voc_xml("&e;")}')
    with pytest.raises(InputError, match="not readable XML"):
        labels(tmp_path)


def test_coco_itself_with_its_crowds_and_the_gaps_in_its_ids(tmp_path):
    for seed, (part, category) in enumerate((("train2017", 90), ("val2017", 7))):
        save_photo(tmp_path / part / "a.jpg", seed=seed)
        box = {"image_id": 5, "category_id": category, "bbox": [10, 10, 40, 30]}
        content = {
            "images": [{"id": 5, "file_name": "a.jpg", "width": 100, "height": 50}],
            "info": {"url": "http://cocodataset.org"},
            "categories": [{"id": 90, "name": "defect"}, {"id": 7, "name": "insulator"}],
            "annotations": [box, {**box, "bbox": [0, 0, 9, 9], "iscrowd": 1}],
        }
        save_text(tmp_path / f"annotations/instances_{part}.json", json.dumps(content))
    assert (labels(tmp_path), labels(tmp_path, "val")) == ([("defect", BOX)], [("insulator", BOX)])
    assert load_dataset([str(tmp_path)]).part("val")[0].path.parent.name == "val2017"


def test_sets_train_together_with_classes_matched_by_name(tmp_path):
    other = yolo_set(tmp_path / "b", "0 .3 .5 .4 .6", "train: images/train\nval: images/val\nnames: [Defect, broken]")
    dataset = load_dataset([str(yolo_set(tmp_path / "a")), str(other)])
    assert dataset.names == ["insulator", "defect", "broken"]
    assert [sample.labels.class_id.tolist() for sample in dataset.part("train")] == [[1], [1]]


def test_an_edited_label_counts_at_once_and_an_empty_or_missing_one_is_background(tmp_path):
    source, label = yolo_set(tmp_path), tmp_path / "labels/train/a.txt"
    assert labels(source) == [("defect", BOX)]
    save_text(label, "0 0.95 0.5 0.2 0.6")
    assert labels(source) == [("insulator", [85, 10, 100, 40])]
    for spoil in (lambda: save_text(label, ""), label.unlink):
        spoil()
        assert [len(sample.labels) for sample in load_dataset([str(source)]).part("train")] == [0]


def test_missing_cplid_says_how_to_get_it():
    with pytest.raises(InputError, match="git clone"):
        load_dataset(["data/cplid.yaml"])


@needs_shared_data
@pytest.mark.parametrize("split, held_out", [(None, 183), ("random", 170), ("paper-b", 509)])
def test_cplid_as_published(split, held_out):
    dataset = load_dataset([str(SHARED / "cplid")], split)
    train, val = dataset.part("train"), dataset.part("val")
    assert (len(val), len({sample.path for sample in train + val})) == (held_out, 848)
    assert np.bincount(np.concatenate([sample.labels.class_id for sample in train + val])).tolist() == [1321, 248]
