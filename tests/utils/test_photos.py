import numpy as np
import pytest
from PIL import ExifTags, Image

from helpers import SHARED, STORED, needs_shared_data, save_photo
from yolov5_ke.utils.photos import UnreadablePhotoError, photo_size, read_photo


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation_reads_upright(tmp_path, orientation, suffix):
    upright, exif = read_photo(save_photo(tmp_path / "upright.png")), Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    path = tmp_path / f"stored{suffix}"
    Image.fromarray(STORED[orientation](upright)).save(path, exif=exif)
    assert photo_size(path) == (100, 50)
    assert np.abs(read_photo(path).astype(int) - upright).mean() < 6


@pytest.mark.parametrize(
    "mode, value", [("L", 128), ("RGBA", (128,) * 4), ("CMYK", (0, 0, 0, 127)), ("I;16", 128 << 8)]
)
def test_other_colour_modes_become_rgb(tmp_path, mode, value):
    Image.new(mode, (4, 2), value).save(tmp_path / "a.tif")
    assert read_photo(tmp_path / "a.tif").tolist() == [[[128] * 3] * 4] * 2


@pytest.mark.parametrize("mode, value", [("L", 128), ("CMYK", (0, 0, 0, 127))])
def test_grey_and_cmyk_jpegs(tmp_path, mode, value):
    Image.new(mode, (16, 8), value).save(tmp_path / "a.JPG")
    np.testing.assert_allclose(read_photo(tmp_path / "a.JPG"), np.full((8, 16, 3), 128), atol=1)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content, half: b"",
        lambda content, half: content[:half],
        lambda content, half: content[:half] + content[-2:],
        lambda content, half: content[:half] + bytes(40 * half),
        lambda content, half: content[:half] + content[-half // 2 :],
    ],
    ids=["empty", "cut", "cut and closed", "never written", "a stretch lost"],
)
def test_a_jpeg_that_lost_pixels_is_unreadable(tmp_path, damage):
    path = save_photo(tmp_path / "a.jpg", (400, 300))
    path.write_bytes(damage(path.read_bytes(), path.stat().st_size // 2))
    with pytest.raises(UnreadablePhotoError, match=r"a\.jpg"):
        read_photo(path)


@pytest.mark.parametrize("before_end, after_end", [(b"", b"trailer\xff\xd8"), (bytes(64), b"")])
def test_padding_and_trailers_are_harmless(tmp_path, before_end, after_end):
    path = save_photo(tmp_path / "a.jpg", (400, 300))
    clean, content = read_photo(path), path.read_bytes()
    path.write_bytes(content[:-2] + before_end + content[-2:] + after_end)
    assert np.array_equal(read_photo(path), clean)


def test_a_reduced_decode_is_never_smaller_than_asked(tmp_path):
    path = save_photo(tmp_path / "a.jpg", (1001, 333))
    assert [read_photo(path, side).shape[1] for side in (100, 200, 300, 600)] == [126, 251, 501, 1001]


@needs_shared_data
def test_a_dji_photo():
    (path,) = (path for path in (SHARED / "dji/photo").iterdir() if path.suffix.lower() == ".jpg")
    assert read_photo(path).shape[1::-1] == photo_size(path) == (4000, 2250)
