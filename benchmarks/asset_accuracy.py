"""How well findings are placed, joined and compared, on two flights a year apart over lines of known geometry.

python -m benchmarks.asset_accuracy                      # simulated records: nothing is drawn or detected
python -m benchmarks.asset_accuracy --rendered flights   # rendered photos, kept in that folder, through the model
"""

import argparse
import logging
import tempfile
from pathlib import Path

import yolov5_ke
from yolov5_ke.survey.worklist.assembly import assemble
from yolov5_ke.utils.console import log, table

from .asset_scores import Flown, Tally, score_changes, score_flight
from .power_line import a_year_later, build_lines, fly
from .rendered_line import render_photos
from .simulated_flight import listed, save_run, simulate

_RATIOS = {
    "defects that were detected": ("detected", "defects"),
    "rows at the right tower": ("right_tower", "rows"),
    "rows for each detected defect": ("rows", "detected"),
    "the same without joining": ("sightings", "detected"),
    "defects hidden by a wrong join": ("hidden", "detected"),
    "changes that are right": ("right_changes", "changes"),
    "wrongly repaired": ("wrongly repaired", "changes"),
    "rows with a disc number": ("numbered", "rows"),
    "numbers that are right": ("right_disc", "numbered"),
    "position error, cm": ("centimetres", "placed"),
    "positions within their stated error": ("within", "placed"),
    "false rows for each tower": ("false_rows", "towers"),
    "towers whose strings are counted right": ("counted", "towers"),
    "towers with too many counted": ("overcounted", "towers"),
    "towers cleared despite detected damage": ("wrongly_cleared", "towers"),
}


def measure(scratch: Path, seed: int, options: argparse.Namespace) -> Tally:
    first, flights = build_lines(options.towers, seed), []
    for year, pylons in ((2026, first), (2027, a_year_later(first, seed))):
        cameras, name = fly(pylons, seed, options.photos, year, options.width, options.close), f"{seed}-{year}"
        if options.rendered:
            if not (photos := options.rendered / name).is_dir():
                render_photos(photos, pylons, cameras, seed)
            yolov5_ke.detect(
                source=photos, weights=options.weights, project=scratch, name=name, nosave=True, noreport=True
            )
        else:
            save_run(scratch / name, simulate(pylons, cameras, seed + year), pylons)
        flights.append(Flown(pylons, cameras, assemble(scratch / name, settings=listed(pylons))))
    return score_flight(flights[0]) + score_flight(flights[1]) + score_changes(flights[1], flights[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rendered", type=Path, metavar="FOLDER")
    parser.add_argument("--weights", default="insulators")
    parser.add_argument("--seeds", type=int, nargs="+", default=[10])
    parser.add_argument("--towers", type=int, default=40)
    parser.add_argument("--photos", type=int, default=8, help="of each tower")
    parser.add_argument("--width", type=int, default=4000)
    parser.add_argument("--close", action="store_true", help="a close-up of each cross-arm, in place of an orbit")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the runs")
    options = parser.parse_args()
    log.setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        tally = sum((measure(options.keep or Path(scratch), seed, options) for seed in options.seeds), Tally())
    rows = (
        [name, f"{tally[a] / max(tally[b], 1):.3f}", f"{tally[a]} / {tally[b]}"] for name, (a, b) in _RATIOS.items()
    )
    print(table([["", "ratio", "counts"], *rows]))


if __name__ == "__main__":
    main()
