"""One file a block. A file added here is found by itself, and each `nn.Module` in it can be named in a YAML."""

import importlib
import pkgutil

from .base import BLOCKS, Block, register_plain_modules

_MODULES = [importlib.import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)]
for _module in _MODULES:
    register_plain_modules(_module)

__all__ = ["BLOCKS", "Block"]
