"""Sets as CVAT, Roboflow, LabelMe and Label Studio export them."""

import json

import pytest

from helpers import save_photo, save_text
from yolov5_ke import InputError
from yolov5_ke.data.dataset import load_dataset

BOX, TURNED, ROW = [40, 20, 60, 30], [45, 15, 55, 35], "0 .5 .5 .2 .2"
CVAT_BOX = '<box label="defect" xtl="40" ytl="20" xbr="60" ybr="30"/>'


def read(folder):
    return load_dataset([str(folder)], hold_out=False)


def stems(folder):
    return {part: "".join(sorted(each.path.stem for each in samples)) for part, samples in read(folder).parts.items()}


def boxes(folder):
    return [box for sample in read(folder).part("all") for box in sample.labels.xyxy.round(2).tolist()]


def voc_xml(more="", box="<bndbox><xmin>40</xmin><ymin>20</ymin><xmax>60</xmax><ymax>30</ymax></bndbox>"):
    return f"<annotation><object><name>defect</name>{box}{more}</object></annotation>"


def save_coco(path, names, categories=({"id": 1, "name": "defect", "supercategory": ""},), **more):
    images = [{"id": i, "file_name": name, "width": 100, "height": 50} for i, name in enumerate(names)]
    items = [{"image_id": i, "category_id": 1, "bbox": [40, 20, 20, 10], **more} for i in range(len(names))]
    save_text(path, json.dumps({"images": images, "categories": categories, "annotations": items}))


def save_labelme(path, *shapes, photo="old name.jpg"):
    listed = [{"label": "defect", "shape_type": kind, "points": points, **dict(more)} for kind, points, *more in shapes]
    save_text(path, json.dumps({"shapes": listed, "imagePath": photo, "imageWidth": 100, "imageHeight": 50}))


def as_voc(root, subsets):
    for subset, items in subsets.items():
        save_text(root / f"ImageSets/Main/{subset}.txt", "\n".join(items))
        save_text(root / f"ImageSets/Main/defect_{subset}.txt", "".join(f"{item}  1\n" for item in items))
        for item in items:
            save_photo(root / f"JPEGImages/{item}.jpg")
            save_text(root / f"Annotations/{item}.xml", voc_xml())


def as_yolo(root, subsets):
    save_text(root / "obj.names", "defect")
    for subset, items in subsets.items():
        save_text(root / f"{subset}.txt", "\n".join(f"data/obj_{subset}_data/{item}.jpg" for item in items))
        for item in items:
            save_photo(save_text(root / f"obj_{subset}_data/{item}.txt", ROW).with_suffix(".jpg"))


def as_ultralytics(root, subsets, row=ROW, more=""):
    keys = "".join(f"{subset}: {subset}.txt\n" for subset in subsets)
    save_text(root / "data.yaml", f"{keys}names:\n  0: defect\npath: .\n{more}")
    for subset, items in subsets.items():
        save_text(root / f"{subset}.txt", "\n".join(f"data/images/{subset}/{item}.jpg" for item in items))
        for item in items:
            save_photo(root / f"images/{subset}/{item}.jpg")
            save_text(root / f"labels/{subset}/{item}.txt", row)


def as_coco(root, subsets, **more):
    for subset, items in subsets.items():
        save_coco(root / f"annotations/instances_{subset}.json", [f"{item}.jpg" for item in items], **more)
        save_coco(root / f"annotations/labels_{subset}.json", [f"{item}.jpg" for item in items], bbox=None)
        for item in items:
            save_photo(root / f"images/{subset}/{item}.jpg")


def as_cvat(root, subsets, shape=CVAT_BOX):
    images = ""
    for subset, items in subsets.items():
        for item in items:
            save_photo(root / f"images/{subset}/{item}.jpg")
            images += f'<image name="{item}.jpg" subset="{subset}" width="100" height="50">{shape}</image>'
    labels = "<label><name>defect</name></label><label><name>rain</name><type>tag</type></label>"
    meta = f"<meta><project><labels>{labels}</labels></project></meta>"
    save_text(root / "annotations.xml", f'<?xml version="1.0"?>\n<annotations>{meta}{images}</annotations>')


