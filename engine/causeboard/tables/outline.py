"""Where a table starts and ends among titles and footnotes. Text files and spreadsheets share these rules."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, mode

from causeboard.errors import CauseboardError
from causeboard.tables.dates import looks_like_dates
from causeboard.tables.numerals import is_gap, is_number

Row = Sequence[str]
_MOST_PREAMBLE = 40
_MOST_WEIGHED = 60
"""In a wide table, so many columns are enough to tell a header from data."""


def filled(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))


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
    written = {at: row for at, row in enumerate(rows) if filled(row)}
    shape = _shape(list(written.values()))
    leading = _up_to_the_data({at: row for at, row in written.items() if shape.could_hold(row)} or written, shape)
    best = max(leading, key=lambda at: shape.merit(rows[at], adjoins=at + 1 in written))
    if shape.numeric and 2 * shape.labels(rows[best]) >= len(shape.numeric):
        return best, True
    first = next((at for at in leading if shape.is_full(rows[at]) or shape.is_data(rows[at])), leading[0])
    below = [row for at, row in written.items() if at > first]
    return first, not shape.numeric or _names_in_numbers(rows[first], below, shape.numeric)


@dataclass(frozen=True)
class _Shape:
    """What a row of the table's body looks like."""

    width: int
    usually_filled: float
    numeric: list[int]

    def labels(self, row: Row) -> int:
        return labels_in(row, self.numeric)

    def merit(self, row: Row, adjoins: bool) -> tuple[int, ...]:
        """As a header. Of equals the first is taken, as the next holds units."""
        is_remark = is_comment(row) or all(": " in cell for cell in row[:2])
        return self.labels(row), filled(row) <= self.width, not is_remark, adjoins, filled(row)

    def could_hold(self, row: Row) -> bool:
        return filled(row) > self.usually_filled / 2 or self.is_full(row) or self.is_data(row)

    def is_full(self, row: Row) -> bool:
        """The corner above row names is blank."""
        return filled(row) + (not row[0].strip()) >= self.usually_filled

    def is_data(self, row: Row) -> bool:
        fits = len(row) == self.width and not self.labels(row) and not is_note(row, self.width)
        return fits and any(is_number(row[at]) for at in self.numeric if at < len(row))


def _shape(rows: list[Row]) -> _Shape:
    several = [row for row in rows if filled(row) > 1]
    body = several if len(several) >= min(3, len(rows) / 2) else rows
    later = body[len(body) // 3 :][-30:]
    return _Shape(mode(map(len, later)), median(map(filled, later)), numeric_columns(later))


def _up_to_the_data(rows: dict[int, Row], shape: _Shape) -> list[int]:
    """The positions that could be the header's: those up to the first unbroken run of data."""
    needed = 3 if len(shape.numeric) < 3 else 2
    leading = list(rows)[:_MOST_PREAMBLE]
    for count, at in enumerate(leading):
        if all(each in rows and shape.is_data(rows[each]) for each in range(at, at + needed)):
            return leading[: count + 1]
    return leading


def is_note(row: Row, width: int) -> bool:
    """Is this a title, a comment or a footnote rather than data?"""
    cells = [cell.strip() for cell in row if cell.strip()]
    if not cells or is_comment(row):
        return True
    if not is_label(cells[0]) or looks_like_dates(cells[:1]):
        return False
    if cells[0].endswith(":") or re.match(r"(sources?|notes?|quelle)\b.*:", cells[0], re.IGNORECASE):
        return len(cells) < width or not is_number(cells[-1])
    numbers = sum(map(is_number, cells))
    if len(row) != width:
        return len(cells[0].split()) > 3 or 3 * numbers < len(cells)
    return not numbers and len(cells) <= max(width / 3, width > 1)


def is_comment(row: Row) -> bool:
    """A row such as `# 12, 3.5, 7` is data with an odd first cell."""
    marked = bool(row) and re.match(r"#(?: |#|$)|//|%", row[0]) is not None
    return marked and not (row[1:] and all(map(is_number, row[1:])))


def _names_in_numbers(row: Row, below: Sequence[Row], numeric: list[int]) -> bool:
    """Is this a header although it has numbers, such as years or 0, 1, 2?"""
    if labels_in(row, numeric):
        return True
    for at in set(range(min(len(row), _MOST_WEIGHED))) - set(numeric):
        levels = [other[at] for other in below if at < len(other) and is_label(other[at])]
        is_no_level = is_label(row[at]) and row[at] not in levels and 0 < 4 * len(set(levels)) <= len(levels)
        if is_no_level and _rises(row, numeric):
            return True
    return _counts_up(row, numeric) and not any(_counts_up(other, numeric) for other in below[:3])


def _rises(row: Row, numeric: list[int]) -> bool:
    """As wavelengths or times do."""
    cells = [row[at].strip() for at in numeric if at < len(row)]
    if len(cells) < 3 or not all(re.fullmatch(r"[0-9]+(\.[0-9]+)?", cell) for cell in cells):
        return False
    return all(earlier < later for earlier, later in pairwise(map(float, cells)))


def _counts_up(row: Row, numeric: list[int]) -> bool:
    cells = [row[at].strip() for at in numeric if at < len(row) and row[at].strip()]
    if len(cells) < 2 or not all(re.fullmatch("[0-9]{1,9}", cell) for cell in cells):
        return False
    numbers = [int(cell) for cell in cells]
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    are_years = numbers[0] >= 1900 and numbers[-1] <= 2100
    return min(steps) > 0 and (are_years or (len(steps) == 1 and (len(numbers) > 3 or numbers[:2] == [0, 1])))
