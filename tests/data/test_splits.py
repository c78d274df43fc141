from PIL import ExifTags, Image, ImageEnhance

import yolov5_ke
from helpers import save_photo, save_text
from yolov5_ke.data.dataset import load_dataset
from yolov5_ke.data.splits import count_leaks


def labelled_photo(folder, name, seed, change=lambda photo: photo, latitude=None):
    path, exif = save_photo(folder / f"{name}.jpg", (160, 120), seed), Image.Exif()
    if latitude:
        exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (latitude, 0.0, 0.0), 3: "E", 4: (117.0, 0.0, 0.0)}
    with Image.open(path) as photo:
        change(photo.copy()).save(path, exif=exif)
    save_text(folder / f"{name}.txt", "0 .5 .5 .2 .2")


def prefixes(folder):
    dataset = load_dataset([str(folder)])
    return [{sample.path.stem.split("-")[0] for sample in dataset.part(part)} for part in ("train", "val")]


def test_flips_and_near_duplicates_stay_together(tmp_path):
    changes = [
        lambda photo: photo,
        lambda photo: photo.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
        lambda photo: photo.rotate(180).resize((120, 90)),
        lambda photo: ImageEnhance.Brightness(photo).enhance(0.6).crop((2, 1, 160, 120)),
    ]
    for seed in range(10):
        for number, change in enumerate(changes):
            labelled_photo(tmp_path, f"{seed}-{number}", seed, change)
    train, val = prefixes(tmp_path)
    assert (len(train), len(val), train & val) == (8, 2, set())


def test_a_sites_photos_stay_together(tmp_path):
    for site in range(5):
        for shot in range(4):
            labelled_photo(tmp_path, f"{site}-{shot}", 4 * site + shot, latitude=39 + site / 100 + shot / 5000)
    train, val = prefixes(tmp_path)
    assert (len(train), len(val), train & val) == (4, 1, set())


def test_a_single_site_is_split_with_a_warning(tmp_path, capsys):
    for shot in range(10):
        labelled_photo(tmp_path, f"{shot}", shot, latitude=39.0)
    assert [len(part) for part in prefixes(tmp_path)] == [8, 2]
    assert "too few sites" in capsys.readouterr().out


def test_a_given_split_that_leaks_is_reported(tmp_path, quick, capsys):
    for part, seeds in (("train", range(6)), ("val", range(4, 9))):
        for seed in seeds:
            labelled_photo(tmp_path / "set" / part, f"{part}{seed}", seed)
    yolov5_ke.train(**quick | {"data": "set"}, epochs=1)
    assert "2 of the 5 validation photos have a copy" in capsys.readouterr().out


def test_distinct_scenes_are_no_leak(learned):
    assert count_leaks(*load_dataset([str(learned[1])]).parts.values()) == 0


def test_two_flights_of_one_line_are_split_together(tmp_path):
    for flight, sites in (("may", range(5)), ("june", range(4, -1, -1))):
        for order, site in enumerate(sites):
            labelled_photo(tmp_path / flight, f"{order}-{site}", 10 * len(flight) + site, latitude=39 + site / 100)
    train, val = load_dataset(["may", "june"]).parts.values()
    assert len(val) == 2 and val[0].path.stem[-1] == val[1].path.stem[-1]
    assert (count_leaks(train, val), count_leaks([*train, val[0]], val[1:])) == (0, 1)
