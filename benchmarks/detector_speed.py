"""The papers' detectors at full width, untrained: size, and speed in eager float32 PyTorch.

    python -m benchmarks.detector_speed

All take one 640×480 image, but SSD, which scales it to its own 300×300. Ours end with decoded boxes; torchvision's
also suppress them.
"""

from functools import partial

import torch
from torch import nn
from torchvision.models import detection

from yolov5_ke.engine.hardware import select_device
from yolov5_ke.models.config import read_config
from yolov5_ke.models.network import Network
from yolov5_ke.models.parser import count_parameters
from yolov5_ke.utils.console import table

from .peer import NAMES, SIZE
from .timing import compare

OURS = ("yolov5s", "yolov5s-ke", "yolov5s-ke-ghost", "yolov5s-ke-light", "yolov3", "yolov3-tiny")
OURS_OF_PAPER_B = ("yolov5s-5.0", "yolov5s-cbam-bifpn")


@torch.inference_mode()
def run(model: nn.Module, images: torch.Tensor) -> object:
    return model.head.decode(model(images)).cpu() if isinstance(model, Network) else model(images)[0]["boxes"].cpu()


def main() -> None:
    device = select_device()
    untrained = {"weights": None, "weights_backbone": None, "num_classes": len(NAMES) + 1}
    models: dict[str, nn.Module] = {name: Network(read_config(name), NAMES) for name in (*OURS, *OURS_OF_PAPER_B)}
    models["Faster R-CNN, ResNet-50 FPN"] = detection.fasterrcnn_resnet50_fpn(min_size=min(SIZE), **untrained)
    models["SSD300, VGG-16"] = detection.ssd300_vgg16(**untrained)
    images = torch.rand(1, 3, *SIZE[::-1], device=device)
    jobs = {name: partial(run, model.eval().to(device), images) for name, model in models.items()}
    latencies = compare(f"One picture on {device}", jobs, rounds=5)
    rows = [[name, f"{4e-6 * count_parameters(m):.1f}", f"{1000 / latencies[name]:.1f}"] for name, m in models.items()]
    print(table([["", "MB", "FPS"], *rows]))


if __name__ == "__main__":
    main()
