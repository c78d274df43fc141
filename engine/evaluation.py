"""Running the predictor over labelled photos."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from ..data.samples import Sample
from ..utils.boxes import Detections
from ..utils.console import progress
from ..utils.defaults import SCORING_CONFIDENCE
from ..utils.names import ids_by_name
from ..utils.photos import read_photo
from ..utils.threads import prefetch_map
from .metrics import Metrics, score
from .nms import Thresholds
from .predictor import Pipeline, Predictor, Prepared
from .runtimes.base import Runtime


@dataclass
class Evaluator:
    samples: Sequence[Sample]
    names: Sequence[str]
    workers: int
    pipeline: Callable[[Runtime, Thresholds], Pipeline] = Predictor
    keep: bool = False
    """Decode the photos once, for scoring many networks of one image size."""
    _kept: list[Prepared] = field(default_factory=list)

    def score(self, runtime: Runtime) -> Metrics:
        return self.score_detections(self.detect(self.pipeline(runtime, Thresholds(confidence=SCORING_CONFIDENCE))))

    def score_detections(self, detections: Sequence[Detections]) -> Metrics:
        return score(detections, [sample.labels for sample in self.samples], self.names)

    def detect(self, pipeline: Pipeline) -> list[Detections]:
        """Each photo's detections, under the data's class ids."""
        new_ids = ids_by_name(pipeline.names, self.names)
        photos = progress(self._kept or self._prepared(pipeline), "Validating", len(self.samples))
        return [each.renumbered(new_ids) for _, each in pipeline.predict_each(photos, lambda photo: photo)]

    def _prepared(self, pipeline: Pipeline) -> Iterator[Prepared]:
        kept = []
        for photo in prefetch_map(lambda sample: pipeline.prepare(read_photo(sample.path)), self.samples, self.workers):
            if self.keep and photo.image is None:  # whole photos are too much to keep
                kept.append(photo)
            yield photo
        self._kept = kept if len(kept) == len(self.samples) else []
