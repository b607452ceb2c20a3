"""The prepared table: what every method receives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from causeboard.errors import unknown

Kind = Literal["number", "binary", "category"]


@dataclass(frozen=True)
class Column:
    """One variable. A number has at least three values, a binary two levels, a category three or more."""

    name: str
    kind: Kind = "number"
    levels: tuple[str, ...] = ()
    """The labels of a category's codes 0, 1, …, or of a binary column's lower and higher value."""


@dataclass(frozen=True, eq=False)
class Table:
    """Numeric columns in the user's units and the user's row order. No column is constant."""

    columns: tuple[Column, ...]
    values: NDArray[np.float64]
    """(rows, columns). A gap is NaN. Words are codes; a binary column of numbers keeps its two numbers."""
    groups: NDArray[np.intp] | None = None
    """For each row, the code of the patient, store or the like that it belongs to."""
    environments: NDArray[np.intp] | None = None
    """For each row, the code of the experiment that it comes from."""
    notes: tuple[str, ...] = ()
    """Sentences on what was done to the data."""
    group: str | None = None
    """The column that `groups` comes from, whether the user named it or it was recognised."""

    def __post_init__(self) -> None:
        self.values.flags.writeable = False

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def rows(self) -> int:
        return len(self.values)

    def index(self, name: str) -> int:
        names = self.names
        if name not in names:
            raise unknown("column", name, names)
        return names.index(name)

    def take(self, rows: NDArray[np.intp]) -> "Table":
        """The table of some rows. Each column stays in one piece of memory, which is how the fits read it."""
        return replace(
            self,
            values=self.values.T.take(rows, axis=1).T,
            groups=None if self.groups is None else self.groups[rows],
            environments=None if self.environments is None else self.environments[rows],
        )

    def select(self, columns: Sequence[int]) -> "Table":
        """The table of some columns, in the order given."""
        kept = tuple(self.columns[index] for index in columns)
        return replace(self, columns=kept, values=self.values.T[list(columns)].T)
