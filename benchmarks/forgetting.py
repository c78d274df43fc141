"""What fine-tuning on a new class alone costs the shipped classes. The new class is nests, drawn on CPLID's photos.

python -m benchmarks.forgetting --data FOLDER [--time 90s]
"""

import tempfile
from pathlib import Path

import cv2
import numpy as np
import tyro

import yolov5_ke
from yolov5_ke.data.dataset import load_dataset
from yolov5_ke.utils.photos import read_photo, size_of, write_photo

PHOTOS = {"train": 80, "val": 20}
TWIGS = 150


def write_nests(cplid: Path, folder: Path) -> Path:
    rng, dataset = np.random.default_rng(0), load_dataset([str(cplid)], "unseen")
    for part, count in PHOTOS.items():
        samples = dataset.part(part)
        for kind in ("images", "labels"):
            (folder / kind / part).mkdir(parents=True)
        for index in rng.choice(len(samples), count, replace=False):
            image = read_photo(samples[index].path)
            size = np.array(size_of(image))
            middle, radii = rng.uniform(0.15, 0.85, 2) * size, rng.uniform(35, 80) * np.array([1, 0.7])
            for start, end in (middle + rng.normal(0, 0.45, (TWIGS, 2, 2)).clip(-1, 1) * radii).astype(int).tolist():
                cv2.line(image, start, end, (rng.uniform(0.3, 1.3) * np.array([130, 100, 70])).tolist(), 2, cv2.LINE_AA)
            write_photo(folder / f"images/{part}/{index}.jpg", image)
            numbers = " ".join(f"{each:.4f}" for each in (*middle / size, *2 * radii / size))
            (folder / f"labels/{part}/{index}.txt").write_text(f"0 {numbers}")
    (folder / "data.yaml").write_text("train: images/train\nval: images/val\nnames: [nest]\n")
    return folder / "data.yaml"


def main(data: Path, weights: str = "insulators", time: str = "90s") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        nests = write_nests(data / "cplid", Path(scratch) / "nests")
        tuned = yolov5_ke.train(weights=weights, data=nests, time=time, project=scratch, noplots=True)
        before, after = (
            yolov5_ke.val(weights=each, data=data / "idd", project=scratch, noplots=True).metrics.map50
            for each in (weights, tuned.weights)
        )
    assert tuned.metrics
    print(f"IDD mAP@0.5: {100 * before:.1f} before, {100 * after:.1f} after. Nests: {100 * tuned.metrics.map50:.1f}")


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
