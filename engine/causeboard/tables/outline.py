"""Where a table starts and ends among titles and footnotes. Text files and spreadsheets share these rules."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from causeboard.errors import CauseboardError
from causeboard.tables.dates import looks_like_dates
from causeboard.tables.numerals import is_gap, is_number

Row = Sequence[str]
_MOST_PREAMBLE = 40
_MOST_WEIGHED = 60
"""In a wide table, so many columns are enough to tell a header from data."""


def filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def is_label(cell: str) -> bool:
    return not (is_gap(cell) or is_number(cell))


def numeric_columns(rows: Sequence[Row]) -> list[int]:
    """The positions at which most of these rows have a number, gaps aside."""
    found = []
    for at in range(min(_MOST_WEIGHED, max(map(len, rows), default=0))):
        cells = [row[at] for row in rows if at < len(row) and not is_gap(row[at])]
        if 2 * sum(map(is_number, cells)) > len(cells):
            found.append(at)
    return found


def labels_in(row: Row, columns: Sequence[int]) -> int:
    return sum(is_label(row[at]) for at in columns if at < len(row))


def table_start(rows: Sequence[Row], numbers: Sequence[int], header: int | None) -> tuple[int, bool]:
    """The position of the table's first row and whether it holds names, given the user's `header`."""
    if not any(map(filled, rows)):
        raise CauseboardError("The file holds no table: its first rows are empty.")
    if header is None:
        return _find_header(rows)
    if isinstance(header, bool):
        return _find_header(rows)[0], header
    if header not in numbers or not filled(rows[numbers.index(header)]):
        raise CauseboardError(f"Row {header} holds no column names. Rows are counted from 1.")
    return numbers.index(header), True


def _find_header(rows: Sequence[Row]) -> tuple[int, bool]:
    """Names show as words above columns of numbers. Failing that, the table starts at the first full row."""
    sizes = [filled(row) for row in rows]
    written = [at for at, size in enumerate(sizes) if size]
    several = [at for at in written if sizes[at] > 1]
    several = several if len(several) >= min(3, len(written) / 2) else written
    later = several[len(several) // 3 :][-30:]
    usual = median(sizes[at] for at in later)
    numeric = numeric_columns([rows[at] for at in later])
    full = [
        at
        for at in written
        if sizes[at] > usual / 2
        or is_number(rows[at][0])
        or (sizes[at] == 1 and not rows[at][0].strip() and len(rows[at]) == 2)
    ]
    leading = _before_the_data(full, rows, numeric)
    best = max(leading, key=lambda at: (labels_in(rows[at], numeric), sizes[at], not is_comment(rows[at])))
    if numeric and 2 * labels_in(rows[best], numeric) >= len(numeric):
        return best, True
    first = next(
        (at for at in leading if sizes[at] >= usual or (sizes[at] == usual - 1 and not rows[at][0].strip())),
        full[0],
    )
    if numeric:
        first = min(
            [
                first,
                *(
                    at
                    for at in leading
                    if len(rows[at]) == len(rows[later[-1]])
                    and not is_note(rows[at], len(rows[at]))
                    and any(map(is_number, rows[at]))
                ),
            ]
        )
    return first, not numeric or _names_in_numbers(
        rows[first], [rows[at] for at in written if at > first], numeric
    )


def is_note(row: Row, width: int) -> bool:
    """Is this a title, a comment or a footnote rather than data?"""
    cells = [cell.strip() for cell in row if cell.strip()]
    if not cells or is_comment(row):
        return True
    if not is_label(cells[0]) or looks_like_dates(cells[:1]):
        return False
    if cells[0].endswith(":") or re.match(r"(sources?|notes?|quelle)\b.*:", cells[0], re.IGNORECASE):
        return len(cells) < width or not is_number(cells[-1])
    if len(row) != width:
        return (
            len(cells[0].split()) > 3
            or len(cells) == 1
            or sum(map(is_number, cells)) <= (len(cells) - 1) // 3
        )
    return not any(map(is_number, cells)) and len(cells) <= max(width / 3, width > 1)


def is_comment(row: Row) -> bool:
    return (
        bool(row) and bool(re.match(r"#(?: |#|$)|//|%", row[0])) and not all(map(is_number, row[1:] or "x"))
    )


def _before_the_data(full: list[int], rows: Sequence[Row], numeric: list[int]) -> list[int]:
    """The rows that could be the header: those up to the first few in a row that hold data."""
    run = 0
    for count, at in enumerate(full[:_MOST_PREAMBLE], 1):
        is_data = not labels_in(rows[at], numeric) and not is_note(rows[at], len(rows[full[-1]]))
        run = run + 1 if is_data and (not run or at == full[count - 2] + 1) else int(is_data)
        if run == (3 if len(numeric) < 3 else 2):
            return full[:count]
    return full[:_MOST_PREAMBLE]


def _names_in_numbers(row: Row, below: Sequence[Row], numeric: list[int]) -> bool:
    """Is this a header although it has numbers, such as years or 0, 1, 2?"""
    if labels_in(row, numeric):
        return True
    return _counts_up(row, numeric) and not any(_counts_up(other, numeric) for other in below[:3])


def _counts_up(row: Row, numeric: list[int]) -> bool:
    cells = [row[at].strip() for at in numeric if at < len(row) and row[at].strip()]
    if len(cells) < 2 or not all(re.fullmatch("[0-9]{1,9}", cell) for cell in cells):
        return False
    numbers = [int(cell) for cell in cells]
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    are_years = numbers[0] >= 1900 and numbers[-1] <= 2100
    return min(steps) > 0 and (are_years or (len(steps) == 1 and (len(numbers) > 3 or numbers[:2] == [0, 1])))