every_export = pytest.mark.parametrize("export", [as_voc, as_yolo, as_ultralytics, as_coco, as_cvat])


@every_export
@pytest.mark.parametrize("train, val, test", [("Train", "Validation", "Test"), ("train", "VALID", "testing")])
def test_subsets_go_to_their_parts(tmp_path, capsys, export, train, val, test):
    subsets = {train: ["a", "test flight/b"], val: ["images/c", "train/x/d"], test: ["e"], "default": "f", "may 2": "g"}
    export(tmp_path / "unpacked/set", subsets)
    assert stems("unpacked/set") == stems("unpacked") == {"train": "abfg", "val": "cd", "test": "e"}
    assert boxes("unpacked") == [BOX] * 7 and read("unpacked").names == ["defect"]
    printed = capsys.readouterr().out
    assert "added to the training part: 2 photos" in printed and "warning" not in printed


@every_export
def test_a_task_with_no_subsets_is_split(tmp_path, export):
    export(tmp_path, {"default": "abcde"})
    for seed, photo in enumerate(sorted(tmp_path.rglob("*.jpg"))):
        save_photo(photo, seed=seed)
    assert [len(part) for part in load_dataset([str(tmp_path)]).parts.values()] == [4, 1]


@every_export
def test_tasks_that_were_exported_apart(tmp_path, export):
    for part, item in (("train", "a"), ("valid", "b")):
        export(tmp_path / part, {"train" if export is as_yolo else "default": item})
    assert stems(tmp_path) == {"train": "a", "val": "b"}


@every_export
def test_photos_of_one_name_in_subfolders(tmp_path, export):
    export(tmp_path, {"Train": ["1", "x/y/1"], "Validation": ["x/1", "y/x/1"]})
    assert {each.path.parent.name for each in read(tmp_path).part("val")} == {"x"}
    assert stems(tmp_path) == {"train": "11", "val": "11"} and boxes(tmp_path) == [BOX] * 4


@pytest.mark.parametrize("export", [as_coco, as_cvat])
def test_subsets_that_repeat_a_photos_name(tmp_path, export):
    export(tmp_path, {"Train": ["x/1"], "Val": ["x/1"]})
    assert [samples[0].path.parts[-3] for samples in read(tmp_path).parts.values()] == ["Train", "Val"]


@pytest.mark.parametrize(
    "lists, parts",
    [
        ({"trainval": "abc", "test": "d"}, {"train": "abc", "val": "d"}),
        ({"trainval": "abc", "train": "a", "val": "b", "test": "d"}, {"train": "ac", "val": "b", "test": "d"}),
        ({"train_val": "abc", "train": "ab", "val": "bc"}, {"train": "a", "val": "bc"}),
        ({"all": "abc", "验证集": "c"}, {"train": "ab", "val": "c"}),
    ],
)
def test_voc_lists_that_overlap(tmp_path, lists, parts):
    as_voc(tmp_path, lists)
    assert stems(tmp_path) == parts


@pytest.mark.parametrize("entry", ["x/b", "\ufeffX\\B \r\n\r\n", "b", "x/b.jpg", "D:\\voc\\JPEGImages\\x\\b.jpg"])
def test_voc_entries_as_people_write_them(tmp_path, entry):
    as_voc(tmp_path, {"train": "a", "val": ["x/b"]})
    save_text(tmp_path / "ImageSets/Main/val.txt", entry)
    assert stems(tmp_path) == {"train": "a", "val": "b"}


def test_a_yamls_other_keys_are_no_subsets(tmp_path):
    as_ultralytics(tmp_path, {"train": "ab"}, more="license: license.txt\ntrain_all: train_all.txt\ntraining: {lr: 1}")
    save_text(tmp_path / "license.txt", "CC BY 4.0")
    (tmp_path / "train.txt").rename(tmp_path / "train_all.txt")
    save_text(tmp_path / "train.txt", "images/train/a.jpg")
    assert stems(tmp_path) == {"train": "a"}


def test_a_photo_in_two_coco_files_is_read_once(tmp_path):
    for name, items in {"all": "abc", "train": "ab", "val": "b"}.items():
        save_coco(tmp_path / f"{name}.json", [save_photo(tmp_path / f"{item}.jpg").name for item in items])
    assert stems(tmp_path) == {"train": "ac", "val": "b"} and boxes(tmp_path) == [BOX] * 3


