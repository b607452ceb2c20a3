"""The graph around an outcome: KIKO+ on the few columns that matter to it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from causeboard.graphs.assess import PARENT_LEVEL, assess
from causeboard.graphs.family import members
from causeboard.graphs.kiko_plus import KikoPlusSettings, find_order
from causeboard.problem import Problem
from causeboard.progress import Progress
from causeboard.stats.arrays import Flags
from causeboard.stats.columns import Columns

MOST_COLUMNS = 25
_NARROW, _WIDE = KikoPlusSettings(search_rows=3000), KikoPlusSettings(restarts=3, search_rows=2000)
_RELATED = 4.0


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

    def parents(self, column: int) -> list[int]:
        return [other for other in self.order if self.has(other, column)]

    @property
    def is_settled(self) -> bool:
        """Whether every link of the outcome has evidence of its own, which more columns would not change."""
        outcome = self.outcome
        incoming = {self.edges[column, outcome]["reason"] for column in self.parents(outcome)}
        outgoing = {self.edges[outcome, column]["reason"] for column in self.later if self.has(outcome, column)}
        return incoming - {"collider"} | outgoing <= {"fit", "knowledge"}


def neighbourhood(
    problem: Problem[Any], columns: Columns, blanket: list[int], may_follow: Flags, progress: Progress
) -> Neighbourhood:
    """Search the blanket. Where directions rest on the graph's shape, search again with its surroundings."""
    found = _search(problem, blanket, [], may_follow, progress.part(0, 0.3))
    if found.is_settled or len(blanket) >= MOST_COLUMNS:
        return found
    around = _surroundings(columns, [problem.outcome, *blanket], MOST_COLUMNS - len(blanket))
    return _search(problem, blanket, around, may_follow, progress.part(0.3, 1)) if around else found


def _surroundings(columns: Columns, inner: list[int], most: int) -> list[int]:
    """The other columns that correlate with an inner one, the closest first."""
    part = next(columns.parts())
    near = np.concatenate([part.straight(column) for column in inner])
    rest = sorted(set(range(len(part.table.columns))) - set(inner))
    z_scores = {column: np.abs(near @ part.straight(column).T).max(initial=0) / near.shape[1] ** 0.5 for column in rest}
    return sorted((column for column in rest if z_scores[column] > _RELATED), key=lambda each: -z_scores[each])[:most]


def _search(
    problem: Problem[Any], blanket: list[int], around: list[int], may_follow: Flags, progress: Progress
) -> Neighbourhood:
    chosen = [*blanket, *around, problem.outcome]
    constraints = problem.constraints.among(chosen)
    constraints.allowed[-1] = may_follow[chosen]
    table = problem.table.select(chosen)
    settings = _WIDE if around else _NARROW
    search, order = find_order(Problem(table, constraints, settings, problem.seed, progress), progress.part(0, 0.6))
    inner = [search.places.index(place) for place in [*range(len(blanket)), len(chosen) - 1]]
    graph = assess(search, order, progress.part(0.6, 1), pairs=_telling(search.parents(order), order, inner))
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
