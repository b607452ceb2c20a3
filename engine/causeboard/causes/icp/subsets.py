"""The outcome regressed on one subset of columns, on the rows that are complete in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit

from causeboard.causes.icp.invariance import Inflation, inflation, invariance_p
from causeboard.stats.arrays import TINY, Floats, Ints, Projection, cholesky, solve
from causeboard.stats.gaps import filled
from causeboard.stats.row_order import is_series
from causeboard.tables.table import Table

FEWEST_ROWS = 3
"""In each environment."""
_DRAWS = 200
_BLOCKS = 200


@dataclass(frozen=True)
class Fit:
    p_value: float
    error: float
    """The mean squared residual."""
    slopes: dict[int, Floats]
    """By column: for each of its features the slope and the ends of its 95% interval, standardised."""


class Subsets:
    """A table as standardised features: one a number, and one for each level of a category but the first."""

    def __init__(self, table: Table, environments: Ints, outcome: int, robust: bool) -> None:
        self.table, self.environments, self.outcome, self.robust = table, environments, outcome, robust
        self.with_variances = table.columns[outcome].kind == "number"
        """The variance of a yes/no outcome follows its mean, so it is not invariant."""
        blocks = [
            np.unique(values)[1:, None] == values if column.kind == "category" else values[None]
            for values, column in zip(filled(table).T, table.columns, strict=True)
        ]
        self.units = [float(block.std()) or 1.0 for block in blocks]
        self.blocks = [(b - b.mean(axis=1, keepdims=True)) / u for b, u in zip(blocks, self.units, strict=True)]
        self._series = robust and is_series(table)
        self._gaps = np.isnan(table.values).T
        self.fit = cache(self._fit)

    def grams(self, columns: Sequence[int]) -> Floats:
        """For `screen`. Gaps are filled here, where they only steer the search."""
        masks = (self.environments == code for code in range(self.environments.max() + 1))
        return np.array([each @ each.T for each in (self._features(columns, rows) for rows in masks)])

    def draws(self, columns: Sequence[int], generator: np.random.Generator) -> Floats:
        """The slope of the last column, refitted on bootstrap samples of groups or of stretches of rows."""
        rows = self._complete(columns)
        features = self._features(columns, rows)
        count = features.shape[1]
        if self.table.groups is not None:
            labels = np.unique(self.table.groups[rows], return_inverse=True)[1] % _BLOCKS
        else:
            labels = np.arange(count) * min(count, _BLOCKS) // count if self._series else np.arange(count) % _BLOCKS
        ranked = np.split(features[:, np.argsort(labels, kind="stable")], np.bincount(labels).cumsum()[:-1], 1)
        grams = np.array([block @ block.T for block in ranked])
        repeats = generator.multinomial(len(grams), np.full(len(grams), 1 / len(grams)), _DRAWS)
        resampled = np.tensordot(repeats, grams, 1)
        return np.array([solve(cholesky(gram[:-1, :-1]), gram[:-1, -1])[-1] for gram in resampled])

    def _complete(self, columns: Sequence[int]) -> Ints | slice:
        """The rows without a gap in these columns, from the environments that have enough of them."""
        seen = ~self._gaps[[*columns, self.outcome]].any(axis=0)
        if seen.all():
            return slice(None)
        return np.flatnonzero(seen & (np.bincount(self.environments, seen) >= FEWEST_ROWS)[self.environments])

    def _features(self, columns: Sequence[int], rows: np.ndarray | slice) -> Floats:
        """The constant 1, the columns and the outcome."""
        blocks = [self.blocks[column][:, rows] for column in (*columns, self.outcome)]
        return np.concatenate([np.ones_like(blocks[-1]), *blocks])

    def _fit(self, columns: tuple[int, ...]) -> Fit | None:
        """`None` where too few rows are left to test the subset."""
        rows = self._complete(columns)
        features = self._features(columns, rows)
        present = np.bincount(self.environments[rows]) > 0
        environments = (present.cumsum() - 1)[self.environments[rows]]
        design, response = features[:-1], features[-1]
        freedom = len(response) - len(design)
        if freedom < 2 or present.sum() < 2:
            return None
        projection = Projection(design)
        slopes = projection.coefficients(response)
        residuals = response - slopes @ design
        error = residuals @ residuals / freedom + TINY
        if not self.with_variances:
            residuals = _logistic_residuals(design, response > response.mean())
        groups = None if self.table.groups is None else self.table.groups[rows]
        inflated = Inflation()
        if self.robust or groups is not None:
            inflated = inflation(residuals, environments, groups, self._series)
        margins = 1.96 * np.sqrt(inflated.mean * error * solve(projection.factor, np.eye(len(design))).diagonal())
        starts = np.cumsum([1, *(len(self.blocks[column]) for column in columns)])
        _, *parts = np.split(np.array([slopes, slopes - margins, slopes + margins]), starts[:-1], axis=1)
        p_value = invariance_p(residuals, environments, inflated, self.with_variances)
        return Fit(p_value, error, dict(zip(columns, parts, strict=True)))


def _logistic_residuals(design: Floats, response: np.ndarray) -> Floats:
    """By Newton's method, with a trace of ridge so that classes that separate still converge."""
    coefficients, ridge = np.zeros(len(design)), 0.01 * np.eye(len(design))
    for _ in range(25):
        chances = expit(coefficients @ design)
        curvature = (design * (chances * (1 - chances))) @ design.T + ridge
        step = solve(cholesky(curvature), design @ (response - chances) - ridge @ coefficients)
        coefficients += step
        if np.abs(step).max() < 1e-4:
            break
    return response - expit(coefficients @ design)
