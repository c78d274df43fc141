"""How often a missing disc gets the right number, on rendered towers from a seed that training never uses."""

from dataclasses import dataclass

import numpy as np

from yolov5_ke.data.render.stage import Scene
from yolov5_ke.data.render.strings import DEFECT
from yolov5_ke.data.render.tower import render_tower
from yolov5_ke.inspection.columns import DISC, DISCS
from yolov5_ke.inspection.inspector import Inspector
from yolov5_ke.utils.boxes import Detections, centres
from yolov5_ke.utils.defaults import CONFIDENCE

SEED, TOWERS, SIZE = 2027, 100, (3000, 1688)


@dataclass
class Numbering:
    missing: int = 0
    """Gaps in plain view, on chains with both ends in view. One that was not detected counts as wrong."""
    given: int = 0
    right: int = 0

    def add(self, scene: Scene, found: Detections) -> None:
        found = found[(found.class_id == DEFECT) & (found.confidence > CONFIDENCE)]
        for truth in (each for string in scene.strings for each in string.chains if all(each.ends_show)):
            chain = truth.chain
            for index in np.flatnonzero((chain.states == DEFECT) & (truth.visibility > 0.5)).tolist():
                self.missing += 1
                distances = np.linalg.norm(centres(found.xyxy) - chain.centres[index], axis=1)
                if distances.min(initial=np.inf) < chain.diameters[index] / 2:
                    said = [found.column(name)[distances.argmin()] for name in (DISC, DISCS)]
                    self.given += bool(np.isfinite(said).all())
                    self.right += said == [index + 1, len(chain.states)]


def score_numbering(inspector: Inspector, towers: int = TOWERS) -> Numbering:
    result = Numbering()
    scenes = (render_tower(SEED, number, SIZE) for number in range(towers))
    damaged = (scene for scene in scenes if DEFECT in scene.labels.class_id)
    for (scene, _), found in inspector.predict_each(
        ((s, inspector.prepare(s.image)) for s in damaged), lambda pair: pair[1]
    ):
        result.add(scene, found)
    return result
