"""The charts in a run folder. They use no pyplot, so they need no display and leave a notebook's state alone."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .boxes import Array
from .fonts import font_for

_MOST_NAMED_CLASSES = 20
_DASHES = ("-", "--", ":")


@contextmanager
def _chart(path: Path, size: tuple[float, float] = (7, 5), grid: tuple[int, int] = (1, 1)) -> Iterator[Any]:
    # Imported here, since it takes half a second and many runs draw nothing.
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.font_manager import FontProperties
    from matplotlib.text import Text

    # A class name is text even if it holds a $.
    style: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
    with rc_context(style):
        figure = Figure(size, dpi=110, layout="tight")
        yield figure.subplots(*grid)
        for text in figure.findobj(Text):
            if not text.get_text().isascii():
                text.set_fontproperties(FontProperties(fname=font_for(text.get_text()), size=text.get_fontsize()))
        figure.savefig(path)


def training_curves(path: Path, series: Mapping[str, Array]) -> None:
    """One panel for each named array of (epoch, value) rows."""
    rows = math.ceil(len(series) / 4)
    with _chart(path, (13, 3 * rows), (rows, 4)) as panels:
        for axes, (title, points) in zip(panels.flat, series.items(), strict=False):
            axes.plot(*points.reshape(-1, 2).T, marker=".")
            axes.set(title=title, xlabel="epoch")


def class_curves(path: Path, curves: Mapping[str, Array], x_label: str, y_label: str) -> None:
    """Each curve holds evenly spaced values from x = 0 to 1."""
    named = len(curves) <= _MOST_NAMED_CLASSES
    with _chart(path) as axes:
        mean = np.mean(list(curves.values()), axis=0)
        xs = np.linspace(0, 1, len(mean))
        lines = [axes.plot(xs, ys, linewidth=1.2, color=None if named else "silver")[0] for ys in curves.values()]
        lines += axes.plot(xs, mean, color="black", linewidth=2.5)
        axes.legend(*((lines, [*curves, "all classes"]) if named else (lines[-1:], ["all classes"])))
        axes.set(xlabel=x_label, ylabel=y_label, xlim=(0, 1), ylim=(0, 1.02))


def named_curves(path: Path, curves: Mapping[str, tuple[Array, Array]], x_label: str, y_label: str) -> None:
    with _chart(path) as axes:
        lines = [axes.plot(*curve, linestyle=_DASHES[n // 10 % 3])[0] for n, curve in enumerate(curves.values())]
        axes.legend(lines, list(curves), fontsize="small")
        axes.set(xlabel=x_label, ylabel=y_label)


def seed_dots(path: Path, scores: Mapping[str, Sequence[float]], label: str) -> None:
    with _chart(path, (7, 1 + 0.35 * len(scores))) as axes:
        for index, values in enumerate(scores.values()):
            axes.scatter(values, [index] * len(values), color="C0", alpha=0.7)
            axes.scatter(np.mean(values), index, marker="|", color="black", s=250)
        axes.set_yticks(range(len(scores)), list(scores))
        axes.set(xlabel=label, ylim=(len(scores) - 0.5, -0.5))


def scatter_grid(path: Path, values: Mapping[str, Sequence[float]], scores: Sequence[float], label: str) -> None:
    """One panel for each setting, with the best try marked."""
    rows, best = math.ceil(len(values) / 4), int(np.argmax(scores))
    with _chart(path, (13, 2.6 * rows), (rows, 4)) as panels:
        for axes, (name, tried) in zip(panels.flat, values.items(), strict=False):
            axes.scatter(tried, scores, s=12, alpha=0.7)
            axes.scatter(tried[best], scores[best], marker="+", color="black", s=150)
            axes.set(title=f"{name} = {tried[best]:.3g}", ylabel=label)


def confusion_matrix(path: Path, counts: Array, names: Sequence[str]) -> None:
    labels = [*names, "background"]
    shares = counts / counts.sum(0).clip(1)
    with _chart(path, (7, 6)) as axes:
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        axes.set(xlabel="labelled", ylabel="found", title="At confidence 0.25 and IoU 0.5; shaded by column")
        if len(names) <= _MOST_NAMED_CLASSES:
            axes.set_xticks(range(len(labels)), labels, rotation=30, ha="right")
            axes.set_yticks(range(len(labels)), labels)
            for row, column in np.argwhere(counts):
                colour = "white" if shares[row, column] > 0.5 else "black"
                axes.text(column, row, counts[row, column], ha="center", va="center", color=colour)


def gamma_histogram(path: Path, stages: Mapping[str, Array]) -> None:
    bins = np.linspace(0, max(1e-3, *(values.max() for values in stages.values())), 80)
    with _chart(path) as axes:
        for label, values in stages.items():
            axes.hist(values, bins, alpha=0.6, label=label)
        axes.set(xlabel="|γ|", ylabel="channels", title="Batch-norm scales")
        axes.legend()


def anchor_clusters(path: Path, sizes: Array, clusters: Array, anchors: Array, defaults: Array) -> None:
    with _chart(path) as axes:
        axes.scatter(*sizes.T, c=clusters, cmap="tab10", s=8, alpha=0.6)
        axes.scatter(*defaults.reshape(-1, 2).T, marker="+", color="grey", s=60, label="default anchors")
        axes.scatter(*anchors.reshape(-1, 2).T, marker="*", color="black", s=140, label="fitted anchors")
        axes.set(xlabel="width, pixels", ylabel="height, pixels", title="Label sizes by cluster")
        axes.legend()


def channel_bars(path: Path, before: Sequence[int], after: Sequence[int]) -> None:
    with _chart(path, (11, 4)) as axes:
        axes.bar(range(len(before)), before, color="silver", label="removed")
        axes.bar(range(len(after)), after, label="kept")
        axes.set(xlabel="convolution, from the stem to the head", ylabel="channels")
        axes.legend()
