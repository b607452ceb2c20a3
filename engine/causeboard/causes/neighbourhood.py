"""The graph around an outcome: KIKO+ on the few columns that matter to it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from causeboard.graphs import kiko_plus
from causeboard.graphs.assess import PARENT_LEVEL
from causeboard.problem import Problem
from causeboard.progress import Progress
from causeboard.stats.arrays import Flags
from causeboard.stats.columns import Columns

MOST_COLUMNS = 25
_SETTINGS = kiko_plus.KikoPlusSettings(search_rows=3000)


@dataclass(frozen=True)
class Neighbourhood:
    """Columns go by their position in the whole table."""

    outcome: int
    order: list[int]
    edges: dict[tuple[int, int], dict[Any, Any]]
    """The graph's evidence for each pair that knowledge allows."""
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
    found = _search(problem, blanket, may_follow, progress.part(0, 0.3))
    if found.is_settled or len(blanket) >= min(MOST_COLUMNS, len(may_follow) - 1):
        return found
    near = np.concatenate([columns.straight(column) for column in [problem.outcome, *blanket]])
    rest = [column for column in range(len(may_follow)) if column not in found.order]
    rest.sort(key=lambda column: -np.abs(near @ columns.straight(column).T).max(initial=0))
    return _search(problem, blanket + rest[: MOST_COLUMNS - len(blanket)], may_follow, progress.part(0.3, 1))


def _search(problem: Problem[Any], others: list[int], may_follow: Flags, progress: Progress) -> Neighbourhood:
    chosen = [*others, problem.outcome]
    constraints = problem.constraints.among(chosen)
    constraints.allowed[-1] = may_follow[chosen]
    table = problem.table.select(chosen)
    graph = kiko_plus.fit(Problem(table, constraints, _SETTINGS, problem.seed, progress))
    place = dict(zip(table.names, chosen, strict=True))
    edges = {(place[edge["source"]], place[edge["target"]]): edge for edge in graph.evidence.to_dict("records")}
    return Neighbourhood(problem.outcome, [place[name] for name in graph.order], edges, graph.notes)
