"""Find insulators and their defects in photos.

    python detect.py --source photos/ --weights runs/train/exp/weights/last.safetensors

--help lists the options, which are `DetectOptions` in engine/options.py.
"""

import sys

from yolov5_ke import main

if __name__ == "__main__":
    sys.exit(main(["detect", *sys.argv[1:]]))
