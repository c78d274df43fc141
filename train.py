"""Train a detector.

    python train.py --data data/cplid.yaml --cfg models/yolov5s-ke.yaml --epochs 100

--help lists the options, which are `TrainOptions` in commands/train_options.py.
"""

import sys

from yolov5_ke import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
