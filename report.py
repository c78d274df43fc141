"""Rebuild a run's report, with towers or a review, and without running the model again.

    python report.py runs/detect/exp --towers towers.csv --review review.json

--help lists the options, which are `ReportOptions` in commands/report_options.py.
"""

import sys

from yolov5_ke import main

if __name__ == "__main__":
    sys.exit(main(["report", *sys.argv[1:]]))
