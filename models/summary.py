"""Layers, parameters and FLOPs."""

import torch
from torch.utils.flop_counter import FlopCounterMode

from ..utils.console import table
from .network import Network
from .parser import PROBE_SIZE, count_parameters


def count_gflops(network: Network, imgsz: int) -> float:
    """Two for each multiply-add of a convolution or matrix product, on a square image as YOLOv5 counts them."""
    with torch.no_grad(), network.evaluating(), FlopCounterMode(display=False) as counter:
        network(torch.zeros(1, 3, PROBE_SIZE, PROBE_SIZE, device=network.device))
    return counter.get_total_flops() * (imgsz / PROBE_SIZE) ** 2 / 1e9


def summarise(network: Network, imgsz: int) -> str:
    widths = network.output_widths()
    rows: list[list[object]] = [["layer", "from", "module", "arguments", "width", "parameters"]]
    for number, (row, layer) in enumerate(zip(network.config.rows, network.model, strict=True)):
        sources = ",".join(str(-1 if source == number - 1 else source) for source in row.sources)
        rows.append([number, sources, row.module, row.args, widths.get(layer, ""), f"{count_parameters(layer):,}"])
    totals = f"{count_parameters(network):,} parameters, {count_gflops(network, imgsz):.1f} GFLOPs at {imgsz}×{imgsz}"
    return f"{table(rows)}\n{len(network.model)} layers, {totals}"
