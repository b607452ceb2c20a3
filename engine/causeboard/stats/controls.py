"""The terms with which some columns explain a target, ready to be partialled out."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from causeboard.stats.arrays import Floats, Ints
from causeboard.stats.columns import Columns, Rows
from causeboard.stats.rows import Dependence, Filter
from causeboard.stats.terms import FACTORS, Features, fit_terms

_ROWS_PER_SPARE_TERM = 20


class Controls:
    """The curves and interactions of the `given` columns that explain a target, on some rows."""

    def __init__(self, columns: Columns, target: int, given: Sequence[int], rows: Rows, generous: bool) -> None:
        """`generous` adds the curves that did not pay: a test is safer with them, an estimate sharper without."""
        self.columns, self.target, self.given, self.rows = columns, target, list(given), rows
        response = columns.straight(target)[:, rows]
        self.response = response - response.mean(axis=1, keepdims=True)
        count = response.shape[1]
        widths = [len(columns.basis(column)) for column in given]
        features = Features((columns.block(column)[:, rows] for column in given), widths, count)
        self._terms, _ = fit_terms(features, np.arange(len(given)), self.response, features.values @ self.response.T)
        self._slots, self._centres, self._owners = features.slots, features.centres, features.owners
        spare = np.zeros(len(features.values), dtype=bool)
        for column, slots, width in zip(given, features.slots, widths, strict=True):
            # Leaving out a level of a category would leave its confounding in.
            depth = width if columns.is_category(column) else generous * count // (_ROWS_PER_SPARE_TERM * len(given))
            spare[slots[: min(depth, width)]] = True
        spare[self._terms.mains] = False
        self._alone = np.append(self._terms.mains, np.flatnonzero(spare))
        self.values = self._design(features.values)
        """(terms, rows), the constant first and the others centred."""
        self._means = self.values.mean(axis=1, keepdims=True)
        self._means[0] = 0
        self.values -= self._means
        self.leading = features.values[features.slots[:, :FACTORS]]
        """(given, 3, rows): the functions that the noise's spread and other effects may vary with."""

    def at(self, values: Floats) -> Floats:
        """The same terms for other rows of values: (rows, all columns) → (terms, rows)."""
        blocks = [self.columns.basis(column)(values[:, column]) for column in self.given]
        return self._design(np.concatenate([*blocks, np.zeros((1, len(values)))]) - self._centres) - self._means

    def _design(self, functions: Floats) -> Floats:
        alone = 1 + len(self._alone)
        design = np.ones((alone + self._terms.products.shape[1], functions.shape[1]))
        np.take(functions, self._alone, axis=0, out=design[1:alone], mode="clip")
        design[alone:] = self._terms.interactions(functions, self._slots)
        return design

    def terms_of(self, column: int) -> Ints:
        """The rows of `values` in which a column takes part."""
        if column not in self.given:
            return np.empty(0, dtype=np.intp)
        position = self.given.index(column)
        in_product = (self._terms.products // FACTORS == position).any(axis=0)
        return 1 + np.flatnonzero(np.append(self._owners[self._alone] == position, in_product))

    def leading_without(self, column: int) -> Floats:
        return np.delete(self.leading, self.given.index(column), axis=0) if column in self.given else self.leading

    def dependences(self, sources: Sequence[int]) -> list[tuple[Dependence, list[int]]]:
        """The sources, sorted by how their tests must allow for the rows."""
        columns, groups = self.columns, self.columns.groups(self.rows)
        found: dict[Dependence, list[int]] = defaultdict(list)
        for within in (True, False):
            if alike := [source for source in sources if columns.vary_in_groups(source, self.target) == within]:
                own = Dependence.of(self.response, self.values, groups, within, columns.series)
                for source in alike:
                    found[own if own.filter.lags is None else self._milder(own, source, groups, within)].append(source)
        return list(found.items())

    def _milder(self, own: Dependence, source: int, groups: Ints | None, within: bool) -> Dependence:
        """A test holds once either side's residuals are free of serial correlation, so filter no more than that.

        It matters where the rows come in blocks of the target: filtering would erase the target itself.
        """
        columns, rows = self.columns, self.rows
        pair = [source, self.target]
        if columns.sort_keys[pair].any() and all(columns.table.columns[each].kind != "number" for each in pair):
            return Dependence(Filter(own.filter.groups), own.clusters)
        rest = np.concatenate(
            [np.delete(self.values, self.terms_of(source), axis=0), columns.block(self.target)[:, rows]]
        )
        other = Dependence.of(columns.straight(source)[:, rows], rest, groups, within, series=True)
        return other if abs(other.filter.persistence) < 0.9 * abs(own.filter.persistence) else own
