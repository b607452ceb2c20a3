"""The search for the order whose families save the most nats."""

from copy import copy
from functools import cached_property, partial
from typing import Any

import numpy as np

from causeboard.graphs.family import Family, members
from causeboard.graphs.sample import canonical_sample
from causeboard.graphs.score import Scores
from causeboard.knowledge import Constraints, Knowledge
from causeboard.parallel import item_progress, run_each
from causeboard.progress import Progress
from causeboard.stats.arrays import Flags, Floats
from causeboard.stats.columns import Columns
from causeboard.stats.persistence import design_effects
from causeboard.tables.table import Table

_HOPELESS = 0.06
"""Nats a row behind its best place at which a moving column stops looking further."""
_COPY_NOISE = 0.02
"""A column that its one parent explains but for this share is a copy of it, such as a second reading."""
_COPY_MARGIN = 5.0
_TURNS = 3
_SHORTEST_CHAIN, _MOST_CHAINS = 4, 8
_LEVEL = 1e-6


class OrderSearch:
    """Columns are numbered as in the canonical sample; `places` leads back to the table."""

    def __init__(self, table: Table, constraints: Constraints, most_rows: int, seed: int, progress: Progress) -> None:
        self.table, self.rng = table, np.random.default_rng(seed)
        sample, self.places = canonical_sample(table, most_rows, self.rng)
        self.columns = Columns(table)
        self.rows, self.names = sample.rows, sample.names
        self.scores = Scores(sample, self.rng, progress)
        self._obey(constraints.among(self.places))
        self._recipe = (table, constraints, most_rows, seed, Progress())

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker process starts afresh, which is quicker than receiving every fit so far."""
        return OrderSearch, self._recipe

    def __copy__(self) -> "OrderSearch":
        """A search that shares this one's fits."""
        twin = object.__new__(OrderSearch)
        vars(twin).update(vars(self))
        return twin

    @cached_property
    def design_effects(self) -> Floats:
        return design_effects(self.columns, self.rows)[np.ix_(self.places, self.places)]

    def _obey(self, constraints: Constraints) -> None:
        self.constraints = constraints
        self.allowed, self.required = _masks(constraints.allowed), _masks(constraints.required)
        self.earlier, self.later = _masks(constraints.before), _masks(constraints.before.T)
        self._families: list[dict[int, Family]] = [{} for _ in self.names]

    def without_knowledge(self) -> "OrderSearch":
        free = copy(self)
        free._obey(Knowledge().constraints(self.names))
        return free

    def putting_first(self, first: int, second: int) -> "OrderSearch":
        bound = copy(self)
        bound.earlier, bound.later = list(self.earlier), list(self.later)
        bound.earlier[second] |= 1 << first
        bound.later[first] |= 1 << second
        return bound

    def family(self, column: int, before: int) -> Family:
        found = self._families[column].get(before)
        if found is None:
            found = self.scores.best(column, before & self.allowed[column], self.required[column])
            self._families[column][before] = found
        return found

    def parents(self, order: list[int]) -> list[int]:
        """Each column's parents under this order. An original replaces its copy unless the data clearly object."""
        families = dict(zip(order, self._families_in(order), strict=True))
        parents = [families[column].parents for column in range(len(order))]
        for column, family in families.items():
            for parent in members(family.parents & ~self.required[column]):
                original = parents[parent] & self.allowed[column]
                if parents[parent].bit_count() == 1 and original and families[parent].noise < _COPY_NOISE:
                    swapped = parents[column] ^ 1 << parent | original
                    if family.response.family(swapped).gain > family.gain - _COPY_MARGIN:
                        parents[column] = swapped
        return parents

    def run(self, restarts: int, progress: Progress) -> list[int]:
        """The first few restarts build on each other. Any more are dealt to chains that run side by side."""
        self.scores.progress = progress.at(0)
        first = min(restarts, _SHORTEST_CHAIN)
        # The first climb costs as much as six restarts, since they find most of their fits remembered.
        climbed, chained = 6 / (6 + restarts), (6 + first) / (6 + restarts)
        best = self.climb(self._start(self.rng.permutation(len(self.names)).tolist()), progress.part(0, climbed))
        best = self._restarted(best, first, progress.part(climbed, chained))
        if rest := restarts - first:
            count = min(-(-rest // _SHORTEST_CHAIN), _MOST_CHAINS)
            chains = [(len(range(chain, rest, count)), self.rng.integers(2**32)) for chain in range(count)]
            orders = run_each(partial(self._chain, best), chains, progress.part(chained, 1), "Searching orders")
            self.scores.progress = progress.at(1)
            best = max(orders, key=self.total)
        return best

    def _chain(self, start: list[int], plan: tuple[int, int]) -> list[int]:
        own = copy(self)
        restarts, own.rng = plan[0], np.random.default_rng(plan[1])
        return own._restarted(start, restarts, item_progress())

    def _restarted(self, best: list[int], restarts: int, progress: Progress) -> list[int]:
        for done in range(restarts):
            order = self.climb(self._start(self._shaken(best)), progress.part(done / restarts, (done + 1) / restarts))
            if self.total(order) > self.total(best) + _LEVEL:
                best = order
        return best

    def climb(self, order: list[int], progress: Progress) -> list[int]:
        """Move one column at a time to its best place, until none moves."""
        order, moved, done = list(order), True, 0.0
        while moved:
            moved = False
            for column in self.rng.permutation(order).tolist():
                # Later sweeps mostly look up remembered fits.
                done += (1 - done) / len(order)
                self.scores.progress = progress.at(done)
                progress(done, "Searching orders")
                moved |= self.move(order, column)
        return order

    def total(self, order: list[int]) -> float:
        return sum(family.gain for family in self._families_in(order))

    def _shaken(self, order: list[int]) -> list[int]:
        """Turn a few edges round. A wrong order shows as extra edges between siblings, so those are likelier."""
        for _ in range(_TURNS + len(order) // 15):
            parents = self._scored_parents(order)
            edges = [(source, target) for target in order for source in members(parents[target])]
            if not edges:
                break
            weights = np.array([1 + 3 * (parents[source] & parents[target]).bit_count() for source, target in edges])
            source, target = edges[self.rng.choice(len(edges), p=weights / weights.sum())]
            order = self.turned(order, source, target)
        return order

    def turned(self, order: list[int], source: int, target: int) -> list[int]:
        """The target goes before the source, with its other ancestors, so that no more edges turn than must."""
        parents = self._scored_parents(order)
        start, moving = order.index(source), 1 << target
        for column in reversed(order[start + 1 :]):
            moving |= parents[column] & ~(1 << source) if moving >> column & 1 else 0
        return order[:start] + sorted(order[start:], key=lambda column: not moving >> column & 1)

    def _scored_parents(self, order: list[int]) -> dict[int, int]:
        return dict(zip(order, (family.parents for family in self._families_in(order)), strict=True))

    def _families_in(self, order: list[int]) -> list[Family]:
        return list(map(self.family, order, _prefixes(order)))

    def legal(self, order: list[int]) -> list[int] | None:
        return first_fitting(order, self.earlier)

    def _start(self, order: list[int]) -> list[int]:
        return self.legal(order) or order

    def move(self, order: list[int], column: int) -> bool:
        """Put a column in its best place in `order`, and say whether that is a new one."""
        start = order.index(column)
        order.pop(start)
        bit, family, prefixes = 1 << column, self.family, _prefixes(order)
        own = family(column, prefixes[start]).gain
        best, most = start, 0.0
        ways = ((-1, range(start - 1, -1, -1), self.earlier), (1, range(start, len(order)), self.later))
        for step, passed, blockers in ways:
            others = 0.0
            for index in passed:
                other, before, place = order[index], prefixes[index], index + (step > 0)
                if blockers[column] >> other & 1:
                    break
                others += step * (family(other, before).gain - family(other, before | bit).gain)
                change = others + family(column, prefixes[place]).gain - own
                if change > most + _LEVEL:
                    best, most = place, change
                elif change < most - _HOPELESS * self.rows - 10:
                    break
        order.insert(best, column)
        return best != start


def first_fitting(preferred: list[int], before: list[int]) -> list[int] | None:
    """The order nearest to `preferred` in which each column follows its set in `before`. None if there is a cycle."""
    waiting, order, placed = list(preferred), [], 0
    while waiting:
        column = next((column for column in waiting if not before[column] & ~placed), None)
        if column is None:
            return None
        waiting.remove(column)
        order.append(column)
        placed |= 1 << column
    return order


def _masks(matrix: Flags) -> list[int]:
    """For each column j, the set of the i with matrix[i, j]."""
    return [sum(1 << index for index in np.flatnonzero(column).tolist()) for column in matrix.T]


def _prefixes(order: list[int]) -> list[int]:
    prefixes = [0]
    for column in order:
        prefixes.append(prefixes[-1] | 1 << column)
    return prefixes
