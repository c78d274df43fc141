import numpy as np
import pytest
from PIL import Image

import yolov5_ke
from helpers import contents, save_text
from yolov5_ke.data.render.designs import choose_design
from yolov5_ke.data.render.light import choose_light
from yolov5_ke.data.render.scene import render_plain_scene, render_scene
from yolov5_ke.data.render.sets import SetPlan, draw_set
from yolov5_ke.data.render.stage import Stage
from yolov5_ke.data.render.strings import BROKEN, DEFECT, FLASHOVER, STRING, draw_chain, lay_spine
from yolov5_ke.data.render.tower import render_tower
from yolov5_ke.data.render.unit import Units
from yolov5_ke.data.sensor import add_noise
from yolov5_ke.utils.boxes import box_iou
from yolov5_ke.utils.photos import find_photos, read_photo

MAGENTA = 255, 0, 255


def chain(states, tilt=0.0, heading=0.0, seed=0):
    rng = np.random.default_rng(seed)
    stage = Stage(np.full((400, 400, 3), MAGENTA, np.uint8))
    units = Units(rng, choose_design(rng, "porcelain"), choose_light(rng), tilt, heading, 60)
    spine = lay_spine(rng, units, len(states), 0).beside(np.zeros(2))
    spine.centres[:] += 200
    draw_chain(stage, rng, units, spine, np.array(states))
    return stage, spine


def test_a_series_is_the_same_on_any_number_of_threads():
    runs = [yolov5_ke.render(count=6, imgsz=96, workers=workers).folder for workers in (0, 2)]
    other = yolov5_ke.render(count=6, imgsz=96, seed=1).folder
    assert sorted(contents(runs[0]).values()) == sorted(contents(runs[1]).values()) != sorted(contents(other).values())


def test_varied_scenes_hold_every_class_and_only_the_damage_asked_for():
    def classes(**asked):
        return {i for number in range(25) for i in render_scene(0, number, (320, 240), **asked).labels.class_id}

    assert classes() == {STRING, DEFECT, BROKEN, FLASHOVER}
    assert classes(damage=[BROKEN]) == {STRING, BROKEN}


def test_every_plain_defect_lies_on_a_string():
    scenes = [render_plain_scene(0, number, (128, 96)).labels for number in range(30)]
    inside = [box_iou(s.xyxy[s.class_id == DEFECT], s.xyxy[s.class_id == STRING], True).max(1) for s in scenes]
    assert 10 < len(np.concatenate(inside)) < 45 and np.concatenate(inside).min() > 0.7


@pytest.mark.parametrize("tilt, heading", [(0, 0), (0.7, 0.8), (-1.2, 2.0), (-0.4, np.pi / 2)])
def test_a_strings_box_is_tight_about_its_discs(tilt, heading):
    rng = np.random.default_rng(1)
    stage = Stage(np.zeros((500, 500, 3), np.uint8))
    units = Units(rng, choose_design(rng, "porcelain"), choose_light(rng), tilt, heading, 50)
    draw_set(stage, rng, units, SetPlan(10, 1, False, 0, is_plain=True), np.array([250.0, 250]))
    (left, top, right, bottom), *others = stage.finish().labels.xyxy.astype(int)
    drawn = stage.layers > 0
    edges = drawn[top:bottom, left : left + 6], drawn[top:bottom, right - 6 : right], drawn[top : top + 6, left:right]
    assert not others and all(edge.any() for edge in edges)
    assert drawn[top:bottom, left:right].sum() > 0.75 * drawn.sum()  # the rest is caps and fittings


def test_a_missing_disc_leaves_a_gap_and_its_box_takes_in_both_neighbours():
    sound, bare = (chain([STRING, STRING, state, STRING, STRING]) for state in (STRING, DEFECT))
    (x, y), before, after = (sound[1].centres[index].astype(int) for index in (2, 1, 3))
    assert sound[0].layers[y + 25, x : x + 12].any() and not bare[0].layers[y + 25, x : x + 12].any()
    ((left, top, right, bottom),) = bare[0].finish().labels.xyxy
    assert left < before[0] + 3 and right > after[0] and 60 < bottom - top < 75


@pytest.mark.parametrize("damage", [BROKEN, FLASHOVER])
def test_the_label_is_where_the_image_changed(damage):
    checked = 0
    for seed in range(6):
        sound, damaged = (chain([state, STRING, STRING], -0.5, 1.0, seed)[0] for state in (STRING, damage))
        changed = np.abs(sound.image.astype(int) - damaged.image).max(2) > 15
        for left, top, right, bottom in damaged.finish().labels.xyxy.astype(int):
            checked += 1
            assert changed[top:bottom, left:right].mean() > 0.12
    assert checked >= 4


def test_damage_behind_steel_is_not_labelled():
    stage, spine = chain([STRING, STRING, DEFECT, STRING, STRING])
    stage.bar(spine.centres[2] - (0, 100), spine.centres[2] + (0, 100), 40, np.zeros(3))
    assert not len(stage.finish().labels)


def test_a_tower_has_six_strings():
    scene = render_tower(0, 0, (1600, 900))
    assert scene.image.shape == (900, 1600, 3) and (scene.labels.class_id == STRING).sum() == 6


@pytest.mark.parametrize("is_labelled", [True, False])
def test_backgrounds_come_from_photos_without_what_is_labelled_on_them(tmp_path, is_labelled):
    photo = np.full((300, 400, 3), (0, 0, 255), np.uint8)
    if is_labelled:
        photo[200:, 100:300] = 255, 0, 0
        save_text(tmp_path / "own/a.txt", "0 0.5 0.835 0.5 0.33")
    (tmp_path / "own").mkdir(exist_ok=True)
    Image.fromarray(photo).save(tmp_path / "own/a.png")
    folder = yolov5_ke.render(count=10, imgsz=96, style="plain", backgrounds=tmp_path / "own").folder
    images = np.array([read_photo(path) for path in find_photos(folder)], int)
    assert (images[..., 2] - images[..., 0] > 150).mean() > 0.3
    assert (images[..., 0] - images[..., 1] > 170).mean() < 0.002


def test_noise_has_the_spread_and_the_gain_asked_for():
    noisy = add_noise(np.full((600, 700, 3), 200, np.uint8), np.random.default_rng(0), 5, 0.25)
    assert noisy.mean() == pytest.approx(50, abs=0.2) and noisy.std() == pytest.approx(5, abs=0.2)