@pytest.mark.parametrize(
    "export, file, text, message",
    [
        (as_voc, "ImageSets/Main/train.txt", "a", "no list in ImageSets/Main has them: 2 photos"),
        (as_voc, "ImageSets/Main/train.txt", "a\nb\nc\nz", "they are not there: 1 photo (z)"),
        (as_voc, "Annotations/z.xml", voc_xml(), "a photo of the same name: 1 label file"),
        (as_yolo, "obj_train_data/z.txt", ROW, "a photo of the same name: 1 label file"),
        (as_ultralytics, "train.txt", "images/train/a.jpg", "no part of the YAML has a photo of that name: 2 label"),
        (as_coco, "images/train/z.jpg", "", "no label file lists: 1 photo"),
    ],
)
def test_what_is_left_out_is_counted(tmp_path, capsys, export, file, text, message):
    export(tmp_path, {"train": "abc", "val": "d"})
    save_text(tmp_path / file, text)
    assert stems(tmp_path)["val"] == "d"
    assert message in capsys.readouterr().out


@pytest.mark.parametrize("folder", ["AnnotationsVisualization", "SegmentationClass/x", "drawn"])
def test_previews_are_neither_photos_nor_background(tmp_path, capsys, folder):
    save_text(tmp_path / "Annotations/a.xml", voc_xml())
    photo, _ = (save_photo(tmp_path / name / "a.jpg") for name in ("JPEGImages", folder))
    assert [sample.path for sample in read(tmp_path).part("all")] == [photo]
    assert "1 photo" in capsys.readouterr().out


@pytest.mark.parametrize(
    "xml",
    [
        voc_xml("<attributes><attribute><name>rotation</name><value>270.0</value></attribute></attributes>"),
        voc_xml(box="<robndbox><cx>50</cx><cy>25</cy><w>20</w><h>10</h><angle>1.570796</angle></robndbox>"),
    ],
)
def test_rotated_voc_boxes(tmp_path, xml):
    save_photo(save_text(tmp_path / "a.xml", xml).with_suffix(".jpg"))
    assert boxes(tmp_path) == [TURNED]


@pytest.mark.parametrize(
    "more, box",
    [
        ({"attributes": {"occluded": False, "rotation": 90.0}}, TURNED),
        ({"iscrowd": 1, "segmentation": {"counts": [2020, 10, 2970], "size": [50, 100]}}, BOX),
    ],
)
def test_rotated_boxes_and_masks_in_coco(tmp_path, more, box):
    as_coco(tmp_path, {"default": "a"}, **more)
    assert boxes(tmp_path) == [box]


@pytest.mark.parametrize(
    "row, more",
    [
        ("0 .5 .4 .6 .5 .5 .6 .4 .5", ""),
        ("0 .4 .4 .6 .5 .5 .6", ""),
        (f"{ROW} .9 .9", "kpt_shape: [1, 2]"),
        (f"{ROW} .9 .9 2", "kpt_shape: [1, 3]"),
    ],
)
def test_oriented_boxes_outlines_and_poses_in_yolo(tmp_path, row, more):
    as_ultralytics(tmp_path, {"train": "a"}, row, more)
    assert boxes(tmp_path) == [BOX]


@pytest.mark.parametrize(
    "shape, expected",
    [
        (CVAT_BOX.replace("/", ' rotation="90.00"/'), [TURNED]),
        ('<polygon label="defect" points="40,20;60,25;50,30"/><tag label="rain"/>', [BOX]),
        ('<ellipse label="defect" cx="50" cy="25" rx="10" ry="5" rotation="90"/>', [TURNED]),
        ('<mask label="defect" rle="0, 200" left="40" top="20" width="20" height="10"/>', [BOX]),
        ('<points label="defect" points="40,20;60,30"/>', []),
    ],
)
def test_cvat_shapes(tmp_path, capsys, shape, expected):
    as_cvat(tmp_path, {"default": "a"}, shape)
    assert boxes(tmp_path) == expected
    assert ("1 shape" in capsys.readouterr().out) == (not expected)


