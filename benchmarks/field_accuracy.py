"""The model card's figures, with detect.py's default settings.

    python -m benchmarks.field_accuracy --cplid FOLDER --idd FOLDER --strips FOLDER [--weights W] [--zoom off]

The confidence is lowered only to compute AP. The towers are rendered for the run, from a seed that training never uses.
"""

import logging
from collections.abc import Iterable
from typing import Literal

import numpy as np
import tyro

from yolov5_ke.commands.detect import make_inspector
from yolov5_ke.commands.detect_options import DetectOptions
from yolov5_ke.data.dataset import load_dataset
from yolov5_ke.data.render.strings import DEFECT, NAMES, STRING
from yolov5_ke.data.render.tower import render_tower
from yolov5_ke.data.sensor import add_noise
from yolov5_ke.engine.metrics import Metrics, score
from yolov5_ke.engine.position_score import score_positions
from yolov5_ke.utils.boxes import Array, Detections
from yolov5_ke.utils.console import log, table
from yolov5_ke.utils.defaults import SCORING_CONFIDENCE
from yolov5_ke.utils.names import ids_by_name
from yolov5_ke.utils.photos import read_photo

DUSK_GAIN, DUSK_NOISE = 0.25, 5
TOWER_SEED = 2027


def both_maps(metrics: Metrics) -> str:
    return f"{100 * metrics.map50:.1f} / {100 * metrics.map:.1f}"


def by_position(detections: list[Detections], labels: list[Detections]) -> str:
    result = score_positions(detections, labels, DEFECT, DetectOptions.conf_thres)
    return f"{100 * result.ap:.1f}, {100 * result.recall:.1f}, {result.false_positives_per_photo:.2f}"


def main(
    cplid: str,
    idd: str,
    strips: str,
    weights: str = "insulators",
    zoom: Literal["auto", "on", "off"] = "auto",
    towers: int = 40,
) -> None:
    log.setLevel(logging.ERROR)
    predictor = make_inspector(
        DetectOptions(weights=weights, zoom=zoom, conf_thres=SCORING_CONFIDENCE), many_photos=True
    )

    def find(photos: Iterable[tuple[Array, Detections]]) -> tuple[list[Detections], list[Detections]]:
        fitted = ((predictor.prepare(image), labels) for image, labels in photos)
        done = [(found, pair[1]) for pair, found in predictor.predict_each(fitted, lambda pair: pair[0])]
        return [found.renumbered(ids_by_name(predictor.names, NAMES)) for found, _ in done], [
            labels for _, labels in done
        ]

    def photos(folder: str, part: str = "val") -> Iterable[tuple[Array, Detections]]:
        return (
            (read_photo(each.path), each.labels)
            for each in load_dataset([folder], "unseen").renumbered(NAMES).part(part)
        )

    detections, labels = find(photos(cplid))
    sound = [found for found, truth in zip(detections, labels, strict=True) if DEFECT not in truth.class_id]
    false = sum(
        int(((found.class_id != STRING) & (found.confidence > DetectOptions.conf_thres)).sum()) for found in sound
    )
    rng = np.random.default_rng(0)
    dusk = find((add_noise(image, rng, DUSK_NOISE, DUSK_GAIN), truth) for image, truth in photos(cplid))
    porcelain = score(*find(photos(idd)), NAMES).classes
    scenes = (render_tower(TOWER_SEED, number, (4000, 2250)) for number in range(towers))
    rows = [
        ["CPLID unseen: mAP@0.5 / @0.5:0.95", both_maps(score(detections, labels, NAMES))],
        ["The same, dark and noisy", both_maps(score(*dusk, NAMES))],
        [f"False damage on its {len(sound)} sound photos", str(false)],
        ["IDD: AP@0.5 of broken, flashover", ", ".join(f"{100 * porcelain[name].ap50:.1f}" for name in NAMES[2:])],
        ["Strips: position AP, recall, false finds a photo", by_position(*find(photos(strips, "all")))],
    ]
    if towers:
        rows.append([f"{towers} rendered towers: the same", by_position(*find((s.image, s.labels) for s in scenes))])
    print(table(rows))


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
