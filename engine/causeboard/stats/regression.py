"""A flexible regression of one column on others, for rows that need not be independent."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from causeboard.errors import CauseboardError
from causeboard.stats.arrays import Floats, Ints, Projection, solve
from causeboard.stats.columns import Columns
from causeboard.stats.controls import Controls
from causeboard.stats.rows import Dependence, group_sums
from causeboard.tables.table import Table


class Regression:
    """A number or yes/no column explained by others, in the user's units, on the rows complete in them all."""

    def __init__(self, columns: Columns, response: int, parents: Sequence[int]) -> None:
        name = columns.table.columns[response].name
        rows = columns.complete([response, *parents])
        if columns.is_category(response):
            raise CauseboardError(f"'{name}' has more than two categories, so effects on it have no one size.")
        if columns.count(rows) < len(parents) + 3:
            raise CauseboardError(f"Too few rows have '{name}' and all its causes. Leave out a column with many gaps.")
        self.rows: Ints = np.arange(columns.table.rows)[rows]
        self._controls = controls = Controls(columns, response, parents, rows, generous=False)
        within = bool(parents) and columns.vary_in_groups(response, *parents)
        self._dependence = Dependence.of(
            controls.response, controls.values, columns.groups(rows), within, columns.series
        )
        self._projection = Projection(self._dependence.filter(controls.values))
        observed = columns.table.values[rows, response]
        self._filtered = self._dependence.filter(observed - observed.mean())
        self.coefficients = self._projection.coefficients(self._filtered)
        self.coefficients[0] += observed.mean()
        self.residuals = observed - self.coefficients @ controls.values
        self.freedom = self._dependence.units(len(self.rows), len(self.coefficients))

    def design(self, values: Floats) -> Floats:
        """(rows, all columns of the table) → (rows, terms)."""
        return self._controls.at(values).T

    def predict(self, values: Floats) -> Floats:
        return self.design(values) @ self.coefficients

    @cached_property
    def covariance(self) -> Floats:
        """The coefficients' sandwich covariance, which allows for unequal noise and dependent rows."""
        projection, clusters = self._projection, self._dependence.clusters
        influence = solve(projection.factor, projection.controls * projection.residuals(self._filtered))
        if clusters is not None:
            influence = group_sums(influence, clusters)
        return influence @ influence.T * influence.shape[1] / self.freedom


def regress(table: Table, response: int, parents: Sequence[int]) -> Regression:
    return Regression(Columns(table), response, parents)