@pytest.mark.parametrize(
    "shape, message",
    [("</image><track/><image>", "CVAT for images"), ('<box label="a"/>', "lacks the key or id 'xtl'")],
)
def test_a_cvat_file_that_cannot_be_read(tmp_path, shape, message):
    as_cvat(tmp_path, {"default": "a"}, shape)
    with pytest.raises(InputError, match=rf"annotations\.xml.*{message}"):
        read(tmp_path)


@pytest.mark.parametrize("parent", ["power-lines", "defect"])
def test_roboflows_parent_category_is_no_class(tmp_path, parent):
    names = [(parent, "none"), ("defect", parent), ("unused", parent)]
    categories = [{"id": i, "name": name, "supercategory": above} for i, (name, above) in enumerate(names)]
    for part, item in (("train", "a"), ("valid", "b")):
        photo = save_photo(tmp_path / part / f"{item}.jpg")
        save_coco(photo.with_name("_annotations.coco.json"), [photo.name], categories)
    assert read(tmp_path).names == ["defect", "unused"] and stems(tmp_path) == {"train": "a", "val": "b"}


def test_roboflows_darknet_names(tmp_path):
    for part in ("train", "valid"):
        save_photo(save_text(tmp_path / part / "a.txt", ROW).with_suffix(".jpg"))
        save_text(tmp_path / part / "_darknet.labels", "defect\ninsulator")
    assert read(tmp_path).names == ["defect", "insulator"]


def test_roboflows_yaml_names_folders_that_it_did_not_export(tmp_path):
    save_photo(tmp_path / "set/train/images/a.jpg")
    keys = "train: ../train/images\nval: ../valid/images\ntest: ../test/images"
    assert stems(save_text(tmp_path / "set/data.yaml", f"{keys}\nnames: [a]\nroboflow: {{}}")) == {"train": "a"}


@pytest.mark.parametrize(
    "shapes, expected",
    [
        ([("rectangle", [[60, 30], [40, 20]])], [BOX]),
        ([("rotation", [[50, 20], [60, 25], [50, 30], [40, 25]])], [BOX]),
        ([(None, [[40, 20], [60, 25], [50, 30]]), ("point", [[5, 5]])], [BOX]),
        ([("circle", [[50, 25], [53, 29]])], [[45, 20, 55, 30]]),
        ([("polygon", [[x, 20], [x + 5, 20], [x, 30]], ("group_id", 0)) for x in (40, 55)], [BOX]),
        ([("rectangle", [box[:2], box[2:]], ("group_id", 0)) for box in (BOX, TURNED)], [BOX, TURNED]),
        ([("polygon", [[1, 1], [9, 1], [9, 9]], ("label", "__ignore__"))], []),
    ],
)
def test_labelme_shapes(tmp_path, shapes, expected):
    save_labelme(save_photo(tmp_path / "a.jpg").with_suffix(".json"), *shapes)
    assert boxes(tmp_path) == expected


def test_labelme_files_in_a_folder_of_their_own(tmp_path, capsys):
    for name in ("train/a", "train/b", "val/a", "val/background"):
        save_photo(tmp_path / f"photos/{name}.jpg")
    for name, photo in {"train/a": "", "val/a": "", "train/renamed": "..\\b.jpg", "train/z": "z.jpg"}.items():
        save_labelme(tmp_path / f"json/{name}.json", ("rectangle", [BOX[:2], BOX[2:]]), photo=photo)
    assert [[len(each.labels) for each in part] for part in read(tmp_path).parts.values()] == [[1, 1], [1, 0]]
    assert "1 label file" in capsys.readouterr().out


def test_labels_in_a_second_format_never_become_background(tmp_path):
    save_text(tmp_path / "a.txt", ROW)
    save_text(tmp_path / "notes.json", '{"categories": [], "info": {}}')
    for name in "ab":
        save_labelme(save_photo(tmp_path / f"{name}.jpg").with_suffix(".json"), ("circle", [[9, 9], [5, 5]]))
    with pytest.raises(InputError, match=r"mixes formats.*b\.jpg only"):
        read(tmp_path)
    save_labelme(tmp_path / "b.json")
    assert boxes(tmp_path) == [BOX]
