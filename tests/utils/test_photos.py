import numpy as np
import pytest
from PIL import ExifTags, Image

from helpers import SHARED, needs_shared_data, save_photo
from yolov5_ke.utils.photos import UnreadablePhotoError, photo_size, read_photo

# How an upright picture is stored under each EXIF orientation.
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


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


@pytest.mark.parametrize("share", [0, 0.3, 0.9])
def test_a_cut_off_jpeg_is_unreadable(tmp_path, share):
    path = save_photo(tmp_path / "a.jpg", (400, 300))
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(UnreadablePhotoError, match=r"a\.jpg"):
        read_photo(path)


@needs_shared_data
def test_a_dji_photo():
    (path,) = (path for path in (SHARED / "dji/photo").iterdir() if path.suffix.lower() == ".jpg")
    assert read_photo(path).shape[1::-1] == photo_size(path) == (4000, 2250)
