"""What one weights file holds: a detector and, where it has one, the reader of the strings that it finds."""

from dataclasses import dataclass, replace

import torch

from ..utils.errors import InputError
from .network import Network


@dataclass(frozen=True)
class Model:
    detector: Network
    reader: Network | None = None

    @classmethod
    def of(cls, given: "Model | Network") -> "Model":
        return given if isinstance(given, Model) else cls(given)

    @property
    def networks(self) -> dict[str, Network]:
        return {"detector": self.detector} | ({"reader": self.reader} if self.reader else {})

    def network(self, name: str) -> Network:
        if name not in self.networks:
            raise InputError("these weights have no reader; train one with --cfg reader-resnet18")
        return self.networks[name]

    def having(self, network: Network) -> "Model":
        """With `network` in place of the one of its kind."""
        return replace(self, reader=network) if network.config.is_reader else replace(self, detector=network)

    def to(self, device: torch.device) -> "Model":
        for network in self.networks.values():
            network.to(device)
        return self
