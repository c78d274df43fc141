"""Fit anchors to a data set with K-means++.

    python anchors.py --data data/cplid.yaml --metric iou

--help lists the options, which are `AnchorsOptions` in commands/anchors_options.py.
"""

import sys

from yolov5_ke import main

if __name__ == "__main__":
    sys.exit(main(["anchors", *sys.argv[1:]]))
