"""Accuracy against the network's latency, for the shipped models and the peer."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from yolov5_ke.commands.detect_options import DetectOptions
from yolov5_ke.data.dataset import load_dataset
from yolov5_ke.data.render.strings import DEFECT, NAMES
from yolov5_ke.engine.evaluation import Evaluator
from yolov5_ke.engine.nms import Thresholds
from yolov5_ke.engine.position_score import score_positions
from yolov5_ke.engine.runtimes.base import Runtime
from yolov5_ke.inspection.inspector import Inspector
from yolov5_ke.utils.console import table
from yolov5_ke.utils.defaults import SCORING_CONFIDENCE

_MEASURES = ("CPLID unseen, mAP@0.5", "CPLID unseen, mAP@0.5:0.95", "Other lines, position AP")


def show_trade_off(
    runtimes: Mapping[str, Runtime], latencies: Mapping[str, float], cplid: str, strips: str, plot: Path
) -> None:
    """Each model is scored as `detect.py` would run it, so ours take their second pass."""
    held_out = Evaluator(load_dataset([cplid], "unseen").renumbered(NAMES).part("val"), NAMES, 2, Inspector)
    field = Evaluator(load_dataset([strips]).renumbered(NAMES).part("all"), NAMES, workers=2)
    scores, labels = {}, [sample.labels for sample in field.samples]
    for name, runtime in runtimes.items():
        metrics, detections = held_out.score(runtime), field.detect(Inspector(runtime, Thresholds(SCORING_CONFIDENCE)))
        by_position = score_positions(detections, labels, DEFECT, DetectOptions.conf_thres)
        scores[name] = [100 * each for each in (metrics.map50, metrics.map, by_position.ap)]
    rows = [[name, *(f"{each:.1f}" for each in (latencies[name], *own))] for name, own in scores.items()]
    print(table([["", "ms", *_MEASURES], *rows]), end="\n\n", flush=True)

    figure = Figure((11, 3.6), dpi=100, layout="constrained")
    for index, axes in enumerate(figure.subplots(1, len(_MEASURES))):
        for name, own in scores.items():
            colour = list(dict.fromkeys(each.split(",")[0] for each in scores)).index(name.split(",")[0])
            axes.plot(latencies[name], own[index], "^" if "INT8" in name else "o", color=f"C{colour}", label=name)
        axes.set(title=_MEASURES[index], xlabel="ms for the network at 640×480", xlim=(0, None))
        axes.margins(y=0.2)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=len(scores), frameon=False)
    plot.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(plot)
