"""Dropping the rows of a grid that are not data: blanks, units, repeated headers, footnotes and totals."""

import re

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from causeboard.errors import counted
from causeboard.tables.grid import Grid
from causeboard.tables.numerals import is_number, is_text, read_numbers
from causeboard.tables.origin import Origin
from causeboard.tables.outline import is_note, labels_in, numeric_columns
from causeboard.tables.retyping import clipped

MOST_FOOTNOTES = 60
_SUMMARY = re.compile(
    r"\W*(?:(?:grand|sub|column)[ -]?)?"
    r"(?:totals?|totale|totaal|sum|summe|suma|gesamt\w*|insgesamt|all|overall|mean|average|avg|mittelwert|合计|合計)\b.{0,20}",
    re.IGNORECASE,
)


def skipped_note(what: str, rows: list[list[str]], unit: str) -> list[str]:
    """A note on the rows that were not read as data, quoting the first that has text."""
    written = [" ".join(row) for row in rows if "".join(row).strip()]
    return (
        [f"Skipped {counted(len(written), unit)} {what}, starting '{clipped(written[0])}'."]
        if written
        else []
    )


def drop_empty_rows(grid: Grid, origin: Origin) -> None:
    empty = np.ones(len(grid.places), bool)
    for at, column in enumerate(grid.columns):
        if not empty.any():
            return
        blank = (
            pc.equal(pc.utf8_trim_whitespace(column), "").fill_null(True)
            if is_text(column)
            else column.is_null()
        )
        empty &= blank.to_numpy()
        if grid.native is not None:
            empty &= np.isnan(grid.native[at])
    if inside := int(empty[: len(empty) - empty[::-1].argmin()].sum()):
        origin.notes.append(f"Skipped {counted(inside, 'empty ' + grid.unit)}.")
    grid.keep(~empty)


def drop_rows_of_words(grid: Grid, origin: Origin) -> None:
    """Units under the header, the header again further down, and footnotes."""
    count, numeric = len(grid.places), _numeric_columns(grid)
    keep = np.ones(count, bool)
    if grid.names and count:
        again = _header_repeats(grid, grid.names)
        keep[again] = False
        origin.notes += skipped_note("repeating the header", [grid.names] * len(again), grid.unit)
        units = [at for at in range(min(count, 2)) if keep[at] and _holds_units(grid.row(at), numeric)]
        keep[units] = False
        origin.notes += skipped_note("of words under the header", [grid.row(at) for at in units], grid.unit)
    end = count
    while end > max(1, count - MOST_FOOTNOTES) and _is_footnote(grid.row(end - 1), numeric):
        end -= 1
    origin.notes += skipped_note("below the table", [grid.row(at) for at in range(end, count)], grid.unit)
    keep[end:] = False
    grid.keep(keep)


def _numeric_columns(grid: Grid) -> list[int]:
    count = len(grid.places)
    return numeric_columns([grid.row(at) for at in range(0, count, 1 + count // 15)])


def _header_repeats(grid: Grid, names: list[str]) -> list[int]:
    """As when files are joined end to end."""
    if len(names) < 2 or not all(map(is_text, grid.columns)):
        return []
    longest = max(range(len(names)), key=lambda at: len(names[at]))
    alike = np.flatnonzero(pc.equal(grid.columns[longest], names[longest]).fill_null(False).to_numpy())
    return [at for at in alike[:10_000].tolist() if grid.row(at) == names]


def _holds_units(row: list[str], numeric: list[int]) -> bool:
    return len(numeric) > 1 and labels_in(row, numeric) > 0 and not any(is_number(row[at]) for at in numeric)


def _is_footnote(row: list[str], numeric: list[int]) -> bool:
    if is_note(row, len(row)):
        # Among words alone, a short last row is likelier to be data with gaps.
        return bool(numeric) or len(" ".join(row).split()) > 3
    return _holds_units(row, numeric)


def drop_totals(grid: Grid, marks: list[str], origin: Origin) -> None:
    """First or last rows that sum or average the others. A label alone is no proof: Total is also a firm."""
    count = len(grid.places)
    if count < 3:
        return
    numeric = _numeric_columns(grid)
    ends = {at: grid.row(at) for at in (0, *range(max(2, count - 3), count))}
    labelled = [at for at, row in ends.items() if _SUMMARY.fullmatch(next(filter(str.strip, row)).strip())]
    body = np.ones(count, bool)
    body[labelled] = False
    rows = [
        at
        for at in labelled
        if labels_in(ends[at], numeric) or _summarises(grid, marks, numeric, at, body, 1)
    ]
    if not labelled and count > 4 and len(numeric) > 1:
        body[-1] = False
        rows = [count - 1] if _summarises(grid, marks, numeric, count - 1, body, 2) else []
    if rows:
        origin.notes.append(f"Skipped the totals or averages in {', '.join(map(grid.place, rows))}.")
        grid.keep(~np.isin(np.arange(count), rows))


def _summarises(
    grid: Grid, marks: list[str], numeric: list[int], row: int, body: NDArray[np.bool_], needed: int
) -> bool:
    """Does the row match in `needed` columns? Where two are needed, only sums count, and all but one."""
    hits = misses = 0
    for at in numeric:
        values = read_numbers(grid.columns[at], marks[at]).values.astype(float, copy=False)
        if grid.native is not None:
            values = np.where(np.isnan(values), grid.native[at], values)
        others = values[body & ~np.isnan(values)]
        if np.isnan(values[row]) or np.count_nonzero(others) < 2:
            continue
        with np.errstate(all="ignore"):
            is_sum = np.isclose(values[row], others.sum(), rtol=0.002, atol=0)
            is_mean = abs(values[row] - others.mean()) <= 0.02 * others.std()
            stands_out = abs(values[row]) > np.abs(others).max()
        if (is_sum or is_mean) if needed == 1 else (is_sum and stands_out):
            hits += 1
        elif not is_sum:
            misses += 1
        if hits >= needed or (needed > 1 and misses > 1):
            break
    return hits >= needed
