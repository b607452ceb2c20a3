"""What all the fits on one table share."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from causeboard.stats.arrays import Flags, Floats, Ints
from causeboard.stats.basis import Basis
from causeboard.stats.row_order import is_series, sort_keys
from causeboard.stats.rows import Filter
from causeboard.tables.table import Table

Rows = Ints | slice

_CACHED_CELLS = 30_000_000
_PART_ROWS, _PART_GROUPS = 10_000, 500
_DEALT_ROWS = 251
"""A prime, so that rows which repeat a pattern still reach every part."""


class Columns:
    """A table with each column's basis, its gaps, and how its rows depend on each other."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._bases: dict[int, Basis] = {}
        self._blocks: dict[int, Floats] = {}
        self._moments: dict[int, tuple[float, float]] = {}
        self._varies: dict[int, bool] = {}

    @cached_property
    def series(self) -> bool:
        return is_series(self.table)

    @property
    def independent(self) -> bool:
        return self.table.groups is None and not self.series

    @cached_property
    def sort_keys(self) -> Flags:
        return sort_keys(self.table)

    @cached_property
    def gappy(self) -> list[bool]:
        return np.isnan(self.table.values.sum(axis=0)).tolist()

    def is_category(self, column: int) -> bool:
        return self.table.columns[column].kind == "category"

    def basis(self, column: int) -> Basis:
        if column not in self._bases:
            self._bases[column] = Basis(self.table.columns[column], self.table.values[:, column])
        return self._bases[column]

    def block(self, column: int) -> Floats:
        """All of a column's basis functions on every row. The latest are kept, within a memory budget."""
        block = self._blocks.pop(column, None)
        if block is None:
            block = self.basis(column)(self.table.values[:, column])
        while self._blocks and (len(self._blocks) + 1) * self.table.rows * 12 > _CACHED_CELLS:
            del self._blocks[next(iter(self._blocks))]
        self._blocks[column] = block
        return block

    def straight(self, column: int) -> Floats:
        """A column as it enters a linear model: standardised, or a category's contrasts. A gap gives zeros."""
        values = self.table.values[:, column]
        if self.is_category(column):
            return self.basis(column)(values)
        mean, deviation = self.moments(column)
        centred = values - mean
        centred *= 1 / deviation
        return (np.nan_to_num(centred, copy=False) if self.gappy[column] else centred)[None]

    def moments(self, column: int) -> tuple[float, float]:
        if column not in self._moments:
            values = self.table.values[:, column]
            seen = values[~np.isnan(values)] if self.gappy[column] else values
            mean = float(seen.sum() / max(len(seen), 1))
            centred = seen - mean
            self._moments[column] = mean, float(np.sqrt(centred @ centred / max(len(seen), 1))) or 1.0
        return self._moments[column]

    def unit(self, column: int) -> float:
        """One standard deviation in the user's units. A category has none."""
        return np.nan if self.is_category(column) else self.moments(column)[1]

    def split(self, fewest_rows: int = 0) -> list[Rows]:
        """Every row once, in parts that fit the processor's cache. Each part is a fair sample of the table."""
        table = self.table
        count = table.rows // max(_PART_ROWS, fewest_rows)
        if table.groups is not None:
            count = min(count, table.groups.max() // _PART_GROUPS)
        if count < 2:
            return [slice(None)]
        if table.groups is not None:
            which = table.groups % count
        elif self.series:
            which = np.arange(table.rows) * count // table.rows
        else:
            which = np.arange(table.rows) // _DEALT_ROWS % count
        return list(np.split(np.argsort(which.astype(np.int16), kind="stable"), np.bincount(which).cumsum()[:-1]))

    def part(self, rows: Rows) -> "Columns":
        return self if isinstance(rows, slice) else _Part(self, rows)

    def complete(self, columns: Sequence[int]) -> Rows:
        """The rows that have a value in each of `columns`."""
        gappy = [column for column in columns if self.gappy[column]]
        return np.flatnonzero(~np.isnan(self.table.values[:, gappy]).any(axis=1)) if gappy else slice(None)

    def count(self, rows: Rows) -> int:
        return self.table.rows if isinstance(rows, slice) else len(rows)

    def groups(self, rows: Rows) -> Ints | None:
        if self.table.groups is None:
            return None
        return np.unique(self.table.groups[rows], return_inverse=True)[1]

    def vary_in_groups(self, *columns: int) -> bool:
        """Whether each column changes inside groups, so that a group can serve as its own control."""
        if self.table.groups is None:
            return False
        for column in set(columns) - set(self._varies):
            rows = self.complete([column])
            within = Filter(self.groups(rows))(self.straight(column)[:, rows]) if self.count(rows) else np.zeros(1)
            self._varies[column] = bool(np.square(within).sum() > 1e-6 * self.count(rows))
        return all(self._varies[column] for column in columns)


class _Part(Columns):
    """Some rows, with the whole table's bases and units, so that sums over parts can be added."""

    def __init__(self, whole: Columns, rows: Ints) -> None:
        super().__init__(whole.table.take(rows))
        self.whole, self.series, self.sort_keys, self.gappy = whole, whole.series, whole.sort_keys, whole.gappy

    def basis(self, column: int) -> Basis:
        return self.whole.basis(column)

    def moments(self, column: int) -> tuple[float, float]:
        return self.whole.moments(column)

    def vary_in_groups(self, *columns: int) -> bool:
        return self.whole.vary_in_groups(*columns)
