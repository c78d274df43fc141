"""Find damaged insulators in a flight's photos and videos, and write a report.

    python detect.py --source flight/ --towers towers.csv

--help lists the options, which are `DetectOptions` in commands/detect_options.py.
"""

import sys

from yolov5_ke import main

if __name__ == "__main__":
    sys.exit(main(["detect", *sys.argv[1:]]))
