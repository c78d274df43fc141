import itertools

import numpy as np
import pytest
import torch
from PIL import Image

from yolov5_ke.data.recipe import load_recipe
from yolov5_ke.data.samples import make_sample
from yolov5_ke.data.whole_photos import WholePhotoLoader
from yolov5_ke.utils.boxes import to_corners

STILL = dict.fromkeys(("mosaic", "scale", "translate", "degrees", "quarter_turn", "fliplr", "flipud"), 0)
TRUE_COLOUR = dict.fromkeys(("hsv_h", "hsv_s", "hsv_v"), 0)


@pytest.fixture
def samples(tmp_path):
    """Black photos of two shapes, each with one labelled red box."""
    made = []
    for number in range(8):
        photo, box = Image.new("RGB", (256, 192 if number else 128)), (70 + 5 * number, 40, 170, 100)
        photo.paste((255, 0, 0), box)
        photo.save(tmp_path / f"{number}.png")
        made.append(make_sample(tmp_path / f"{number}.png", photo.size, [(1, *box)]))
    return made


def make_batches(samples, held=True, **changes):
    batches = WholePhotoLoader(samples, load_recipe(batch_size=4, **changes), 128, 32, 0, torch.device("cpu"))
    if held:
        batches.cache(workers=2)
    return batches


@pytest.mark.parametrize("held", [True, False])
def test_labels_follow_the_pixels_through_mosaic_turns_and_flips(samples, held):
    batches = make_batches(samples, held, mosaic=0.7, degrees=0, quarter_turn=0.5, **TRUE_COLOUR)
    shared = red_pixels = boxed_pixels = 0
    for batch in itertools.islice(batches.stream(workers=2), 10):
        red = ((batch.images[:, 0] - batch.images[:, 1]) > 0.5).numpy()
        boxed, targets = np.zeros_like(red), batch.targets.numpy()
        for image, (x1, y1, x2, y2) in zip(targets[:, 0], to_corners(targets[:, 2:]).round().astype(int), strict=True):
            boxed[int(image), y1:y2, x1:x2] = True
        shared, red_pixels, boxed_pixels = (
            shared + (red & boxed).sum(),
            red_pixels + red.sum(),
            boxed_pixels + boxed.sum(),
        )
    assert shared / boxed_pixels > 0.99
    assert shared / red_pixels > 0.97  # slivers at the canvas's edge lose their labels


def test_with_nothing_to_change_a_image_is_its_photo_on_a_rectangular_canvas(samples):
    batches = make_batches(samples[1:2], **STILL, **TRUE_COLOUR)
    batch = next(batches.stream())
    assert batch.images.shape == (4, 3, 96, 128)
    assert batch.images.is_contiguous(memory_format=torch.channels_last)
    torch.testing.assert_close(
        batch.images[0].permute(1, 2, 0), batches.tiles.take(np.array([0]))[0] / 255, atol=1e-4, rtol=0
    )
    assert batch.targets[0].tolist() == [0, 1, 61.25, 35, 47.5, 30]


def test_a_batch_depends_only_on_its_step(samples):
    later = next(make_batches(samples).stream(first_step=3))
    fourth = list(itertools.islice(make_batches(samples).stream(), 4))[3]
    assert torch.equal(later.images, fourth.images)
    assert torch.equal(later.targets, fourth.targets)


def test_an_epoch_shows_each_photo_once(samples):
    epoch = itertools.islice(make_batches(samples, held=False, **STILL).stream(), 2)
    assert len({width for batch in epoch for width in batch.targets[:4, 4].tolist()}) == 8


def test_mixup_keeps_both_images_labels(samples):
    targets = next(make_batches(samples, mixup=1, **STILL).stream()).targets
    assert targets[targets[:, 4] > 0, 0].long().bincount().tolist() == [2, 2, 2, 2]
