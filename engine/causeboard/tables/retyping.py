"""Deciding which columns of text hold numbers, and saying what that changed."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from causeboard.errors import counted, listed
from causeboard.tables.numerals import Numbers, decimal_votes, is_gap, is_number, is_text, read_numbers, winner


def sample_of(cells: pa.ChunkedArray, size: int = 60) -> list[str]:
    """Cells of text that are not gaps, from all along the column."""
    if not is_text(cells):
        return []
    sample = _spread(cells, size)
    return sample if len(sample) >= size // 4 else _spread(cells.unique(), size)


def _spread(cells: pa.ChunkedArray | pa.Array, size: int) -> list[str]:
    rows = np.linspace(0, len(cells) - 1, min(size, len(cells))).astype(int)
    return [cell for row in rows.tolist() if (cell := cells[row].as_py()) and not is_gap(cell)]


def looks_numeric(sample: list[str]) -> bool:
    return 2 * sum(map(is_number, sample)) >= len(sample)


def split_cells(cells: pd.Series) -> tuple[pa.ChunkedArray, NDArray[np.float64] | None]:
    """A column's text, and the numbers that it holds as numbers, if it has any."""
    if isinstance(cells.dtype, pd.StringDtype):
        text = pa.array(cells, pa.large_string())
        return text if isinstance(text, pa.ChunkedArray) else pa.chunked_array([text]), None
    objects = cells.to_numpy(object)
    native = np.array([isinstance(cell, Real | Decimal) and not isinstance(cell, bool) for cell in objects], bool)
    present = cells.notna().to_numpy()
    words = [str(cell) if is_word else None for cell, is_word in zip(objects, present & ~native, strict=True)]
    numbers = np.where(native & present, objects, np.nan).astype(float)
    return pa.chunked_array([pa.array(words, pa.large_string())]), numbers if (native & present).any() else None


@dataclass
class Retyper:
    """Reads the columns of one table, and gathers what it did into a few notes."""

    place: Callable[[int], str] = lambda row: f"row {row + 1:,}"
    """Where the user finds a row."""
    marks: Counter[str] = field(default_factory=Counter)
    marked: list[str] = field(default_factory=list)
    restyled: dict[str, str] = field(default_factory=dict)
    strays: list[str] = field(default_factory=list)

    def numbers(
        self,
        name: str,
        text: pa.ChunkedArray,
        native: NDArray[np.float64] | None = None,
        decimal: str | None = None,
        force: bool = False,
    ) -> NDArray[Any] | None:
        """The column as numbers, or None if it holds words. With `force`, words become gaps."""
        if decimal is None:
            sample = sample_of(text)
            if native is None and not force and not looks_numeric(sample):
                return None
            decimal = winner(decimal_votes(sample)) or "."
        read = read_numbers(text, decimal)
        if native is not None:
            read.values = np.where(np.isnan(native), read.values, native)
        if not force and not read.convincing:
            return None
        self._record(name, text, read)
        return read.values

    def _record(self, name: str, text: pa.ChunkedArray, read: Numbers) -> None:
        if read.marks:
            self.marks += read.marks
            self.marked.append(name)
        if read.restyled:
            self.restyled[name] = read.restyled
        if count := len(read.strays):
            cells = ", ".join(
                f"'{clipped(text[row].as_py())}' in {self.place(row)}" for row in read.strays[:3].tolist()
            )
            what = (
                "1 cell is not a number and counts as a gap"
                if count == 1
                else f"{count:,} cells are not numbers and count as gaps"
            )
            self.strays.append(f"In '{name}', {what}: {cells}{', …' if count > 3 else '.'}")

    @property
    def notes(self) -> list[str]:
        notes = self.strays[:20]
        if len(self.strays) > 20:
            notes.append(f"{len(self.strays) - 20:,} more columns have cells that are not numbers.")
        if self.marks:
            notes.append(
                f"Read {counted(self.marks.total(), 'cell')} of {listed(self.marks)} as missing, "
                f"in {listed(self.marked)}."
            )
        if self.restyled:
            example = next(iter(self.restyled.values()))
            notes.append(f"Read cells such as '{example}' as plain numbers, in {listed(self.restyled)}.")
        return notes


def clipped(text: str, most: int = 60) -> str:
    """Text from a file, fit for one line of a message."""
    line = " ".join(text[: 4 * most].split())
    return line if len(line) <= most else line[: most - 1] + "…"
