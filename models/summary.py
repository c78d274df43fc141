"""Layers, parameters and FLOPs."""

import torch
from torch.utils.flop_counter import FlopCounterMode

from ..utils.console import table
from .network import Network
from .parser import PROBE_SIZE, count_parameters


def count_gflops(network: Network, imgsz: int) -> float:
    """Two for each multiply-add of a convolution or matrix product, on a square image as YOLOv5 counts them."""
    training = network.training
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        network.eval()(torch.zeros(1, 3, PROBE_SIZE, PROBE_SIZE, device=network.device))
    network.train(training)
    return counter.get_total_flops() * (imgsz / PROBE_SIZE) ** 2 / 1e9


def summarise(network: Network, imgsz: int) -> str:
    rows: list[list[object]] = [["layer", "from", "module", "arguments", "width", "parameters"]]
    for number, (row, layer) in enumerate(zip(network.config.rows, network.model, strict=True)):
        sources = ",".join(str(-1 if source == number - 1 else source) for source in row.sources)
        rows.append([number, sources, row.module, row.args, "", f"{count_parameters(layer):,}"])
    for cells, width in zip(rows[1:], _widths(network), strict=False):
        cells[4] = width
    totals = f"{count_parameters(network):,} parameters, {count_gflops(network, imgsz):.1f} GFLOPs at {imgsz}×{imgsz}"
    return f"{table(rows)}\n{len(network.model)} layers, {totals}"


def _widths(network: Network) -> list[int]:
    widths: list[int] = []
    hooks = [layer.register_forward_hook(lambda _, __, y: widths.append(y.shape[1])) for layer in network.model[:-1]]
    count_gflops(network, PROBE_SIZE)
    for hook in hooks:
        hook.remove()
    return widths
