"""How long a work list and its report take for 2,000 and for 20,000 simulated photos, 20 to a tower.

python -m benchmarks.assembly_speed
"""

import logging
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from yolov5_ke.survey.report.writing import write_report
from yolov5_ke.survey.worklist.assembly import assemble
from yolov5_ke.utils.console import log, table

from .power_line import build_lines, fly
from .simulated_flight import save_run, simulate
from .timing import seconds

_DEGREES_APART = 0.06


def long_line(folder: Path, photos: int) -> Path:
    """One stretch of line, repeated eastwards."""
    pylons = build_lines(20, 1)
    stretch, records, towers = simulate(pylons, fly(pylons, 1, 20), 1), [], []
    for copy in range(photos // len(stretch)):
        for each in pylons:
            longitude = (each.listed.longitude or 0) + _DEGREES_APART * copy
            towers.append(
                replace(each, listed=replace(each.listed, id=f"{copy}-{each.listed.id}", longitude=longitude))
            )
        for record in stretch:
            capture = replace(record.capture, longitude=(record.capture.longitude or 0) + _DEGREES_APART * copy)
            records.append(replace(record, file=f"{copy}/{record.file}", capture=capture))
    return save_run(folder, records, towers)


def main() -> None:
    log.setLevel(logging.ERROR)
    rows = [["photos", "findings", "assembling, s", "writing every file, s"]]
    with tempfile.TemporaryDirectory() as scratch:
        for photos in (2_000, 20_000):
            work = assemble(folder := long_line(Path(scratch, str(photos)), photos))
            times = seconds(partial(assemble, folder)), seconds(partial(write_report, folder, work))
            rows.append([f"{photos:,}", f"{len(work.open_findings):,}", *(f"{each:.2f}" for each in times)])
    print(table(rows))


if __name__ == "__main__":
    main()
