"""Remove channels from a sparsely trained model, and fine-tune it.

    python prune.py --data data/cplid.yaml --weights runs/train/exp2/weights/last.safetensors --ratio 0.45

--help lists the options, which are `PruneOptions` in commands/prune_options.py.
"""

import sys

from yolov5_ke import main

if __name__ == "__main__":
    sys.exit(main(["prune", *sys.argv[1:]]))
