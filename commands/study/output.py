"""A study's table, its JSON and its plots."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...models.config import DEFAULT_IMGSZ
from ...models.sparsity import gamma_magnitudes
from ...models.weights import load_weights
from ...utils import plots
from ...utils.files import write_atomic, write_json
from .definition import Study
from .summary import TIMED_SIZE
from .trials import Trial

RESULTS_VERSION = 1
Figures = Mapping[str, Any]
_MARKUP = re.compile(r"[\\`*|<>\[\]&#]|(?<![^\W_])_|_(?![^\W_])")


def _percent(score: Mapping[str, float]) -> str:
    return f"{100 * score['mean']:.1f}" + ("" if score["sd"] is None else f" ± {100 * score['sd']:.1f}")


_MEASURED: dict[str, tuple[str, Callable[[Any], str]]] = {
    "map50": ("mAP@0.5", _percent),
    "map": ("mAP@0.5:0.95", _percent),
    "position_ap": ("Position AP", _percent),
    "parameters": ("Parameters", "{:,}".format),
    "gflops": ("GFLOPs", "{:.1f}".format),
    "megabytes": ("MB", "{:.1f}".format),
    "fps": ("FPS", "{:.0f}".format),
}


def cells(rows: Sequence[Figures]) -> list[list[str]]:
    """A heading row and then the rows, less the columns that none of them fills."""
    columns = [["Variant", *(row["name"] for row in rows)]]
    for key, (title, show) in _MEASURED.items():
        columns.append([title, *(show(row[key]) if key in row else "" for row in rows)])
    for key, (title, _) in _MEASURED.items():
        quoted = (f"{row['reported'][key]:.1f}" if key in row["reported"] else "" for row in rows)
        columns.append([f"Reported {title}", *quoted])
    return [list(line) for line in zip(*(column for column in columns if any(column[1:])), strict=True)]


def write_results(folder: Path, study: Study, rows: Sequence[Figures], runtime: str) -> None:
    budget = {key: study.options[key] for key in ("split", "imgsz", "epochs", "time") if study.options.get(key)}
    budget |= {"seeds": study.seeds, "width": study.width or "each model's own"}
    field = {"field": Path(study.field).name, "field_class": study.field_class} if study.field else {}
    lines = [[_MARKUP.sub(r"\\\g<0>", cell) for cell in line] for line in cells(rows)]
    lines.insert(1, ["---", *["---:"] * (len(lines[0]) - 1)])
    notes = [
        ", ".join(f"{key}: {value}" for key, value in (budget | field).items()) + ".",
        "Scores are of the last weights"
        + (", as mean ± standard deviation over the seeds." if study.seeds > 1 else "."),
        f"FLOPs are at {DEFAULT_IMGSZ}×{DEFAULT_IMGSZ}.",
        f"FPS is for one {TIMED_SIZE[0]}×{TIMED_SIZE[1]} picture in {runtime}.",
        *(["Reported figures are quoted, not measured."] if any(row["reported"] for row in rows) else []),
    ]
    title, method = (_MARKUP.sub(r"\\\g<0>", text) for text in (study.title, "\n".join(notes)))
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    write_atomic(folder / "results.md", f"# {title}\n\n{table}\n{method}\n".encode())
    plain = [row | {"runs": list(map(_less_curve, row["runs"]))} if "runs" in row else row for row in map(dict, rows)]
    content = {"format_version": RESULTS_VERSION, "title": study.title, **budget, **field, "rows": plain}
    write_json(folder / "results.json", content)


def _less_curve(run: Figures) -> dict[str, Any]:
    return {key: value for key, value in run.items() if key != "precision_by_recall"}


def draw_plots(folder: Path, study: Study, rows: Sequence[Figures], trials: Mapping[str, Sequence[Trial]]) -> None:
    measured = {row["name"]: row for row in rows if "runs" in row}

    def mean_curve(row: Figures, key: str) -> Any:
        shortest = min(len(run[key]) for run in row["runs"])
        return np.mean([run[key][:shortest] for run in row["runs"]], 0)

    precision = {name: mean_curve(row, "precision_by_recall") for name, row in measured.items()}
    by_recall = {name: (np.linspace(0, 1, len(ys)), ys) for name, ys in precision.items()}
    plots.named_curves(folder / "PR_curve.png", by_recall, "recall", "precision at IoU 0.5, mean of the classes")
    losses = {name: mean_curve(row, "box_loss") for name, row in measured.items()}
    by_epoch = {name: (np.arange(len(ys)) + 1, ys) for name, ys in losses.items() if len(ys)}
    plots.named_curves(folder / "box_loss.png", by_epoch, "epoch", "training box loss")
    scores = {name: [100 * run["map50"] for run in row["runs"]] for name, row in measured.items()}
    plots.seed_dots(folder / "map50.png", scores, "mAP@0.5; a dot a seed")
    sparse = [row for row in study.rows if row.verb == "train" and row.options.get("sparsity")]
    for number, row in enumerate(sparse, 1):
        stages = {
            name: gamma_magnitudes(load_weights(trials[name][0].weights)) for name in (row.parent, row.name) if name
        }
        plots.gamma_histogram(folder / f"gamma_histogram{number if number > 1 else ''}.png", stages)
