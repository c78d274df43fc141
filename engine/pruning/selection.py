"""Which channels to remove.

Channels that are tied together form a unit, as important as its largest |γ|. Units that pass through the same
convolutions form a bundle. Each bundle is cut, weakest first, in slices that leave a multiple of `round_to`, so
every width stays such a multiple. A method is then only an order over the slices.
"""

import bisect
from collections import defaultdict

import numpy as np
from torch import nn

from ...models.channels import ChannelGraph
from ...models.network import Network
from ...models.parser import count_parameters
from ...utils.boxes import Array
from ...utils.graphs import groups_of


class Selector:
    """Its methods return a mask, over the ids of `network.trace()`, of the channels to keep."""

    def __init__(self, network: Network, round_to: int = 8) -> None:
        self.graph = network.trace()
        self.parameters = count_parameters(network)
        self.unit_of = groups_of(self.graph.count, *map(np.stack, self.graph.ties))
        importance = np.zeros(self.graph.count)
        for norm, channels in self.graph.norms:
            np.maximum.at(importance, self.unit_of[channels], norm.weight.detach().abs().cpu().numpy())

        self.slices: list[Array] = []
        facts = []
        for number, bundle in enumerate(_bundles(self.graph, self.unit_of)):
            weakest_first = bundle[np.argsort(importance[bundle], kind="stable")]
            start = 0
            for left in range((len(bundle) - 1) // round_to * round_to, 0, -round_to):
                end = len(bundle) - left
                self.slices.append(weakest_first[start:end])
                facts.append((number, importance[self.slices[-1]].mean(), end / len(bundle)))
                start = end
        self._bundle, self._importance, self._rate_reached = np.array(facts).reshape(-1, 3).T

    def by_threshold(self, ratio: float) -> Array:
        """One threshold on |γ| across the network."""
        return self._cut(np.lexsort((self._rate_reached, self._importance)), ratio)

    def by_worth(self, ratio: float, costs: Array) -> Array:
        """Slices go in order of |γ| for their cost, where `costs` has one for each channel id."""
        unit_costs = np.bincount(self.unit_of, costs, self.graph.count)
        each = np.array([unit_costs[units].mean() for units in self.slices])
        # The root, since narrow layers are held up by memory more than by arithmetic; the rate keeps layers open.
        worth = self._importance / np.sqrt(each + 1) / np.sqrt(1 - self._rate_reached)
        return self._cut(np.lexsort((self._rate_reached, worth)), ratio)

    def by_random_rates(self, ratio: float, rng: np.random.Generator) -> Array:
        """A rate for each bundle drawn from [0, R], with R whatever it takes to remove `ratio` of the weights."""
        rates = 1 - rng.random(len(self.slices))[self._bundle.astype(int)]
        return self._cut(np.argsort(self._rate_reached / rates, kind="stable"), ratio)

    def share_removed(self, keep: Array) -> float:
        shares: dict[nn.Parameter, float] = defaultdict(lambda: 1.0)
        for axis in self.graph.axes:
            if isinstance(weight := getattr(axis.module, axis.tensor), nn.Parameter):
                shares[weight] *= keep[axis.channels].mean()
        return sum(weight.numel() * (1 - share) for weight, share in shares.items()) / self.parameters

    def _cut(self, order: Array, ratio: float) -> Array:
        """Take slices in `order` until `ratio` of the weights are gone, or there are no more."""

        def keep_after(count: int) -> Array:
            kept = np.ones(self.graph.count, bool)
            for place in order[:count]:
                kept[self.slices[place]] = False
            return kept[self.unit_of]

        return keep_after(bisect.bisect_left(range(len(order)), ratio, key=lambda n: self.share_removed(keep_after(n))))


def _bundles(graph: ChannelGraph, unit_of: Array) -> list[Array]:
    """Units with no batch norm have no γ to judge them by, so they are in no bundle."""
    norms_of = defaultdict(list)
    for number, (_, channels) in enumerate(graph.norms):
        for unit in unit_of[channels].tolist():
            norms_of[unit].append(number)
    pinned = set(unit_of[np.concatenate(graph.pinned)].tolist())
    bundles = defaultdict(list)
    for unit, norms in norms_of.items():
        if unit not in pinned:
            bundles[tuple(norms)].append(unit)
    return [np.array(units) for units in bundles.values()]
