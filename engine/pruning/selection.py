"""Which channels to remove.

Channels that are tied together form a channel group, as important as its largest |γ|. Groups that pass through the
same convolutions form a family. Each family is cut, weakest first, in steps that leave a multiple of `round_to`, so
every width stays such a multiple. A method is then only an order over the steps.
"""

import bisect
from collections import defaultdict
from collections.abc import Callable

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
        self.group_of = groups_of(self.graph.count, *map(np.stack, self.graph.ties))
        importance = np.zeros(self.graph.count)
        for norm, channels in self.graph.norms:
            np.maximum.at(importance, self.group_of[channels], norm.weight.detach().abs().cpu().numpy())

        self._scaled = np.concatenate([np.zeros(0, int), *self.graph.scaled])
        self.steps: list[Array] = []
        facts = []
        for number, family in enumerate(_group_families(self.graph, self.group_of)):
            weakest_first = family[np.argsort(importance[family], kind="stable")]
            start = 0
            for left in range((len(family) - 1) // round_to * round_to, 0, -round_to):
                end = len(family) - left
                self.steps.append(weakest_first[start:end])
                facts.append((number, importance[self.steps[-1]].mean(), end / len(family)))
                start = end
        self._family, self._importance, self._rate_reached = np.array(facts).reshape(-1, 3).T

    def by_threshold(self, ratio: float, of_channels: bool = False) -> Array:
        """One threshold on |γ| across the network. `ratio` is a share of the weights, or else of the channels."""
        measure = self.channels_removed if of_channels else self.share_removed
        return self._cut(np.lexsort((self._rate_reached, self._importance)), ratio, measure)

    def by_worth(self, ratio: float, costs: Array) -> Array:
        """Steps go in order of |γ| for their cost, where `costs` has one for each channel id."""
        group_costs = np.bincount(self.group_of, costs, self.graph.count)
        each = np.array([group_costs[groups].mean() for groups in self.steps])
        # The root, since narrow layers are held up by memory more than by arithmetic; the rate keeps layers open.
        worth = self._importance / np.sqrt(each + 1) / np.sqrt(1 - self._rate_reached)
        return self._cut(np.lexsort((self._rate_reached, worth)), ratio)

    def by_random_rates(self, ratio: float, rng: np.random.Generator) -> Array:
        """A rate for each family drawn from [0, R], with R whatever it takes to remove `ratio` of the weights."""
        rates = 1 - rng.random(len(self.steps))[self._family.astype(int)]
        return self._cut(np.argsort(self._rate_reached / rates, kind="stable"), ratio)

    def share_removed(self, keep: Array) -> float:
        shares: dict[nn.Parameter, float] = defaultdict(lambda: 1.0)
        for axis in self.graph.axes:
            if isinstance(weight := getattr(axis.module, axis.tensor), nn.Parameter):
                shares[weight] *= keep[axis.channels].mean()
        return sum(weight.numel() * (1 - share) for weight, share in shares.items()) / self.parameters

    def channels_removed(self, keep: Array) -> float:
        """As a share of those that have a γ."""
        return 1 - float(keep[self._scaled].mean())

    def _cut(self, order: Array, ratio: float, measure: Callable[[Array], float] | None = None) -> Array:
        """Take steps in `order` until `ratio` of the weights are gone, or there are no more."""

        def keep_after(count: int) -> Array:
            kept = np.ones(self.graph.count, bool)
            for index in order[:count]:
                kept[self.steps[index]] = False
            return kept[self.group_of]

        removed = measure or self.share_removed
        return keep_after(bisect.bisect_left(range(len(order)), ratio, key=lambda count: removed(keep_after(count))))


def _group_families(graph: ChannelGraph, group_of: Array) -> list[Array]:
    """Groups with no batch norm have no γ to judge them by, so they are in no family."""
    norms_of = defaultdict(list)
    for number, channels in enumerate(graph.scaled):
        for group in group_of[channels].tolist():
            norms_of[group].append(number)
    pinned = set(group_of[np.concatenate(graph.pinned)].tolist())
    families = defaultdict(list)
    for group, norms in norms_of.items():
        if group not in pinned:
            families[tuple(norms)].append(group)
    return [np.array(groups) for groups in families.values()]
