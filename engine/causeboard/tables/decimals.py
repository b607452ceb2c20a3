"""Whether a table writes one and a half as 1.5 or as 1,5."""

import re
from collections import Counter

import pyarrow.compute as pc

from causeboard.errors import CauseboardError
from causeboard.tables.grid import Grid
from causeboard.tables.numerals import decimal_votes, is_number, is_text, winner
from causeboard.tables.origin import Origin
from causeboard.tables.retyping import looks_numeric


def decimal_marks(grid: Grid, samples: list[list[str]], stated: str | None, origin: Origin) -> list[str]:
    """A column's own cells decide its mark, and the other columns where it has none that can."""
    votes = [decimal_votes(sample) if looks_numeric(sample) else Counter() for sample in samples]
    overall = stated or grid.decimal or winner(sum(votes, Counter()))
    marks = [stated or winner(each) or overall for each in votes]
    if not overall:
        overall = _decimal_from_all_cells(grid, samples, origin.options.get("separator"))
    if overall == "," or stated:
        origin.options["decimal"] = overall
    return [mark or overall for mark in marks]


def _decimal_from_all_cells(grid: Grid, samples: list[list[str]], separator: str | None) -> str:
    """No sampled cell shows the mark. A comma file has points; in others, 1,234 may be either."""
    if separator == "comma":
        return "."
    doubtful = "[.,]" if separator == "semicolon" else ","
    votes: Counter[str] = Counter()
    example = ""
    for column, sample in zip(grid.columns, samples, strict=True):
        if is_text(column) and looks_numeric(sample):
            marked = pc.indices_nonzero(pc.match_substring_regex(column, "[.,]"))[:2000].to_pylist()
            cells = {at: column[at].as_py() for at in marked}
            votes += decimal_votes(cells.values())
            unclear = (at for at, cell in cells.items() if is_number(cell) and re.search(doubtful, cell))
            if not example and (at := next(unclear, None)) is not None:
                example = f"'{cells[at].strip()}' in {grid.place(at)}"
    if example and not votes:
        raise CauseboardError(
            f"{example} could hold a decimal mark or a thousands separator. Set the decimal mark to '.' or ','."
        )
    return winner(votes) or "."
