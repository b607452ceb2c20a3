"""The paths from one column to another, under each way that the open edges at the first could point."""

from itertools import combinations, pairwise

import networkx as nx

from causeboard.knowledge import Edge
from causeboard.results.result import Reading, Result

_MOST_OPEN = 4
"""With more open edges at the column than this, each is turned round alone and not in every combination."""


class Paths:
    def __init__(self, result: Result, reading: Reading, column: str, target: str) -> None:
        self.column, self.target = column, target
        self._numbers = {each.name for each in result.data.columns if each.kind == "number"}
        self._guess = guess = result.to_networkx(**reading)
        self._open = [(a, b) for a, b, direction in guess.edges(data="direction") if direction == "open"]
        if target == result.question.outcome:
            # The causes of a cause are unknown here. Holding the other causes fixed gives the direct effect.
            others = [name for name in guess.predecessors(target) if name != column]
            guess.add_edges_from((name, column) for name in others if not guess.has_edge(column, name))
        self._either_way = nx.DiGraph(guess)
        self._either_way.add_edges_from((edge[::-1] for edge in self._open), direction="open")

    def turnings(self) -> list[frozenset[Edge]]:
        """The sets of open edges at the column that could be the other way round, the empty set first."""
        firm = nx.restricted_view(self._guess, [], self._open)
        free = [edge for edge in self._open if self.column in edge and not nx.has_path(firm, *edge)]
        sizes = range(len(free) + 1) if len(free) <= _MOST_OPEN else (0, 1)
        sets = [frozenset(edges) for size in sizes for edges in combinations(free, size)]
        all_in, all_out = (frozenset(edge for edge in free if edge[end] == self.column) for end in (0, 1))
        return list(dict.fromkeys([*sets, all_in, all_out]))

    def equations(self, turned: frozenset[Edge]) -> dict[str, list[str]]:
        """The regressions that carry a change to the target, in order. Empty if no path leads there.

        One for each column on the way is the most precise. Where an open edge or a category is on the way,
        a single one holds the column's own causes fixed, which closes every back door (Pearl's adjustment).
        """
        causes = [name for name in self._guess.predecessors(self.column) if (name, self.column) not in turned]
        causes += sorted(end for start, end in turned if start == self.column)
        # A path that comes back through one of the column's causes would be a feedback loop.
        onward = nx.descendants(nx.restricted_view(self._either_way, causes, []), self.column)
        if self.target not in onward:
            return {}
        between = nx.ancestors(self._either_way.subgraph(onward), self.target)
        moved = {*between, self.target}
        if between <= self._numbers and not any(moved.intersection(edge) for edge in self._open):
            order = nx.lexicographical_topological_sort(self._guess.subgraph(moved))
            return {name: list(self._guess.predecessors(name)) for name in order}
        return {self.target: [self.column, *causes]}

    def open_on_the_way(self) -> list[Edge]:
        """The open edges on the path that has the fewest. Each could block it."""
        path = nx.shortest_path(
            self._either_way, self.column, self.target, lambda _a, _b, edge: edge.get("direction") == "open"
        )
        return [edge for step in pairwise(path) for edge in (step, step[::-1]) if edge in self._open]
