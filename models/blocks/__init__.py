"""One file a block. A file added here is found by itself, and its blocks can be named in a YAML."""

import importlib
import pkgutil

from .base import BLOCKS, Block

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

__all__ = ["BLOCKS", "Block"]
