"""Write weights as ONNX or OpenVINO models, which run without torch.

    python export.py --weights insulators --include onnx openvino

--help lists the options, which are `ExportOptions` in commands/export_options.py.
"""

import sys

from yolov5_ke import main

if __name__ == "__main__":
    sys.exit(main(["export", *sys.argv[1:]]))
