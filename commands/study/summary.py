"""A study's figures: each row's scores over its seeds, and what its network costs."""

import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...engine.hardware import select_device
from ...engine.latency import latencies_ms, timed_runtime
from ...models.config import DEFAULT_IMGSZ
from ...models.parser import count_parameters
from ...models.summary import count_gflops
from ...models.weights import load_weights
from .definition import Study
from .running import TrialRecord
from .trials import Trial

SCORES = ("map50", "map", "position_ap")
TIMED_SIZE = 640, 480


def summarise_rows(
    study: Study, trials: Mapping[str, Sequence[Trial]], records: Mapping[Path, TrialRecord], device: str
) -> tuple[list[dict[str, Any]], str]:
    """The rows, and what they were timed in. Timing is never kept, since it holds only side by side."""
    networks = {name: load_weights(own[0].weights).to(select_device(device)) for name, own in trials.items()}
    runtimes = [timed_runtime(network) for network in networks.values()]
    latencies = dict(zip(networks, latencies_ms(runtimes, TIMED_SIZE), strict=True))
    titles = dict(zip(networks, (runtime.title for runtime in runtimes), strict=True))
    rows = []
    for row in study.rows:
        figures: dict[str, Any] = {"name": row.name, "reported": row.reported}
        if own := trials.get(row.name):
            runs = [{"seed": t.options.seed, "folder": t.folder.name, **records[t.folder]} for t in own]
            figures |= {key: _spread([run[key] for run in runs]) for key in SCORES if key in runs[0]}
            figures |= {
                "parameters": count_parameters(networks[row.name]),
                "gflops": count_gflops(networks[row.name], DEFAULT_IMGSZ),
                "megabytes": own[0].weights.stat().st_size / 1e6,
                "fps": 1000 / latencies[row.name],
                "runtime": titles[row.name],
                "runs": runs,
            }
        rows.append(figures)
    return rows, " or ".join(dict.fromkeys(titles.values()))


def _spread(values: Sequence[float]) -> dict[str, float | None]:
    return {"mean": statistics.fmean(values), "sd": statistics.stdev(values) if len(values) > 1 else None}
