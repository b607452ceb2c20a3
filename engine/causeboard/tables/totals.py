"""Rows that sum or average the others. A label alone is no proof, as Total is also a firm."""

import re
from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from causeboard.errors import listed
from causeboard.tables.grid import Grid
from causeboard.tables.numerals import is_text, read_numbers
from causeboard.tables.origin import Origin
from causeboard.tables.outline import labels_in

_LABEL = re.compile(
    r"\W*(?:(?:grand|sub|column)[ -]?)?(?:totals?|totale|totaal|sum|summe|suma|gesamt\w*|insgesamt"
    r"|all|overall|mean|average|avg|mittelwert|合计|合計)\b.{0,20}",
    re.IGNORECASE,
)
_SUBTOTAL = r"(?i)^\s*(?:sub-? ?)?total\b|\btotal\s*$"
_MOST_ROWS_WITH_SUBTOTALS = 100_000
"""Subtotals belong to reports, so longer tables are spared the search."""

Values = Callable[[int], NDArray[np.float64]]


def drop_totals(grid: Grid, marks: list[str], origin: Origin) -> None:
    count = len(grid.places)
    if count < 3:
        return
    numeric, values = grid.numeric_columns(), cache(partial(_values, grid, marks))
    ends = {at: grid.row(at) for at in (0, *range(max(2, count - 3), count))}
    outer = [at for at, row in ends.items() if _LABEL.fullmatch(next(filter(str.strip, row), "").strip())]
    inner = _subtotal_labels(grid, numeric)
    data = np.setdiff1d(np.arange(count), outer + inner, assume_unique=True) if outer or inner else np.arange(count)

    totals = {
        at
        for at in outer
        if labels_in(ends[at], numeric) or any(_matches(values(column), at, data) for column in numeric)
    }
    for before, at in zip([-1, *inner], inner, strict=False):
        if any(_is_sum(values(column)[at], values(column)[before + 1 : at]) for column in numeric):
            totals.add(at)
    if not outer and count > 4 and _last_row_is_a_sum(values, numeric):
        totals.add(count - 1)
    if totals:
        places = listed(f"{grid.places[at]}" for at in sorted(totals)).replace("'", "")
        origin.notes.append(f"Skipped the totals or averages in {grid.unit}{'s' * (len(totals) > 1)} {places}.")
        grid.keep(~np.isin(np.arange(count), list(totals)))


def _values(grid: Grid, marks: list[str], column: int) -> NDArray[np.float64]:
    read = read_numbers(grid.columns[column], marks[column]).values.astype(float, copy=False)
    return read if grid.native is None else np.where(np.isnan(read), grid.native[column], read)


def _subtotal_labels(grid: Grid, numeric: list[int]) -> list[int]:
    if len(grid.places) > _MOST_ROWS_WITH_SUBTOTALS:
        return []
    labels = [cells for at, cells in enumerate(grid.columns[:3]) if is_text(cells) and at not in numeric]
    found = (pc.match_substring_regex(cells, _SUBTOTAL).fill_null(False).to_numpy() for cells in labels)
    return sorted({at for rows in found for at in np.flatnonzero(rows).tolist()})


@np.errstate(all="ignore")
def _is_sum(value: float, parts: NDArray[np.float64]) -> bool:
    return bool(value != 0 and abs(value - np.nansum(parts)) <= 0.002 * abs(value))


@np.errstate(all="ignore")
def _matches(column: NDArray[np.float64], row: int, data: NDArray[np.intp]) -> bool:
    others = column[data][~np.isnan(column[data])]
    return len(others) > 1 and (_is_sum(column[row], others) or abs(column[row] - others.mean()) < 0.02 * others.std())


def _last_row_is_a_sum(values: Values, numeric: list[int]) -> bool:
    """With no label, it must be both the sum and the largest value in two columns, with one miss at most."""
    hits = misses = 0
    for column in map(values, numeric):
        if _is_sum(column[-1], column[:-1]):
            hits += abs(column[-1]) > np.nanmax(np.abs(column[:-1]))
        else:
            misses += not np.isnan(column[-1])
        if hits > 1 or misses > 1:
            break
    return hits > 1
