"""For weights with no reader: the detector sees each string again, cut from the full-resolution photo."""

import numpy as np

from ..data.association import with_string_ids
from ..engine.letterbox import Letterboxed, letterbox
from ..engine.nms import Thresholds, nms
from ..engine.predictor import Predictor, Prepared
from ..utils.boxes import Array, Detections, box_iou, centres, sides
from ..utils.photos import round_up, size_of
from .close_ups import reading_scales
from .finder import FAINTEST, FirstPass, is_strip

_WORTH_READING, _TRUSTED = 0.1, 0.4
_CONTEXT_PIXELS = 28
_OFF_STRING = 0.25
_NEARER_BY = 1.25
# Weights that never saw a close-up know strings at about half its length.
_WHOLE_PHOTO_READING = 0.55
_FIRST_PASS_WEIGHT = 0.3
# A pass counts most for damage that it shows at the size, in pixels, at which the network judges best.
_CLARITY_BY_SIZE = (8, 16, 30, 56, 100, 170), (0.02, 0.3, 1, 1, 0.3, 0.1)


def second_pass(detector: Predictor, photo: Prepared, first: FirstPass) -> Detections:
    assert photo.image is not None
    runtime, faint = detector.runtime, Thresholds(FAINTEST, detector.thresholds.iou)
    strings = first.strings[first.strings.confidence > _WORTH_READING]
    if len(strings) and is_strip(photo.size, runtime.imgsz):
        strings = Detections.of([0, 0, *photo.size], [0])  # however its pieces were boxed
    # A small photo has been seen at full size already, so its strings are enlarged a little.
    most = max(1, _NEARER_BY * min(photo.inputs[-1].scale, 1))
    imgsz = runtime.imgsz * (1 if runtime.card.close_ups else _WHOLE_PHOTO_READING)
    scales = np.maximum(reading_scales(strings.xyxy, round(imgsz), most), photo.inputs[0].scale)
    crops = [_close_up(photo.image, *pair, runtime.stride) for pair in zip(strings.xyxy, scales, strict=True)]

    is_read = np.array([bool(each.kind) for each in runtime.card.classes])
    near = [seen[is_read[seen.class_id]] for seen in detector.detect(crops, faint, vote=True)]
    damage = _fused([*photo.inputs, *crops], [*first.damage, *near], strings, faint)
    return with_string_ids(
        nms(Detections.joined([first.strings, damage, first.others]).by_confidence(), faint), runtime.card.classes
    )


def _fused(passes: list[Letterboxed], seen: list[Detections], strings: Detections, faint: Thresholds) -> Detections:
    """The weighted mean over the passes that had each spot in view, with 0 for a miss. The close-ups come last."""
    damage = nms(Detections.joined(seen).by_confidence(), faint)
    on_string = box_iou(damage.xyxy, strings.xyxy, over_first=True) * np.minimum(strings.confidence / _TRUSTED, 1)
    weights = np.column_stack([np.full((len(damage), len(passes) - len(strings)), _FIRST_PASS_WEIGHT), on_string])
    weights *= np.interp(sides(damage.xyxy).max(1, keepdims=True) * [each.scale for each in passes], *_CLARITY_BY_SIZE)
    votes, corners = np.zeros(len(damage)), np.zeros((len(damage), 4))
    for weight, own in zip(weights.T, seen, strict=True):
        if len(own):
            agreement = (
                (box_iou(damage.xyxy, own.xyxy) > faint.iou)
                * (damage.class_id[:, None] == own.class_id)
                * own.confidence
            )
            vote = weight * agreement.max(1) + 1e-12
            votes, corners = votes + vote, corners + vote[:, None] * own.xyxy[agreement.argmax(1)]
    confidence = votes / weights.sum(1) * on_string.max(1, initial=_OFF_STRING)
    return Detections.of(corners / votes[:, None], damage.class_id, confidence)


def _close_up(image: Array, string: Array, scale: float, stride: int) -> Letterboxed:
    """The window grows to fill the canvas, since the photo is better context than padding."""
    photo = np.array(size_of(image))
    wanted = np.array([round_up(side, stride) for side in sides(string) * scale + 2 * _CONTEXT_PIXELS])
    size = np.minimum(wanted / scale, photo).astype(int)
    start = (centres(string) - size / 2).round().clip(0, photo - size).astype(int)
    return letterbox(image, scale, stride, np.concatenate([start, start + size]))
