"""Which way round a link is, and whether the data can be trusted on that."""

import os
from itertools import combinations

import numpy as np

from causeboard.graphs.score import Family, Scores, members
from causeboard.stats.arrays import Flags, midranks
from causeboard.stats.terms import FACTORS

Edge = tuple[int, int]

FIRM = ("knowledge", "fit", "collider", "forced")
MARGIN = float(os.environ.get("MARGIN", 8))
MARGINN = float(os.environ.get("MARGINN", 0.005))
KAPPA = float(os.environ.get("KAPPA", 1))
DEPENDENT = float(os.environ.get("DEP", 5))
LOG = []


class Orientation:
    """Reasons for the directions of a graph's links. `parents[b]` is the set of the a with a → b."""

    def __init__(self, scores: Scores, order: list[int], parents: list[int], allowed: Flags) -> None:
        self.scores, self.parents, self.allowed = scores, parents, allowed
        self.place = {column: place for place, column in enumerate(order)}
        self.edges = [(source, target) for target in order for source in members(parents[target])]
        self.ancestors = [0] * len(order)
        for source, target in self.edges:
            self.ancestors[target] |= self.ancestors[source] | 1 << source

    def reasons(self) -> dict[Edge, str]:
        reasons = {edge: self._own_reason(*edge) for edge in self.edges}
        for edge in self._colliders():
            if reasons[edge] == "undecided":
                reasons[edge] = "collider"
        for edge in self._two_headed():
            if reasons[edge] != "knowledge":
                reasons[edge] = "confounded"
        self._propagate(reasons)
        return reasons

    def _own_reason(self, source: int, target: int) -> str:
        if not self.allowed[target, source]:
            return "knowledge"
        margin = self.margin(source, target)
        wrong = misfit(self.scores.given(target, self.parents[target]), source)
        LOG.append((source, target, margin, wrong))
        if margin > MARGIN + MARGINN * self.scores.features.rows + KAPPA * wrong:
            return "fit"
        return "undecided"

    def margin(self, source: int, target: int) -> float:
        """Nats by which source → target beats the reverse, when both ends are given the same other columns."""
        shared = self.parents[source] | self.parents[target] & ~(1 << source)
        shared = sum(1 << other for other in members(shared) if not self.ancestors[other] >> source & 1)
        first, second = (
            self.scores.given(cause, shared).gain + self.scores.given(effect, shared | 1 << cause).gain
            for cause, effect in ((source, target), (target, source))
        )
        return first - second

    def _adjacent(self, a: int, b: int) -> bool:
        return bool((self.parents[a] >> b | self.parents[b] >> a) & 1)

    def _dependence(self, source: int, target: int, given: int) -> float:
        """Nats that the source saves in describing the target, beyond `given`."""
        response = self.scores.responses(target)[-1]
        given &= ~(1 << source)
        return response.family(given | 1 << source).rough - response.family(given).rough + self.scores.edge_cost

    def _colliders(self) -> set[Edge]:
        """Pairs of unlinked parents that become dependent once their child is known."""
        found: set[Edge] = set()
        for child, parents in enumerate(self.parents):
            for early, late in combinations(sorted(members(parents), key=self.place.__getitem__), 2):
                if self._adjacent(early, late) or {(early, child), (late, child)} <= found:
                    continue
                apart = self._dependence(early, late, self.parents[late])
                if self._dependence(early, late, self.parents[late] | 1 << child) > DEPENDENT + max(apart, 0):
                    found |= {(early, child), (late, child)}
        return found

    def _two_headed(self) -> set[Edge]:
        """Links a → b where some e → a is related to b only once a is known: e → a ↔ b, which no DAG can draw."""
        found: set[Edge] = set()
        for middle, end in self.edges:
            for start in members(self.parents[middle] & self.parents[end]):
                if self._dependence(start, end, self.parents[end] & ~(1 << middle)) < 1.5 and self._dependence(start, end, self.parents[end]) > 2 * DEPENDENT:
                    found |= {(middle, end), (start, end)}
        return found

    def _propagate(self, reasons: dict[Edge, str]) -> None:
        """Meek's first two rules. Edges come in the order of their targets, so one pass reaches the end."""
        firm_parents, firm_ancestors = [0] * len(self.parents), [0] * len(self.parents)
        for source, target in sorted(self.edges, key=lambda edge: (self.place[edge[1]], -self.place[edge[0]])):
            if reasons[source, target] == "undecided" and (
                firm_ancestors[target] >> source & 1
                or any(self._passes_through(start, source, target) for start in members(firm_parents[source]))
            ):
                reasons[source, target] = "forced"
            if reasons[source, target] in FIRM:
                firm_parents[target] |= 1 << source
                firm_ancestors[target] |= firm_ancestors[source] | 1 << source

    def _passes_through(self, start: int, middle: int, end: int) -> bool:
        """Whether `start` is related to `end` through `middle` only."""
        others = self.parents[end] & ~(1 << middle)
        return not self._adjacent(start, end) and self._dependence(start, end, others) > DEPENDENT


def misfit(family: Family, parent: int) -> float:
    """Nats of dependence left between a family's noise and one parent, beyond what chance gives."""
    if family.response.codes is not None:
        return 0.0
    features = family.response.scores.features
    ranks = midranks(family.standardised()[0])
    shapes = np.sqrt(2) * np.cos(np.pi * np.arange(1, 5)[:, None] * ranks)
    functions = features.values[features.slots[parent, : min(FACTORS + 1, features.widths[parent])]]
    statistic = np.square(functions @ shapes.T).sum() / features.rows
    return max(0.0, float(statistic - len(functions) * len(shapes)) / 2)
