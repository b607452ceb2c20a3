"""Picking, from many columns, the few that a regression cannot do without."""

import warnings
from functools import cached_property

import numpy as np

from causeboard.causes.sink import is_sink
from causeboard.graphs.family import members
from causeboard.graphs.sample import canonical_sample
from causeboard.graphs.score import Scores
from causeboard.progress import Progress
from causeboard.stats.arrays import Floats, Projection, cholesky, forward
from causeboard.stats.columns import Columns
from causeboard.stats.controls import Controls

SCREEN_ROWS = 3000
_SHORTLIST = 40
_ROUNDS = 3


class Screen:
    """KIKO+'s score on a sample of rows, for a target and the candidates that are most worth a look."""

    def __init__(self, columns: Columns, target: int, candidates: list[int], seed: int, progress: Progress) -> None:
        self.drivers: list[int] = []
        """The candidates that would be chosen as the target's parents, curves and interactions included."""
        for _ in range(1 if len(candidates) <= _SHORTLIST else _ROUNDS):
            before, considered = self.drivers, [target, *_shortlist(columns, target, candidates, self.drivers)]
            rng = np.random.default_rng(seed)
            table, rows = columns.table.select(considered), columns.complete([target])
            sample, places = canonical_sample(table if isinstance(rows, slice) else table.take(rows), SCREEN_ROWS, rng)
            self._scores, self._columns = Scores(sample, rng, progress), [considered[place] for place in places]
            self._target = places.index(0)
            # In the sample's order, since the choice of their curves must not depend on the table's.
            self.drivers = [self._columns[place] for place in members(self._scores.drivers(self._target))]
            if self.drivers == before:
                break

    def shows_only_causes(self, drivers: list[int]) -> bool:
        return is_sink(self._scores, self._target, sum(1 << self._columns.index(column) for column in drivers))


def _shortlist(columns: Columns, target: int, candidates: list[int], drivers: list[int]) -> list[int]:
    """The drivers so far, and the columns whose first few functions best match what those leave unexplained."""
    if len(candidates) <= _SHORTLIST:
        return candidates
    rows = columns.complete([target, *drivers])
    controls = Controls(columns, target, drivers, rows, generous=False)
    left = Projection(controls.values).residuals(controls.response)
    left /= np.sqrt(np.square(left).sum(axis=1, keepdims=True)) + 1e-300

    def promise(column: int) -> float:
        functions = columns.basis(column)(
            columns.table.values[rows, column], None if columns.is_category(column) else 4
        )
        return float((np.square(functions @ left.T).mean(axis=1) - 2).cumsum().max(initial=-2))

    others = sorted(set(candidates) - set(drivers), key=promise, reverse=True)
    return drivers + others[: _SHORTLIST - len(drivers)]


class Lasso:
    """Which columns predict another, by the lasso at the penalty that noise alone would not overcome."""

    def __init__(self, columns: Columns, candidates: list[int], multiple: float) -> None:
        self.columns, self.multiple = columns, multiple
        blocks = [columns.straight(column) for column in candidates]
        self.owners = np.repeat(candidates, [len(block) for block in blocks])
        self.features = np.concatenate(blocks)
        self._chosen: dict[int, list[int]] = {}

    @cached_property
    def gram(self) -> Floats:
        return self.features @ self.features.T

    def predictors(self, column: int) -> list[int]:
        if column not in self._chosen:
            self._chosen[column] = self._choose(column)
        return self._chosen[column]

    def _choose(self, column: int) -> list[int]:
        from sklearn.linear_model import lasso_path

        rows = self.features.shape[1]
        own = self.owners == column
        targets = self.columns.straight(column)
        crosses = self.gram[own] if own.any() else targets @ self.features.T
        chosen: set[int] = set()
        for target, cross in zip(targets, crosses, strict=True):
            # A candidate needs only its nearest neighbours. The outcome's causes may hide each other.
            near = np.argsort(-np.abs(cross) * ~own)[: min(_SHORTLIST, (~own).sum()) if own.any() else None]
            gram, noise, weights = self.gram[np.ix_(near, near)], 1.0, np.zeros(len(near))
            inputs = self.features[near].T
            for _ in range(_ROUNDS):
                penalty = self.multiple * noise * np.sqrt(2 * np.log(2 * len(self.owners)) / rows)
                if np.abs(cross[near]).max(initial=0) <= penalty * rows:
                    break
                with warnings.catch_warnings(action="ignore"):
                    path = lasso_path(
                        inputs,
                        target,
                        alphas=[penalty],
                        precompute=gram,
                        Xy=cross[near],
                        check_input=False,
                    )
                weights = path[1][:, 0]
                kept = np.flatnonzero(weights)
                explained = np.square(forward(cholesky(gram[np.ix_(kept, kept)]), cross[near[kept]])).sum()
                noise = np.sqrt(max((target @ target - explained) / max(rows - len(kept), 1), 0.05**2))
            strongest = np.argsort(-np.abs(weights))[: min(np.count_nonzero(weights), rows // 10)]
            chosen.update(self.owners[near[strongest]].tolist())
        return sorted(chosen)
