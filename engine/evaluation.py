"""Running the predictor over labelled photos."""

from collections.abc import Iterable, Sequence

from ..data.samples import Sample
from ..utils.boxes import Detections
from ..utils.console import progress
from ..utils.defaults import SCORING_CONFIDENCE
from ..utils.names import ids_by_name
from ..utils.photos import read_photo
from ..utils.threads import prefetch_map
from .metrics import Metrics, score
from .nms import Thresholds
from .predictor import Predictor, Prepared
from .runtimes.base import Runtime


class Evaluator:
    """With `keep`, photos are decoded once, for scoring many networks of one image size."""

    def __init__(self, samples: Sequence[Sample], names: Sequence[str], workers: int, keep: bool = False) -> None:
        self.samples, self.names, self.workers, self.keep = samples, names, workers, keep
        self._kept: list[Prepared] = []

    def score(self, runtime: Runtime) -> Metrics:
        return self.score_detections(self.find(Predictor(runtime, Thresholds(confidence=SCORING_CONFIDENCE))))

    def score_detections(self, detections: Sequence[Detections]) -> Metrics:
        return score(detections, [sample.labels for sample in self.samples], self.names)

    def find(self, predictor: Predictor) -> list[Detections]:
        """Each photo's detections, under the data's class ids."""
        new_ids = ids_by_name(predictor.names, self.names)
        photos = progress(self._fitted(predictor), "Validating", len(self.samples))
        return [found.renumbered(new_ids) for _, found in predictor.predict_each(photos, lambda photo: photo)]

    def _fitted(self, predictor: Predictor) -> Iterable[Prepared]:
        photos = prefetch_map(lambda sample: predictor.fit(read_photo(sample.path)), self.samples, self.workers)
        # A second pass needs the whole photo, which is too much to keep.
        if self.keep and not self._kept and not any(predictor.zooms(sample.size) for sample in self.samples):
            self._kept = list(photos)
        return self._kept or photos
