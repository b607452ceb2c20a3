"""The graph around an outcome: KIKO+ on the few columns that matter to it."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from causeboard.causes.screening import Screen
from causeboard.graphs.assess import PARENT_LEVEL, Scope, assess
from causeboard.graphs.direction import FIRM, Edge, dependence
from causeboard.graphs.family import members
from causeboard.graphs.kiko_plus import KikoPlusSettings, find_order
from causeboard.graphs.search import OrderSearch
from causeboard.problem import Problem
from causeboard.progress import Progress
from causeboard.stats.arrays import Flags
from causeboard.stats.columns import Columns
from causeboard.stats.orthogonal import Link

MOST_COLUMNS = 25
_NARROW, _WIDE = KikoPlusSettings(search_rows=3000), KikoPlusSettings(restarts=3, search_rows=2000)
_RELATED = 4.0
_BEYOND_DOUBT = 40.0
"""Nats of dependence, a p-value near 1e-17."""


@dataclass(frozen=True)
class Neighbourhood:
    """Columns go by their position in the whole table."""

    outcome: int
    order: list[int]
    edges: dict[tuple[int, int], dict[Any, Any]]
    """The graph's evidence for the pairs that bear on the outcome and that knowledge allows."""
    notes: tuple[str, ...]

    @property
    def earlier(self) -> list[int]:
        return self.order[: self.order.index(self.outcome)]

    @property
    def later(self) -> list[int]:
        return self.order[self.order.index(self.outcome) + 1 :]

    def has(self, source: int, target: int) -> bool:
        edge = self.edges.get((source, target))
        return edge is not None and (edge["required"] or (edge["parent"] and edge["p_value"] < PARENT_LEVEL))

    def touches(self, column: int) -> bool:
        """Whether a column is the outcome or directly linked to it."""
        return column == self.outcome or self.has(column, self.outcome) or self.has(self.outcome, column)

    def parents(self, column: int) -> list[int]:
        return [other for other in self.order if self.has(other, column)]

    @property
    def unsettled(self) -> list[int]:
        """The outcome's neighbours whose direction more columns could tell, or undo in the case of a forced cause."""
        reasons = {column: self.edges[column, self.outcome]["reason"] for column in self.parents(self.outcome)}
        doubtful = [column for column, reason in reasons.items() if reason not in FIRM or reason == "forced"]
        effects = [column for column in self.later if self.has(self.outcome, column)]
        return doubtful + [column for column in effects if self.edges[self.outcome, column]["reason"] not in FIRM]


def neighbourhood(
    problem: Problem[Any], columns: Columns, blanket: list[int], may_follow: Flags, progress: Progress
) -> Neighbourhood:
    """Search the blanket. While directions are unsettled, add what drives those columns, and then all around."""
    found = _search(problem, columns, blanket, [], may_follow, progress.part(0, 0.2))
    room, inner = MOST_COLUMNS - len(blanket), [problem.outcome, *blanket]
    if not found.unsettled or room <= 0:
        return found
    drivers: list[int] = []
    if len(found.unsettled) == 1:
        (doubtful,) = found.unsettled
        others = [column for column in range(len(may_follow)) if column not in (doubtful, problem.outcome)]
        chosen = Screen(columns, doubtful, others, problem.seed, progress.at(0.2)).drivers
        if drivers := [column for column in chosen if column not in inner][:room]:
            found = _search(problem, columns, blanket, drivers, may_follow, progress.part(0.2, 0.4))
    if found.unsettled and (around := _surroundings(columns, inner + drivers, room - len(drivers))):
        found = _search(problem, columns, blanket, drivers + around, may_follow, progress.part(0.4, 1))
    return found


def _surroundings(columns: Columns, inner: list[int], most: int) -> list[int]:
    """The other columns that correlate with an inner one, the closest first."""
    part = columns.part(columns.split()[0])
    near = np.concatenate([part.straight(column) for column in inner])
    rest = sorted(set(range(len(part.table.columns))) - set(inner))
    z_scores = {column: np.abs(near @ part.straight(column).T).max(initial=0) / near.shape[1] ** 0.5 for column in rest}
    return sorted((column for column in rest if z_scores[column] > _RELATED), key=lambda each: -z_scores[each])[:most]


def _search(
    problem: Problem[Any],
    columns: Columns,
    blanket: list[int],
    around: list[int],
    may_follow: Flags,
    progress: Progress,
) -> Neighbourhood:
    chosen = [*blanket, *around, problem.outcome]
    independent = columns.independent and not any(columns.gappy[each] for each in chosen)
    constraints = problem.constraints.among(chosen)
    constraints.allowed[-1] = may_follow[chosen]
    table = problem.table.select(chosen)
    settings = _WIDE if around else _NARROW
    search, order = find_order(Problem(table, constraints, settings, problem.seed, progress), progress.part(0, 0.6))
    inner = [search.places.index(place) for place in [*range(len(blanket)), len(chosen) - 1]]
    pairs = _telling(search.parents(order), order, inner) & search.constraints.allowed
    untested = _plain_links(search, order, pairs, inner) if independent else {}
    graph = assess(search, order, progress.part(0.6, 1), scope=Scope(pairs, untested, 1 << inner[-1]))
    place = dict(zip(table.names, chosen, strict=True))
    edges = {(place[edge["source"]], place[edge["target"]]): edge for edge in graph.evidence.to_dict("records")}
    return Neighbourhood(problem.outcome, [place[name] for name in graph.order], edges, graph.notes)


def _telling(parents: list[int], order: list[int], inner: list[int]) -> Flags:
    """The pairs that bear on the links of the outcome, which is last in `inner`: those, and the edges above them."""
    outcome, pairs = inner[-1], np.zeros((len(order), len(order)), dtype=bool)
    above = {*inner, *(column for column in order if parents[column] >> outcome & 1)}
    pairs[:, outcome] = pairs[outcome, list(above)] = True
    for column in reversed(order):
        if column in above:
            pairs[list(members(parents[column])), column] = True
            above.update(members(parents[column]))
    return pairs


def _plain_links(search: OrderSearch, order: list[int], pairs: Flags, inner: list[int]) -> dict[Edge, Link]:
    """Pairs that need no pass over every row: parents beyond doubt, and columns already shown to miss the outcome."""
    parents, links = search.parents(order), {}
    for source, target in combinations(order, 2):
        if not pairs[source, target]:
            continue
        if not parents[target] >> source & 1:
            if source not in inner:
                links[source, target] = Link(p_value=1.0)
        elif dependence(search.scores, source, target, parents[target]) > _BEYOND_DOUBT:
            links[source, target] = Link(p_value=0.0)
    return links
