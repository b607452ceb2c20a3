"""Dropping the rows of a grid that are not data: blanks, units, repeated headers and footnotes."""

import re

import numpy as np
import pyarrow.compute as pc

from causeboard.errors import counted
from causeboard.tables.grid import Grid
from causeboard.tables.numerals import is_number, is_text
from causeboard.tables.origin import Origin
from causeboard.tables.outline import filled, is_note, labels_in
from causeboard.tables.retyping import clipped

MOST_FOOTNOTES = 60


def skipped_note(what: str, rows: list[list[str]], unit: str) -> list[str]:
    """A note on the rows that were not read as data, quoting the first that has text."""
    if not (written := [" ".join(row) for row in rows if filled(row)]):
        return []
    return [f"Skipped {counted(len(written), unit)} {what}, starting '{clipped(written[0])}'."]


def drop_empty_rows(grid: Grid, origin: Origin) -> None:
    empty = np.ones(len(grid.places), bool)
    for at, column in enumerate(grid.columns):
        if not empty.any():
            return
        blank = pc.equal(pc.utf8_trim_whitespace(column), "").fill_null(True) if is_text(column) else column.is_null()
        empty &= blank.to_numpy()
        if grid.native is not None:
            empty &= np.isnan(grid.native[at])
    if inside := int(empty[: len(empty) - empty[::-1].argmin()].sum()):
        origin.notes.append(f"Skipped {counted(inside, 'empty ' + grid.unit)}.")
    grid.keep(~empty)


def drop_rows_of_words(grid: Grid, origin: Origin) -> None:
    """Units under the header, the header again further down, and footnotes."""
    count, numeric = len(grid.places), grid.numeric_columns()
    keep = np.ones(count, bool)
    if grid.names and count:
        again = _header_repeats(grid, grid.names)
        keep[again] = False
        origin.notes += skipped_note("repeating the header", [grid.names] * len(again), grid.unit)
        units = [at for at in range(min(count, 2)) if keep[at] and _holds_units(grid.row(at), numeric)]
        keep[units] = False
        if units and len(set(named := list(filter(None, grid.names)))) < len(named):
            parts = zip(grid.names, grid.row(units.pop(0)), strict=True)
            grid.names = [" ".join(each).strip() for each in parts]
            origin.notes.append("The names are joined from the two rows of the header.")
        origin.notes += skipped_note("of words under the header", [grid.row(at) for at in units], grid.unit)
    end = count
    while end > max(1, count - MOST_FOOTNOTES) and _is_footnote(grid.row(end - 1), numeric):
        end -= 1
    origin.notes += skipped_note("below the table", [grid.row(at) for at in range(end, count)], grid.unit)
    keep[end:] = False
    grid.keep(keep)


def _header_repeats(grid: Grid, names: list[str]) -> list[int]:
    """As when files are joined end to end."""
    if len(names) < 2 or not all(map(is_text, grid.columns)):
        return []
    longest = max(range(len(names)), key=lambda at: len(names[at]))
    alike = np.flatnonzero(pc.equal(grid.columns[longest], names[longest]).fill_null(False).to_numpy())
    return [at for at in alike[:10_000].tolist() if grid.row(at) == names]


def _holds_units(row: list[str], numeric: list[int]) -> bool:
    if re.fullmatch(r"[-–—=:\s]{2,}", "".join(row)):
        return True  # A rule, or dashes for "no unit".
    return len(numeric) > 1 and labels_in(row, numeric) > 0 and not any(is_number(row[at]) for at in numeric)


def _is_footnote(row: list[str], numeric: list[int]) -> bool:
    if is_note(row, len(row)):
        # Among words alone, a short last row is likelier to be data with gaps.
        return bool(numeric) or len(" ".join(row).split()) > 3
    return _holds_units(row, numeric)
