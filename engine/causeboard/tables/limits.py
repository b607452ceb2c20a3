"""How large a table may be. Each method states limits of its own on top of these."""

from causeboard.errors import CauseboardError

MOST_BYTES = 2 * 10**9
"""For a file, and for what a compressed file unpacks to."""
MOST_ROWS = 20_000_000
MOST_COLUMNS = 5_000
MOST_CELLS = 500_000_000
MOST_SHEET_CELLS = 100_000_000
"""Blank cells within the sheet's outermost cells count, as they too take memory."""
MOST_LEVELS = 100
FEWEST_ROWS = 10


def check_bytes(size: int, what: str = "The file") -> None:
    if size > MOST_BYTES:
        raise CauseboardError(
            f"{what} is larger than the limit of {MOST_BYTES / 1e9:g} GB. "
            "Keep fewer rows or columns, or save it as Parquet."
        )


def check_shape(rows: int, columns: int) -> None:
    for count, most, what in (
        (columns, MOST_COLUMNS, "columns"),
        (rows, MOST_ROWS, "rows"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if count > most:
            raise CauseboardError(
                f"The table has {count:,} {what}, and the limit is {most:,}. "
                "Keep a sample of the rows, or the columns that bear on your question."
            )
