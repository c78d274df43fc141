"""The shipped models' figures, with detect.py's default settings.

    python -m benchmarks.field_accuracy --data FOLDER [--weights W] [--zoom off] [--only tower strips]

FOLDER holds cplid, idd, idd-large, bundles, tower and strips. The confidence is lowered only to compute AP.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import tyro

from yolov5_ke.commands.detect import make_inspector
from yolov5_ke.commands.detect_options import DetectOptions
from yolov5_ke.data.dataset import load_dataset
from yolov5_ke.data.render.strings import BROKEN, DEFECT, NAMES, STRING
from yolov5_ke.data.sensor import add_noise
from yolov5_ke.engine.metrics import score
from yolov5_ke.engine.position_score import score_positions
from yolov5_ke.inspection.inspector import Inspector
from yolov5_ke.utils.boxes import Array, Detections
from yolov5_ke.utils.console import log, table
from yolov5_ke.utils.defaults import CONFIDENCE, SCORING_CONFIDENCE
from yolov5_ke.utils.names import ids_by_name
from yolov5_ke.utils.photos import read_photo

from .disc_numbers import score_numbering

DUSK_GAIN, DUSK_NOISE = 0.25, 5
TRAINED_BUNDLES = Path(__file__).with_name("bundles-train.txt").read_text().split()
Photos = Iterable[tuple[Array, Detections]]
Rows = Iterator[tuple[str, str]]


@dataclass(frozen=True)
class Benchmark:
    inspector: Inspector
    data: Path

    def photos(self, name: str) -> Photos:
        samples = load_dataset([str(self.data / name)], "unseen").renumbered(NAMES).part("val")
        unseen = (each for each in samples if name != "bundles" or each.path.name not in TRAINED_BUNDLES)
        return ((read_photo(each.path), each.labels) for each in unseen)

    def detect(self, photos: Photos) -> tuple[list[Detections], list[Detections]]:
        prepared = ((self.inspector.prepare(image), labels) for image, labels in photos)
        done = [(found, pair[1]) for pair, found in self.inspector.predict_each(prepared, lambda pair: pair[0])]
        ids = ids_by_name(self.inspector.names, NAMES)
        return [found.renumbered(ids) for found, _ in done], [labels for _, labels in done]

    def missing_discs(self, name: str) -> Rows:
        found, labels = self.detect(self.photos(name))
        result = score_positions(found, labels, DEFECT, CONFIDENCE)
        figures = f"{100 * result.ap:.1f}, {100 * result.recall:.1f}, {result.false_positives_per_photo:.2f}"
        yield f"{name}: position AP, recall, false positives a photo", figures
        yield f"{name}: broken or flashover findings", str(count(found, lambda ids: ids >= BROKEN))

    def surfaces(self, name: str) -> Rows:
        classes = score(*self.detect(self.photos(name)), NAMES).classes
        yield (
            f"{name}: AP@0.5 of {', '.join(classes)}",
            ", ".join(f"{100 * each.ap50:.1f}" for each in classes.values()),
        )

    def cplid(self, name: str) -> Rows:
        rng, photos = np.random.default_rng(0), self.photos("cplid")
        dark = ((add_noise(image, rng, DUSK_NOISE, DUSK_GAIN), labels) for image, labels in photos)
        found, labels = self.detect(dark if name == "dusk" else photos)
        metrics = score(found, labels, NAMES)
        sound = [each for each, truth in zip(found, labels, strict=True) if DEFECT not in truth.class_id]
        yield f"{name}: mAP@0.5 / @0.5:0.95", f"{100 * metrics.map50:.1f} / {100 * metrics.map:.1f}"
        yield f"{name}: false positives on its {len(sound)} sound photos", str(count(sound, lambda ids: ids != STRING))

    def numbers(self, name: str) -> Rows:
        result = score_numbering(self.inspector)
        figures = f"{100 * result.right / result.missing:.1f}, {100 * result.right / max(result.given, 1):.1f}"
        yield f"disc and discs right, of {result.missing} rendered gaps and of those given", figures


TESTS: dict[str, Callable[[Benchmark, str], Rows]] = {
    **dict.fromkeys(("tower", "bundles", "strips"), Benchmark.missing_discs),
    **dict.fromkeys(("idd", "idd-large"), Benchmark.surfaces),
    **dict.fromkeys(("cplid", "dusk"), Benchmark.cplid),
    "numbers": Benchmark.numbers,
}


def count(photos: Iterable[Detections], is_counted: Callable[[Array], Array]) -> int:
    return sum(int((is_counted(each.class_id) & (each.confidence > CONFIDENCE)).sum()) for each in photos)


def main(
    data: Path,
    weights: str = "insulators",
    zoom: Literal["auto", "on", "off"] = "auto",
    only: tuple[str, ...] = tuple(TESTS),
) -> None:
    log.setLevel(logging.ERROR)
    inspector = make_inspector(
        DetectOptions(weights=weights, zoom=zoom, conf_thres=SCORING_CONFIDENCE), many_photos=True
    )
    print(table([row for name in only for row in TESTS[name](Benchmark(inspector, data), name)]))


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
