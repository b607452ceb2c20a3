"""What the analyst knows before seeing the data."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causeboard.errors import CauseboardError, listed

Edge = tuple[str, str]


@dataclass(frozen=True)
class Constraints:
    """Knowledge by column position. Entry [i, j] of each matrix speaks of i → j."""

    allowed: NDArray[np.bool_]
    required: NDArray[np.bool_]
    before: NDArray[np.bool_]
    """i must come before j in any order. Transitive."""

    @property
    def is_empty(self) -> bool:
        return self.allowed.sum() == self.allowed.size - len(self.allowed)

    def among(self, columns: Sequence[int]) -> "Constraints":
        """The constraints on some of the columns, in the order given."""
        grid = np.ix_(columns, columns)
        return Constraints(self.allowed[grid], self.required[grid], self.before[grid])


@dataclass(frozen=True, init=False)
class Knowledge:
    """Time tiers, earliest first, and (cause, effect) pairs that are ruled out or in.

    A column never causes one in an earlier tier. A column in no tier may go anywhere.
    """

    tiers: tuple[tuple[str, ...], ...]
    forbidden: tuple[Edge, ...]
    required: tuple[Edge, ...]

    def __init__(
        self,
        tiers: Iterable[Iterable[str]] = (),
        forbidden: Iterable[Sequence[str]] = (),
        required: Iterable[Sequence[str]] = (),
    ) -> None:
        for name, given in (("tiers", tiers), ("forbidden", forbidden), ("required", required)):
            if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
                raise CauseboardError(f"{name}= must be a list of lists of column names, not {given!r}.")
        object.__setattr__(self, "tiers", tuple(filter(None, (_names(tier, "A tier") for tier in tiers))))
        object.__setattr__(self, "forbidden", tuple(dict.fromkeys(map(_edge, forbidden))))
        object.__setattr__(self, "required", tuple(dict.fromkeys(map(_edge, required))))
        self._refuse_contradictions()

    def __bool__(self) -> bool:
        return bool(self.tiers or self.forbidden or self.required)

    @property
    def names(self) -> list[str]:
        """Every column that is mentioned."""
        groups = (*self.tiers, *self.forbidden, *self.required)
        return list(dict.fromkeys(name for group in groups for name in group))

    def forbidding(self, *edges: Edge) -> "Knowledge":
        """This knowledge with `edges` ruled out, and no longer required."""
        required = [edge for edge in self.required if edge not in map(_edge, edges)]
        return Knowledge(self.tiers, [*self.forbidden, *edges], required)

    def requiring(self, *edges: Edge) -> "Knowledge":
        """This knowledge with `edges` ruled in: no longer forbidden, nor required the other way round."""
        added = list(map(_edge, edges))
        forbidden = [edge for edge in self.forbidden if edge not in added]
        required = [edge for edge in self.required if edge[::-1] not in added]
        return Knowledge(self.tiers, forbidden, [*required, *added])

    def to_dict(self) -> dict[str, list[list[str]]]:
        """The keywords that make this knowledge again, as JSON holds them."""
        return {name: [list(group) for group in groups] for name, groups in vars(self).items()}

    def constraints(self, names: Sequence[str]) -> Constraints:
        """The matrices for the columns `names`. Statements about other columns only pass order along."""
        everything = list(dict.fromkeys([*names, *self.names]))
        position = {name: index for index, name in enumerate(everything)}
        tier = np.full(len(everything), np.nan)
        for level, members in enumerate(self.tiers):
            tier[[position[name] for name in members]] = level
        forbidden = np.eye(len(everything), dtype=bool)
        required = np.zeros_like(forbidden)
        for matrix, edges in ((forbidden, self.forbidden), (required, self.required)):
            for source, target in edges:
                matrix[position[source], position[target]] = True
        before = required | (tier[:, None] < tier)
        for middle in np.flatnonzero(required.any(axis=0) | required.any(axis=1)):
            before[before[:, middle]] |= before[middle]
        return Constraints(~forbidden & ~before.T, required, before).among(range(len(names)))

    def _refuse_contradictions(self) -> None:
        tiered = Counter(name for tier in self.tiers for name in set(tier))
        if twice := sorted(name for name, count in tiered.items() if count > 1):
            raise CauseboardError(f"A column can be in one tier only. Remove the repeat of {listed(twice)}.")
        for source, target in self.required:
            if (source, target) in self.forbidden:
                raise CauseboardError(f"'{source}' → '{target}' is both required and forbidden. Remove one.")
        sorter: TopologicalSorter[str] = TopologicalSorter()
        for source, target in self.required:
            sorter.add(target, source)
        for earlier, later in pairwise(self.tiers):
            for name in later:
                sorter.add(name, *earlier)
        try:
            sorter.prepare()
        except CycleError as error:
            cycle = " → ".join(f"'{name}'" for name in error.args[1])
            what = "required edges and tiers" if self.tiers else "required edges"
            raise CauseboardError(f"The {what} form a cycle: {cycle}. Remove one step of it.") from None


def _names(group: Any, what: str) -> tuple[str, ...]:
    if isinstance(group, str) or not isinstance(group, Iterable):
        raise CauseboardError(f"{what} must be a list of column names, not {group!r}.")
    return tuple(map(str, group))


def _edge(pair: Any) -> Edge:
    names = _names(pair, "An edge")
    if isinstance(pair, Set):
        raise CauseboardError(f"An edge must be (cause, effect), and the set {pair!r} has no order.")
    if len(names) != 2 or names[0] == names[1]:
        raise CauseboardError(f"An edge must be two different columns, (cause, effect), not {pair!r}.")
    return names[0], names[1]
