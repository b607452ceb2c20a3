"""The search for the order whose families save the most nats."""

from copy import copy

import numpy as np

from causeboard.graphs.sample import canonical_sample
from causeboard.graphs.score import Family, Scores
from causeboard.knowledge import Constraints, Knowledge
from causeboard.progress import Progress
from causeboard.stats.arrays import Flags
from causeboard.tables.table import Table


def masks(matrix: Flags) -> list[int]:
    """For each column j, the set of the i with matrix[i, j]."""
    return [sum(1 << int(index) for index in np.flatnonzero(column)) for column in matrix.T]


class OrderSearch:
    """Columns are numbered as in the canonical sample; `places` leads back to the table."""

    def __init__(self, table: Table, constraints: Constraints, most_rows: int, seed: int, progress: Progress) -> None:
        self.table, self.rng = table, np.random.default_rng(seed)
        sample, self.places = canonical_sample(table, most_rows, self.rng)
        self.scores = Scores(sample, self.rng, progress)
        self.notes = []
        if sample.rows < table.rows:
            self.notes.append(
                f"The order and the directions come from {sample.rows:,} rows drawn at random. "
                f"The p-values and effects use all {table.rows:,}."
            )
        self._obey(constraints.among(self.places))

    def _obey(self, constraints: Constraints) -> None:
        self.constraints = constraints
        self.allowed, self.required = masks(constraints.allowed), masks(constraints.required)
        self.earlier, self.later = masks(constraints.before), masks(constraints.before.T)
        self._gains: list[dict[int, float]] = [{} for _ in self.allowed]

    def without_knowledge(self) -> "OrderSearch":
        """A search that shares this one's fits."""
        free = copy(self)
        free._obey(Knowledge().constraints(self.table.names))
        return free

    def family(self, column: int, before: int) -> Family:
        return self.scores.best(column, before & self.allowed[column], self.required[column])

    def gain(self, column: int, before: int) -> float:
        found = self._gains[column].get(before)
        if found is None:
            found = self._gains[column][before] = self.family(column, before).gain
        return found

    def parents(self, order: list[int]) -> list[int]:
        """Each column's chosen parents under this order."""
        before = dict(zip(order, _prefixes(order), strict=False))
        return [self.family(column, before[column]).parents for column in range(len(order))]

    def total(self, order: list[int]) -> float:
        return sum(map(self.gain, order, _prefixes(order)))

    def run(self, restarts: int, progress: Progress) -> list[int]:
        self.scores.progress = progress.at(0)
        best = self.climb(self._legal(self.rng.permutation(len(self.allowed)).tolist()))
        for restart in range(restarts):
            self.scores.progress = progress.at(0.4 + 0.6 * restart / restarts)
            order = self.climb(self._legal(self._shaken(best)))
            if self.total(order) > self.total(best) + 1e-6:
                best = order
        return best

    def _shaken(self, order: list[int]) -> list[int]:
        order = list(order)
        for _ in range(max(2, round(np.log(len(order))))):
            a, b = self.rng.integers(len(order), size=2)
            order[a], order[b] = order[b], order[a]
        return order

    def _legal(self, order: list[int]) -> list[int]:
        """The nearest order that knowledge permits."""
        legal, waiting = [], sum(1 << column for column in order)
        while waiting:
            legal.append(next(c for c in order if waiting >> c & 1 and not self.earlier[c] & waiting))
            waiting ^= 1 << legal[-1]
        return legal

    def climb(self, order: list[int]) -> list[int]:
        moved = True
        while moved:
            moved = False
            for column in self.rng.permutation(order).tolist():
                self.scores.progress(0, "Searching orders")
                moved |= self._move(order, column)
        return order

    def _move(self, order: list[int], column: int) -> bool:
        """Put one column in its best place, and say whether that improved the order."""
        start = order.index(column)
        order.pop(start)
        bit, gain = 1 << column, self.gain
        prefixes = _prefixes(order)
        totals, others = {}, 0.0
        for place, before in enumerate(prefixes):
            if not self.earlier[column] & ~before:
                totals[place] = others + gain(column, before)
                if place == len(order) or self.later[column] >> order[place] & 1:
                    break
                others += gain(order[place], before) - gain(order[place], before | bit)
        best = max(totals, key=totals.__getitem__)
        improved = totals[best] > totals[start] + 1e-6
        order.insert(best if improved else start, column)
        return improved


def _prefixes(order: list[int]) -> list[int]:
    prefixes = [0]
    for column in order:
        prefixes.append(prefixes[-1] | 1 << column)
    return prefixes
