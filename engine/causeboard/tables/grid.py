"""The cells under a header, as a text file or a sheet gives them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from causeboard.tables.outline import numeric_columns


@dataclass
class Grid:
    names: list[str] | None
    columns: list[pa.ChunkedArray]
    """Text, or numbers where a large file has nothing else."""
    places: NDArray[np.intp]
    """For each row, its line in the file or its row in the sheet."""
    unit: str = "line"
    native: list[NDArray[np.float64]] | None = None
    """A sheet's own numbers, NaN elsewhere. They need no decimal mark, and are null in `columns`."""
    decimal: str = ""
    """The mark that columns of numbers were parsed with."""

    def row(self, at: int) -> list[str]:
        cells = ["" if (cell := column[at].as_py()) is None else str(cell) for column in self.columns]
        if self.native is None:
            return cells
        return [cell if np.isnan(own[at]) else f"{own[at]:.15g}" for cell, own in zip(cells, self.native, strict=True)]

    def numeric_columns(self) -> list[int]:
        count = len(self.places)
        return numeric_columns([self.row(at) for at in range(0, count, 1 + count // 15)])

    def keep(self, rows: NDArray[np.bool_]) -> None:
        if not rows.all():
            at = np.flatnonzero(rows)
            unbroken = len(at) and at[-1] - at[0] + 1 == len(at)
            self.columns = [each[at[0] : at[-1] + 1] if unbroken else each.filter(rows) for each in self.columns]
            self.native = self.native and [each[rows] for each in self.native]
            self.places = self.places[rows]

    def place(self, at: int) -> str:
        return f"{self.unit} {self.places[at]:,}"
