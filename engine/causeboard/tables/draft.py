"""One column on its way from a frame into a table."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causeboard.errors import CauseboardError
from causeboard.tables.dates import days, looks_like_dates
from causeboard.tables.preparation import Value
from causeboard.tables.retyping import Retyper, sample_of, split_cells
from causeboard.tables.words import folded, read_words

Kind = Literal["number", "binary", "category", "date", "id", "text", "empty"]
_SAMPLE = 1024


@dataclass(eq=False)
class Draft:
    name: str
    values: NDArray[np.float64]
    """Numbers or the codes of `levels`, with NaN for a gap. Never write to it: it may be the frame's own."""
    levels: tuple[str, ...] = ()
    kind: Kind = "number"
    why: str = ""
    """Why the column is not used, in words that follow a colon. Blank while it is used."""
    notes: list[str] = field(default_factory=list)
    gaps: int = 0
    low: float = np.nan
    high: float = np.nan
    sample: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    """Some of the values, sorted. It spares most columns the exact tests, and never decides one."""

    @property
    def present(self) -> NDArray[np.float64]:
        return self.values[~np.isnan(self.values)] if self.gaps else self.values

    @property
    def filled(self) -> int:
        return len(self.values) - self.gaps

    def measure(self) -> None:
        """Bring the counts up to date with `values`."""
        self.gaps = 0
        self.low, self.high = self.values.min(initial=np.inf), self.values.max(initial=-np.inf)
        if not (np.isfinite(self.low) and np.isfinite(self.high)):
            if (infinite := np.isinf(self.values)).any():
                self.values = np.where(infinite, np.nan, self.values)
                self.notes.append(f"Infinite values in '{self.name}' count as gaps: {infinite.sum():,}.")
            self.gaps = int(np.isnan(self.values).sum())
            self.low, self.high = (
                np.fmin.reduce(self.values, initial=np.nan),
                np.fmax.reduce(self.values, initial=np.nan),
            )
        sample = np.sort(self.values[:: 1 + len(self.values) // _SAMPLE])
        self.sample = sample[~np.isnan(sample)] if self.gaps else sample

    def blank(self, rows: NDArray[np.intp], reason: str) -> None:
        self.values = self.values.copy()
        self.values[rows] = np.nan
        self.measure()
        others = f"The other values run from {self.low:.6g} to {self.high:.6g}."
        self.notes.append(f"In '{self.name}', {reason}. {others}")

    def matches(self, wanted: tuple[Value, ...]) -> NDArray[np.bool_]:
        """Which rows hold one of the values that the user typed."""
        if self.levels:
            words = [str(value) for value in wanted]
            loose = {folded(word) for word in words if word not in self.levels}
            return np.isin(
                self.values,
                [code for code, level in enumerate(self.levels) if level in words or folded(level) in loose],
            )
        numbers = [self.number(value) for value in wanted]
        # A fraction such as -99.9 may have been stored in single precision.
        return np.isin(self.values, numbers + [np.float32(each) for each in numbers if each % 1 and abs(each) < 1e5])

    def number(self, value: Value) -> float:
        """A typed value on the scale of `values`, or NaN if it has no place there."""
        if self.kind == "date":
            return days(self.name, pd.Series([str(value)]))[0] if looks_like_dates([str(value)]) else np.nan
        return float(pd.to_numeric(str(value).replace("−", "-"), errors="coerce"))


def draft_of(
    name: str, cells: pd.Series, kind: str | None, retyper: Retyper, needed: bool, room: NDArray[np.float64]
) -> Draft:
    """Any pandas column as numbers or codes.

    Dates in text are parsed only if they are `needed`. Numbers that have to be converted go into `room`.
    """
    dtype = cells.dtype
    if dtype == np.float64:
        return Draft(name, cells.to_numpy())
    if dtype.kind in "fiu":
        room[:] = cells.to_numpy() if isinstance(dtype, np.dtype) else cells.to_numpy(float, na_value=np.nan)
        return Draft(name, room)
    if dtype.kind == "b":
        return Draft(name, cells.to_numpy(float, na_value=np.nan), ("False", "True"))
    if dtype.kind == "m":
        seconds = cells.dt.total_seconds().to_numpy(float, na_value=np.nan)
        return Draft(name, seconds, notes=[f"The durations in '{name}' are in seconds."])
    if dtype.kind == "M" or isinstance(dtype, pd.PeriodDtype):
        return _words(name, cells) if kind == "category" else Draft(name, days(name, cells), kind="date")
    if isinstance(dtype, pd.CategoricalDtype) and kind != "number":
        return _words(name, cells)
    try:
        text, native = split_cells(cells)
    except (UnicodeError, OverflowError) as error:
        raise CauseboardError(f"'{name}' holds a cell that cannot be read ({error}). Drop the column.") from None
    if kind == "category":
        return _words(name, cells)
    if native is None and looks_like_dates(sample_of(text)):
        draft = Draft(name, days(name, cells)) if needed else _words(name, cells)
        draft.kind = "date"
        return draft
    numbers = retyper.numbers(name, text, native, force=kind == "number")
    return _words(name, cells) if numbers is None else Draft(name, numbers.astype(float, copy=False))


def _words(name: str, cells: pd.Series) -> Draft:
    words = read_words(cells)
    draft = Draft(name, words.codes, words.levels)
    if words.merged:
        spellings = ", ".join(f"'{each}'" for each in words.merged[:4])
        draft.notes.append(f"In '{name}', spellings such as {spellings} count as one level.")
    return draft
