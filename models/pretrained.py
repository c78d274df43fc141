"""Starting a backbone from a ResNet that was trained on ImageNet, as timm and torchvision name its tensors."""

import re
from pathlib import Path

import safetensors
import safetensors.torch
import torch

from ..utils.errors import InputError
from .blocks.conv import NORM_EPS, Conv
from .blocks.resnet import BasicBlock
from .network import Network

_MEAN, _DEVIATION = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
_THEIR_EPS = 1e-5


@torch.no_grad()
def load_backbone(network: Network, name: str | Path) -> int:
    """`name` is a safetensors file, or a Hugging Face model, which is downloaded. Returns the blocks that it filled."""
    try:
        state = safetensors.torch.load_file(_locate(name))
    except safetensors.SafetensorError:
        raise InputError(f"{name}: damaged, or not a safetensors file") from None
    stem, blocks = network.model[0], [module for module in network.modules() if isinstance(module, BasicBlock)]
    prefixes = sorted({match[0] for key in state if (match := re.match(r"layer\d\.\d+\.", key))}, key=_numbers)
    pairs = [(stem, "conv1", "bn1")]
    for block, prefix in zip(blocks, prefixes, strict=False):
        pairs += [(block.cv1, f"{prefix}conv1", f"{prefix}bn1"), (block.cv2, f"{prefix}conv2", f"{prefix}bn2")]
        if isinstance(block.shortcut, Conv):
            pairs.append((block.shortcut, f"{prefix}downsample.0", f"{prefix}downsample.1"))
    try:
        for module, conv, norm in pairs:
            own = {
                key: state[key.replace("conv", conv) if "conv" in key else norm + key[2:]]
                for key in module.state_dict()
            }
            own["bn.running_var"] = (own["bn.running_var"] + _THEIR_EPS - NORM_EPS).clamp(min=0)
            if module is stem:  # ours take RGB from 0 to 1, and theirs standardised RGB
                own["conv.weight"] = own["conv.weight"] / _DEVIATION[:, None, None]
                own["bn.running_mean"] = own["bn.running_mean"] + own["conv.weight"].sum((2, 3)) @ _MEAN
            module.load_state_dict(own)
    except (KeyError, RuntimeError):
        raise InputError(f"{name} doesn't fit this model: it must start as that ResNet does, at full width") from None
    return min(len(blocks), len(prefixes))


def _numbers(prefix: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", prefix)]


def _locate(name: str | Path) -> str | Path:
    if Path(name).expanduser().is_file():
        return Path(name).expanduser()
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", str(name)) or str(name).endswith(".safetensors"):
        raise InputError(f"{name}: no such file, and not a Hugging Face name such as timm/resnet18.a1_in1k")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

    try:
        return hf_hub_download(str(name), "model.safetensors")
    except (HfHubHTTPError, LocalEntryNotFoundError) as error:
        raise InputError(f"{name} can't be downloaded: {str(error).splitlines()[0]}") from None
