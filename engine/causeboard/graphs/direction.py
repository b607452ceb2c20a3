"""Whether the data can be trusted on a link's direction, and why."""

from functools import cache, lru_cache, partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from causeboard.graphs.family import Family, members
from causeboard.graphs.reversal import Margin, margin
from causeboard.graphs.rivals import has_rival
from causeboard.graphs.score import Scores
from causeboard.graphs.search import OrderSearch
from causeboard.stats.arrays import Floats, midranks, standardised

Edge = tuple[int, int]

FIRM = ("knowledge", "fit", "collider", "forced")
SIGNIFICANT = 8.0
"""Nats that chance does not give to one direction over the other."""
MODEL_ERROR = 0.02
"""Nats a row that an imperfect model can give to the wrong direction, however many rows there are."""
DEPENDENT = 5.0
"""Nats by which two columns count as dependent: a likelihood-ratio test at about 0.002."""
_SLIGHT = 0.0025
"""Nats a row of dependence that an imperfect model can leave."""
INDEPENDENT = 1.0
_SAME_RANKS = 0.9999
_COLLIDER_ALLOWANCE = 1
"""A collider has a test of its own, so it is trusted in a somewhat denser part of the graph."""


class Bars(NamedTuple):
    """The nats that count, on so many rows. Dependent rows give chance more of them, by their design effect."""

    fit: float
    dependent: float

    @classmethod
    def at(cls, rows: int, design_effect: float = 1.0) -> "Bars":
        return cls(SIGNIFICANT * design_effect + MODEL_ERROR * rows, max(DEPENDENT * design_effect, _SLIGHT * rows))


class Orientation:
    """Reasons for the directions of a graph's links. `parents[b]` is the set of the a with a → b."""

    def __init__(self, search: OrderSearch, order: list[int], parents: list[int], focus: int = ~0) -> None:
        """Only the arrows at the columns in `focus` have to stand up to rival graphs."""
        self.scores, self.parents, self.allowed = search.scores, parents, search.constraints.allowed
        self.bar = Bars.at(search.rows).fit
        self._search, self._order, self._focus = search, order, focus
        self._misfits, self._dependence = cache(misfits), partial(dependence, search.scores)
        self.place = {column: place for place, column in enumerate(order)}
        self.edges = [(source, target) for target in order for source in self._latest_first(parents[target])]
        self.ancestors, self.neighbours = [0] * len(order), list(parents)
        for source, target in self.edges:
            self.ancestors[target] |= self.ancestors[source] | 1 << source
            self.neighbours[source] |= 1 << target

    def reasons(self) -> dict[Edge, str]:
        margins = {
            edge: margin(self.scores, *edge, self._shared(*edge)) for edge in self.edges if self.allowed[edge[::-1]]
        }
        reasons = dict.fromkeys(self.edges, "knowledge")
        reasons |= {edge: self._own_reason(*edge, found) for edge, found in margins.items()}
        reasons |= dict.fromkeys(self._two_headed() & set(margins), "confounded")
        waiting = {edge for edge in margins if reasons[edge] == "undecided"}
        roomy = {edge for edge in waiting if not self._crowded(*edge, allowance=_COLLIDER_ALLOWANCE)}
        reasons |= dict.fromkeys(filter(self._unrivalled, self._colliders(roomy)), "collider")
        between = [edge for edge in roomy if reasons[edge] == "undecided" and self._between_arms(*edge, reasons)]
        reasons |= dict.fromkeys(filter(self._unrivalled, between), "collider")
        # Forcing leans on other arrows, so it must not go against the guess, or start where the model has failed.
        failed = {column for edge, reason in reasons.items() if reason == "confounded" for column in edge}
        sound = {edge for edge in waiting if margins[edge].guess > -self.bar and edge[0] not in failed}
        self._propagate(reasons, {edge for edge in sound if not self._crowded(*edge)})
        return reasons

    def _unrivalled(self, edge: Edge) -> bool:
        return not (self._focus & (1 << edge[0] | 1 << edge[1]) and has_rival(self._search, self._order, *edge))

    def _bars(self, first: int, second: int) -> Bars:
        return Bars.at(self._search.rows, self._search.design_effects[first, second])

    def _shared(self, source: int, target: int) -> int:
        """Both ends' other parents, less those that the source itself causes."""
        others = self.parents[source] | self.parents[target] & ~(1 << source)
        return sum(1 << other for other in members(others) if not self.ancestors[other] >> source & 1)

    def _own_reason(self, source: int, target: int, found: Margin) -> str:
        family, shared = self.scores.given(target, self.parents[target]), self._shared(source, target)
        left_over = self._misfits(family)
        # A logistic fit bends to any mix of shapes in its causes, so it wins whichever way the link runs.
        comparable = family.response.codes is None or self.scores.responses(source)[0].codes is not None
        # The win must also outweigh whatever the winning model itself gets wrong.
        wrong = max(left_over[source], sum(left_over.values()) - self.bar / 2, 0)
        bar = self._bars(source, target).fit * (2 if self._crowded(source, target) else 1) + 4 * wrong
        if comparable and min(found) > bar and not _same_ranks(self.scores, source, target):
            return "fit"
        reverse = self.scores.given(source, shared | 1 << target)
        fits_neither = left_over[source] > self.bar / 2 and self._misfits(reverse)[target] > self.bar / 2
        pulled_both_ways = shared != self.parents[source] and max(found) < -self.bar / 2
        return "confounded" if fits_neither or pulled_both_ways else "undecided"

    def _crowded(self, source: int, target: int, allowance: int = 0) -> bool:
        """An unmeasured cause of several columns links them all, so structure inside such a clique proves little."""
        siblings = (self.parents[source] & self.parents[target]).bit_count()
        return max(siblings, (self.neighbours[source] & self.neighbours[target]).bit_count() - 1) > 1 + allowance

    def _colliders(self, wanted: set[Edge]) -> set[Edge]:
        """Edges from two unlinked parents that become dependent once their child is known."""
        found: set[Edge] = set()
        for child, parents in enumerate(self.parents):
            for late, early in combinations(self._latest_first(parents), 2):
                arms = {(early, child), (late, child)} & wanted
                if arms - found and not self.neighbours[early] >> late & 1:
                    apart = max(self._dependence(early, late, self.parents[late]), 0)
                    # The child's other parents remove noise from it, which makes the dependence plainer.
                    helpers = sum(1 << each for each in members(parents) if not self.ancestors[each] >> late & 1)
                    helpers &= ~(1 << late)
                    if (
                        self._dependence(early, late, self.parents[late] | helpers | 1 << child)
                        > self._bars(early, late).dependent + apart
                    ):
                        found |= arms
        return found

    def _between_arms(self, source: int, child: int, reasons: dict[Edge, str]) -> bool:
        """Meek's third rule: a column that keeps two firm, unlinked parents apart cannot follow their child."""
        arms = [each for each in self._latest_first(self.parents[child]) if reasons[each, child] in FIRM]
        return any(
            self.parents[late] >> source & 1
            and not self.neighbours[early] >> late & 1
            and self._dependence(early, late, self.parents[late] & ~(1 << source)) > self._bars(early, late).dependent
            for late, early in combinations(arms, 2)
        )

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
                passes_on = (
                    self._dependence(start, target, others) > 2 * self._bars(start, target).dependent
                    for start in starts
                )
                if (firm_ancestors[target] >> source & 1 or any(passes_on)) and self._unrivalled((source, target)):
                    reasons[source, target] = "forced"
            if reasons[source, target] in FIRM:
                firm_parents[target] |= 1 << source
                firm_ancestors[target] |= firm_ancestors[source] | 1 << source

    def _latest_first(self, columns: int) -> list[int]:
        return sorted(members(columns), key=self.place.__getitem__, reverse=True)


