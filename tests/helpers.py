import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from PIL import Image
from torch import nn

from yolov5_ke.models.config import read_config
from yolov5_ke.models.network import Network
from yolov5_ke.models.weights import load_weights

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared" / "data"
needs_shared_data = pytest.mark.skipif(not SHARED.is_dir(), reason="the public data sets are not here")
MODEL_YAMLS = sorted((ROOT / "models").glob("yolo*.yaml"))
USER_YAMLS = sorted((ROOT / "tests" / "models" / "yamls").glob("*.yaml"))
every_yaml = pytest.mark.parametrize("cfg", MODEL_YAMLS + USER_YAMLS, ids=lambda path: path.stem)
# How an upright image is stored under each EXIF orientation.
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


def narrow_yaml(cfg, folder, width=0.125):
    path = folder / f"narrow-{Path(cfg).stem}.yaml"
    path.write_text(yaml.safe_dump({**read_config(cfg).source, "width_multiple": width}))
    return path


def lively_network(cfg, width=0.25, names=("insulator", "defect")):
    """Random weights with settled batch norms, so that the output depends on every layer."""
    torch.manual_seed(0)
    network = Network(read_config(cfg).with_values(width_multiple=width), names, imgsz=128)
    for norm in network.modules():
        if isinstance(norm, nn.BatchNorm2d):
            nn.init.uniform_(norm.weight, 0.3, 0.8)
            nn.init.normal_(norm.bias, 0.3, 0.3)
            norm.momentum = 1.0
    with torch.no_grad():
        network(torch.rand(4, 3, 128, 128))
    return network.eval()


@torch.no_grad()
def logits(network, images):
    return torch.cat([level.flatten(1) for level in network(images)], 1)


def same_weights(first, second):
    a, b = (load_weights(path).state_dict() for path in (first, second))
    return a.keys() == b.keys() and all(torch.equal(a[key], b[key]) for key in a)


def save_photo(path, size=(100, 50), seed=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    coarse = np.random.default_rng(seed).integers(0, 255, (6, 8, 3), np.uint8)
    Image.fromarray(coarse).resize(size, Image.Resampling.BILINEAR).save(path)
    return path


def save_text(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def needs_program(name):
    return pytest.mark.skipif(not shutil.which(name), reason=f"{name} is not installed")
