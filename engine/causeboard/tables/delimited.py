"""Delimited text as a grid of cells."""

import re
from itertools import islice

from causeboard.errors import CauseboardError, counted
from causeboard.tables import limits
from causeboard.tables.body import Body
from causeboard.tables.dialect import Dialect, guess_dialect, lines_of, usual_width
from causeboard.tables.grid import Grid
from causeboard.tables.numerals import is_number
from causeboard.tables.origin import Origin
from causeboard.tables.outline import filled, is_note, table_start
from causeboard.tables.trimming import MOST_FOOTNOTES, skipped_note

RAGGED = ("refuse", "pad", "skip")
_HEAD_LINES, _HEAD_CHARACTERS = 200, 200_000


def read_delimited(
    text: bytes, separator: str | None, decimal: str | None, header: int | None, ragged: str, origin: Origin
) -> Grid:
    """`text` comes from `as_utf8`."""
    lines = _first_lines(text, header or 0)
    under_header = lines[max(0, (header or 0) - 1) :] or lines
    dialect = guess_dialect(under_header) if separator is None else Dialect.named(separator)
    starts, head = map(list, zip(*dialect.rows(lines), strict=True))
    limits.check_shape(1, usual_width(head))
    first, is_header = table_start(head, [start + 1 for start in starts], header)
    origin.options |= {"separator": dialect.name, "header": is_header and starts[first] + 1}
    origin.notes += skipped_note("above the table", head[:first], "line")

    begins = first + is_header
    skip = starts[begins] if begins < len(starts) else len(lines)
    names, width = _fitted(head[first] if is_header else None, head[begins:], starts[first] + 1)
    start = sum(len(line.encode()) for line in lines[:skip])
    body = Body(text, start, _end_of_data(text, start, dialect, width, origin), skip + 1, dialect, names, width)
    if len(text) > limits.MOST_ROWS * width or len(text) > limits.MOST_CELLS:
        limits.check_shape(body.lines, width)
    return body.regular(decimal, origin) or body.irregular(ragged, origin)


def _first_lines(text: bytes, skipped: int) -> list[str]:
    """Enough to tell the layout: fewer of them where they are long."""
    lines, size = [], 0
    for line in islice(lines_of(text), skipped + _HEAD_LINES):
        lines.append(line)
        size += len(line)
        if size > _HEAD_CHARACTERS and len(lines) > skipped + 12:
            break
    return lines


def _fitted(names: list[str] | None, rows: list[list[str]], line: int) -> tuple[list[str] | None, int]:
    """The names, one for each field of a row, and that number of fields."""
    if not any(map(filled, rows)):
        raise CauseboardError("The file has no rows of data under its header.")
    width = usual_width(rows)
    if names is None:
        return None, width
    if len(names) == width + 1 and names[0] == "#":
        names = names[1:]
    elif re.match("# (?!of )", names[0]):
        names = [names[0][2:], *names[1:]]
    while len(names) > width and not names[-1].strip():
        names = names[:-1]
    if len(names) >= width or any(_is_data(row, len(names)) for row in rows[:-1]):
        return names, len(names)
    even = [row for row in rows if len(row) == width and filled(row)]
    if not any(filled(row[len(names) :]) for row in even):
        return names + [""] * (width - len(names)), width
    if width == len(names) + 1 and _could_name_rows([row[0].strip() for row in even]):
        return ["", *names], width  # R's write.table gives its row names no heading.
    raise CauseboardError(
        f"Line {line} has {counted(len(names), 'name')}, but the rows under it have {width} fields. "
        "Name every column, or set the separator or the header line."
    )


def _is_data(row: list[str], width: int) -> bool:
    return len(row) == width and filled(row) > 1 and not is_note(row, width)


def _could_name_rows(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) and all(cell.isdigit() or not is_number(cell) for cell in cells)


def _end_of_data(text: bytes, start: int, dialect: Dialect, width: int, origin: Origin) -> int:
    """Where the footnotes begin that have too few or too many fields. The grid drops the others."""
    end = cut = len(text)
    passed: list[list[str]] = []
    cut_off = 0
    while end > start and len(passed) < MOST_FOOTNOTES:
        begin = max(start, text.rfind(b"\n", start, end - 1) + 1)
        line = text[begin:end].decode().replace("\r", "")
        row = next(dialect.rows([line]))[1]
        if line.count('"') % 2 or not is_note(row, width):
            break
        passed.append(row)
        end = begin
        if len(row) != width:
            cut, cut_off = begin, len(passed)
    origin.notes += skipped_note("below the table", passed[:cut_off][::-1], "line")
    return cut
