import itertools

import numpy as np
import pytest
import torch
from PIL import Image

from yolov5_ke import InputError
from yolov5_ke.data.classes import default_classes
from yolov5_ke.data.recipe import load_recipe
from yolov5_ke.data.samples import make_sample
from yolov5_ke.inspection.close_ups import reading_scales
from yolov5_ke.inspection.samples.windows import WindowLoader
from yolov5_ke.utils.boxes import to_corners

STEADY = {"hsv_h": 0, "hsv_s": 0, "hsv_v": 0, "degrees": 0, "batch_size": 4, "crop": 128}


@pytest.fixture
def photo(tmp_path):
    """A red mark of 40 pixels on a green string of 400, in a large black photo."""
    image = np.zeros((1200, 1600, 3), np.uint8)
    image[500:560, 300:700], image[510:550, 600:640] = (0, 255, 0), (255, 0, 0)
    Image.fromarray(image).save(tmp_path / "a.png")
    return make_sample(tmp_path / "a.png", (1600, 1200), [(0, 300, 500, 700, 560), (1, 600, 510, 640, 550)])


def windows(photo, names=("insulator", "defect"), **changes):
    return WindowLoader(
        [photo], load_recipe(**{**STEADY, **changes}), 160, 32, 0, torch.device("cpu"), default_classes(names)
    )


def test_a_string_is_read_at_one_length_unless_it_is_small_or_thin():
    strings = np.array([[0, 0, 1000, 300], [0, 0, 100, 300], [0, 0, 2048, 128]])
    assert reading_scales(strings, 400).tolist() == pytest.approx([0.48, 1, 50 / 128])


def test_close_ups_show_damage_at_the_reading_scale_and_labels_follow_the_pixels(photo):
    sides = []
    for batch in itertools.islice(windows(photo, close_ups=1, scale=0, quarter_turn=0.5).stream(), 6):
        for number, _, *box in batch.targets[batch.targets[:, 1] == 1].tolist():
            left, top, right, bottom = to_corners(np.array(box)).round().astype(int)
            assert batch.images[int(number), 0, top:bottom, left:right].mean() > 0.85
            sides.append(max(box[2:]))
    assert len(sides) > 15 and np.median(sides) == pytest.approx(40 * 1.2 * 160 / 400, abs=0.5)


def test_far_views_are_at_the_first_crops_scale(photo):
    sizes = windows(photo, scale=0, quarter_turn=0, mosaic=0).label_sizes(40)
    assert sizes[:, 0].max() == pytest.approx(40)


@pytest.mark.parametrize("share", [0, 0.3, 0.8])
def test_rendered_scenes_take_their_share(photo, share):
    batches = windows(photo, rendered=share, mosaic=0)
    images = sum(len(batch.images) for batch in itertools.islice(batches.stream(), 25))
    reused, rendered, *_ = batches.scenes.take.cache_info()
    assert (reused + rendered) / images == pytest.approx(share, abs=0.1) and reused >= rendered


def test_a_image_depends_only_on_its_step_and_index(photo):
    whole, part = (windows(photo, rendered=0.5, low_light=0.5, close_ups=0.5) for _ in range(2))
    part.indices = range(1, 4, 2)
    third = next(itertools.islice(whole.stream(), 2, None))
    assert torch.equal(next(part.stream(2)).images, third.images[1::2])


def test_worker_processes_load_the_same_batches_and_closing_the_mosaic_takes_effect_at_once(photo):
    def images(device):
        loader, seen = windows(photo, rendered=0.5, mosaic=1), []
        loader.device, loader.collate = torch.device(device), lambda _, loaded: [image for image, _ in loaded]
        stream = loader.stream(workers=2)
        for loader.mosaic in (True, True, False):
            seen.append(next(stream))
        return np.array(seen)

    assert np.array_equal(images("cpu"), images("meta"))  # on any device but the CPU, workers are processes


def test_scenes_need_a_class_for_their_strings(photo):
    with pytest.raises(InputError, match="a class of strings"):
        windows(photo, ("cat", "dog"), rendered=0.5)
