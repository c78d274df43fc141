"""Score weights on labelled photos.

    python val.py --data data/cplid.yaml --weights runs/train/exp/weights/last.safetensors

--help lists the options, which are `ValOptions` in commands/val_options.py.
"""

import sys

from yolov5_ke import main

if __name__ == "__main__":
    sys.exit(main(["val", *sys.argv[1:]]))
