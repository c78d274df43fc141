"""`summary`: a model's layers, parameters and FLOPs."""

from ..models.config import read_config
from ..models.network import Network
from ..models.summary import summarise
from ..models.weights import load_weights
from ..utils.console import log
from ..utils.errors import InputError
from .summary_options import SummaryOptions


def run(options: SummaryOptions) -> str:
    if bool(options.cfg) == bool(options.weights):
        raise InputError("give one of --cfg and --weights")
    network = load_weights(options.weights) if options.weights else Network(read_config(options.cfg))
    text = summarise(network, network.usable_imgsz(options.imgsz))
    log.info(text)
    return text