def _same_ranks(scores: Scores, first: int, second: int) -> bool:
    """Each is then a function of the other, such as a length and its cube, and the smoother way round wins."""
    straight = scores.features.values[scores.features.slots[[first, second], 0]]
    ranks = standardised(np.array([midranks(each) for each in straight]))
    return bool(abs(ranks.prod(axis=0).mean()) > _SAME_RANKS)


def dependence(scores: Scores, source: int, target: int, given: int) -> float:
    """Nats that the source saves in describing the target, beyond `given`."""
    response = scores.responses(target)[-1]
    given &= ~(1 << source)
    return response.family(given | 1 << source).rough - response.family(given).rough + scores.edge_cost


def misfits(family: Family) -> dict[int, float]:
    """Nats of dependence between a family's noise and each parent, less what chance gives on average."""
    features, parents = family.response.scores.features, family.terms.parents
    excess = np.zeros(len(parents))
    if family.response.codes is None:
        shapes = _cosines(features.rows)[:, np.argsort(np.argsort(family.standardised()[0]))]
        statistics = np.square(features.values[features.slots[parents, :4]] @ shapes.T).sum(axis=(1, 2)) / features.rows
        excess = (statistics - len(shapes) * np.minimum(features.widths[parents], 4)) / 2
    return dict(zip(parents.tolist(), excess.tolist(), strict=True))


@lru_cache(maxsize=2)
def _cosines(rows: int) -> Floats:
    """Four orthonormal functions of a rank."""
    return np.sqrt(2) * np.cos(np.pi * np.arange(1, 5)[:, None] * (np.arange(rows) + 0.5) / rows)
