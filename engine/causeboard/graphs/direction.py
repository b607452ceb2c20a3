"""Whether the data can be trusted on a link's direction, and why."""

from functools import lru_cache
from itertools import combinations

import numpy as np

from causeboard.graphs.family import Family, members
from causeboard.graphs.reversal import margin
from causeboard.graphs.score import Scores
from causeboard.stats.arrays import Flags, Floats

Edge = tuple[int, int]

FIRM = ("knowledge", "fit", "collider", "forced")
SIGNIFICANT = 8.0
"""Nats that chance does not give to one direction over the other."""
MODEL_ERROR = 0.02
"""Nats a row that an imperfect model can give to the wrong direction, however many rows there are."""
DEPENDENT = 5.0
"""Nats by which two columns count as dependent: a likelihood-ratio test at about 0.002."""
INDEPENDENT = 1.5


class Orientation:
    """Reasons for the directions of a graph's links. `parents[b]` is the set of the a with a → b."""

    def __init__(self, scores: Scores, order: list[int], parents: list[int], allowed: Flags) -> None:
        self.scores, self.parents, self.allowed = scores, parents, allowed
        self.doubtful: set[Edge] = set()
        """Edges that the graph's shape alone may not settle."""
        self.place = {column: place for place, column in enumerate(order)}
        self.edges = [(source, target) for target in order for source in self._latest_first(parents[target])]
        self.ancestors, self.neighbours = [0] * len(order), list(parents)
        for source, target in self.edges:
            self.ancestors[target] |= self.ancestors[source] | 1 << source
            self.neighbours[source] |= 1 << target

    def reasons(self) -> dict[Edge, str]:
        reasons = {edge: self._own_reason(*edge) for edge in self.edges}
        for edge in self._two_headed():
            if reasons[edge] != "knowledge":
                reasons[edge] = "confounded"
        waiting = {edge for edge in self.edges if reasons[edge] == "undecided"} - self.doubtful
        reasons |= dict.fromkeys(self._colliders(waiting), "collider")
        self._propagate(reasons, waiting)
        return reasons

    def _own_reason(self, source: int, target: int) -> str:
        if not self.allowed[target, source]:
            return "knowledge"
        others = self.parents[source] | self.parents[target] & ~(1 << source)
        shared = sum(1 << other for other in members(others) if not self.ancestors[other] >> source & 1)
        fit, lean = margin(self.scores, source, target, shared)
        family = self.scores.given(target, self.parents[target])
        left_over = misfit(family, 1 << source)
        bar = SIGNIFICANT + MODEL_ERROR * self.scores.features.rows
        # A logistic fit bends to any mix of shapes in its causes, so it wins whichever way the link runs.
        comparable = family.response.codes is None or self.scores.responses(source)[0].codes is not None
        # The win must also outweigh whatever the winning model itself gets wrong.
        needed = bar * (2 if self._crowded(source, target) else 1)
        if comparable and fit + min(lean, 0) > needed + 2 * max(
            left_over, misfit(family, family.parents) - bar / 2
        ):
            return "fit"
        fits_neither = (
            min(left_over, misfit(self.scores.given(source, shared | 1 << target), 1 << target)) > bar / 2
        )
        pulled_both_ways = shared != self.parents[source] and fit + max(lean, 0) < -bar / 2
        if self._crowded(source, target) or fit + lean < -bar:
            self.doubtful.add((source, target))
        return "confounded" if fits_neither or pulled_both_ways else "undecided"

    def _crowded(self, source: int, target: int) -> bool:
        """An unmeasured cause of several columns links them all, so structure inside such a clique proves little."""
        siblings = (self.parents[source] & self.parents[target]).bit_count()
        return siblings > 1 or (self.neighbours[source] & self.neighbours[target]).bit_count() > 2

    def _colliders(self, wanted: set[Edge]) -> set[Edge]:
        """Edges from two unlinked parents that become dependent once their child is known."""
        found: set[Edge] = set()
        for child, parents in enumerate(self.parents):
            for late, early in combinations(self._latest_first(parents), 2):
                arms = {(early, child), (late, child)} & wanted
                if arms - found and not self.neighbours[early] >> late & 1:
                    apart = max(self._dependence(early, late, self.parents[late]), 0)
                    if self._dependence(early, late, self.parents[late] | 1 << child) > DEPENDENT + apart:
                        found |= arms
        return found

    def _two_headed(self) -> set[Edge]:
        """Where start → middle ↔ end, which no DAG can draw: start is related to end only once middle is known."""
        found: set[Edge] = set()
        for middle, end in self.edges:
            for start in members(self.parents[middle] & self.parents[end]):
                hidden = self._dependence(start, end, self.parents[end] & ~(1 << middle)) < INDEPENDENT
                if hidden and self._dependence(start, end, self.parents[end]) > 2 * DEPENDENT:
                    found |= {(middle, end), (start, end)}
        return found

    def _propagate(self, reasons: dict[Edge, str], wanted: set[Edge]) -> None:
        """Meek's first two rules: no new collider and no cycle. Edges come causes first, so one pass is enough."""
        firm_parents, firm_ancestors = [0] * len(self.parents), [0] * len(self.parents)
        for source, target in self.edges:
            if (source, target) in wanted and reasons[source, target] == "undecided":
                starts = members(firm_parents[source] & ~self.neighbours[target])
                others = self.parents[target] & ~(1 << source)
                passes_on = (self._dependence(start, target, others) > DEPENDENT for start in starts)
                if firm_ancestors[target] >> source & 1 or any(passes_on):
                    reasons[source, target] = "forced"
            if reasons[source, target] in FIRM:
                firm_parents[target] |= 1 << source
                firm_ancestors[target] |= firm_ancestors[source] | 1 << source

    def _dependence(self, source: int, target: int, given: int) -> float:
        """Nats that the source saves in describing the target, beyond `given`."""
        response = self.scores.responses(target)[-1]
        given &= ~(1 << source)
        return (
            response.family(given | 1 << source).rough - response.family(given).rough + self.scores.edge_cost
        )

    def _latest_first(self, columns: int) -> list[int]:
        return sorted(members(columns), key=self.place.__getitem__, reverse=True)


def misfit(family: Family, parents: int) -> float:
    """Nats of dependence left between a family's noise and some of its parents, beyond what chance gives."""
    if family.response.codes is not None:
        return 0.0
    features, columns = family.response.scores.features, list(members(parents))
    statistic = np.square(
        features.values[features.slots[columns, :4].ravel()] @ _noise_shapes(family).T
    ).sum()
    return max(0.0, float(statistic / features.rows - 4 * np.minimum(features.widths[columns], 4).sum()) / 2)


def _noise_shapes(family: Family) -> Floats:
    """Four orthonormal functions of the noise's ranks."""
    ranks = np.argsort(np.argsort(family.standardised()[0]))
    return _cosines(len(ranks))[:, ranks]


@lru_cache(maxsize=2)
def _cosines(rows: int) -> Floats:
    return np.sqrt(2) * np.cos(np.pi * np.arange(1, 5)[:, None] * (np.arange(rows) + 0.5) / rows)
