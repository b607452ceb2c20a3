"""A flexible regression of one column on others, for rows that need not be independent."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from causeboard.errors import CauseboardError
from causeboard.stats.arrays import Floats, Ints, Projection, solve
from causeboard.stats.columns import Columns, Rows
from causeboard.stats.rows import Dependence, group_sums
from causeboard.stats.terms import FACTORS, Features, fit_terms
from causeboard.tables.table import Table


class Controls:
    """The curves and interactions of the `given` columns that explain a target, on some rows."""

    def __init__(
        self, columns: Columns, target: int, given: Sequence[int], rows: Rows, generous: bool
    ) -> None:
        """`generous` adds the curves that did not pay: a test is safer with them, an estimate sharper without."""
        self.columns, self.given = columns, list(given)
        response = columns.straight(target)[:, rows]
        self.response_mean = response.mean(axis=1, keepdims=True)
        self.response = response - self.response_mean
        count = response.shape[1]
        features = Features([columns.block(column)[:, rows] for column in given], count)
        cross = features.values @ self.response.T
        self._terms, _ = fit_terms(features, np.arange(len(given)), self.response, cross)
        self._slots, self._centres = features.slots, features.centres
        # Leaving out a level of a category would leave its confounding in.
        depths = [
            width if columns.is_category(column) else min(width, generous * count // (20 * len(given)))
            for column, width in zip(given, features.widths, strict=True)
        ]
        wanted = {
            int(slot) for slots, depth in zip(features.slots, depths, strict=True) for slot in slots[:depth]
        }
        self._spare = np.array(sorted(wanted.difference(self._terms.mains.tolist())), dtype=np.intp)
        self.values = self._design(features.values)
        self._means = self.values.mean(axis=1, keepdims=True)
        self._means[0] = 0
        self.values -= self._means
        self.leading = features.values[features.slots[:, :FACTORS]]
        """(given, 3, rows): the functions that the noise's spread and other effects may vary with."""

    def at(self, values: Floats) -> Floats:
        """The same terms, the constant first, for other rows of values: (rows, all columns) → (terms, rows)."""
        blocks = [self.columns.basis(column)(values[:, column]) for column in self.given]
        return (
            self._design(np.concatenate([*blocks, np.zeros((1, len(values)))]) - self._centres) - self._means
        )

    def _design(self, functions: Floats) -> Floats:
        constant = np.ones((1, functions.shape[1]))
        return np.concatenate([constant, self._terms.design(functions, self._slots), functions[self._spare]])


class Regression:
    """A number or yes/no column explained by others, in the user's units, on the rows complete in them all."""

    def __init__(self, columns: Columns, response: int, parents: Sequence[int]) -> None:
        name = columns.table.columns[response].name
        rows = columns.complete([response, *parents])
        if columns.is_category(response):
            raise CauseboardError(
                f"'{name}' has more than two categories, so effects on it have no one size."
            )
        if columns.count(rows) < len(parents) + 3:
            raise CauseboardError(
                f"Too few rows have '{name}' and all its causes. Leave out a column with many gaps."
            )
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
