"""Delimited text as a grid of cells."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from itertools import islice

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from causeboard.errors import CauseboardError, counted
from causeboard.tables import limits
from causeboard.tables.dialect import Dialect, guess_dialect, usual_width
from causeboard.tables.grid import Grid
from causeboard.tables.numerals import is_number
from causeboard.tables.origin import Origin
from causeboard.tables.outline import filled, is_comment, is_note, table_start
from causeboard.tables.trimming import skipped_note

RAGGED = ("refuse", "pad", "skip")
_HEAD_LINES = 200
_MOST_FOOTNOTES = 60


def read_delimited(
    text: bytes, separator: str | None, header: int | None, ragged: str, origin: Origin
) -> Grid:
    """`text` is UTF-8, with LF line ends."""
    lines = list(islice(_lines(text), _HEAD_LINES + (header or 0)))
    limits.check_shape(1, min(max(map(line.count, ",;\t")) for line in lines[-3:]))
    dialect = (
        guess_dialect(lines[max(0, (header or 0) - 1) :] or lines)
        if separator is None
        else Dialect.named(separator)
    )
    starts, head = map(list, zip(*dialect.rows(lines), strict=True))
    first, is_header = table_start(head, [start + 1 for start in starts], header)
    origin.options |= {"separator": dialect.name, "header": is_header and starts[first] + 1}
    origin.notes += skipped_note("above the table", head[:first], "line")

    begins = first + is_header
    skip = starts[begins] if begins < len(starts) else len(lines)
    names, width = _fitted(head[first] if is_header else None, head[begins:], starts[first] + 1)
    start = sum(len(line.encode()) for line in lines[:skip])
    end = _end_of_data(text, start, dialect, width, origin)
    body = _Body(text, start, end, skip + 1, dialect, width)
    limits.check_shape(body.lines if (end - start) > min(limits.MOST_ROWS, limits.MOST_CELLS) else 1, width)
    return body.regular(names) or body.irregular(names, ragged, origin)


def _lines(text: bytes) -> Iterator[str]:
    return TextIOWrapper(BytesIO(text), encoding="utf-8", newline="\n")


def _fitted(names: list[str] | None, rows: list[list[str]], line: int) -> tuple[list[str] | None, int]:
    """The names, one for each field of a row, and that number of fields."""
    width = usual_width(rows)
    if names is None:
        return None, width
    if not width:
        raise CauseboardError("The file has no rows of data under its header.")
    if len(names) == width + 1 and names[0] == "#":
        names = names[1:]
    elif re.match("# (?!of )", names[0]):
        names = [names[0][2:], *names[1:]]
    while len(names) > max(width, 1) and not names[-1].strip():
        names = names[:-1]
    even = [row for row in rows if len(row) == width and filled(row)]
    if len(names) >= width or any(
        len(row) == len(names) and filled(row) > 1 and not is_note(row, len(row)) for row in rows[:-1]
    ):
        return names, len(names)
    if not any(filled(row[len(names) :]) for row in even):
        return names + [""] * (width - len(names)), width
    firsts = [row[0].strip() for row in even]
    distinct = len(set(firsts)) == len(firsts) and all(
        cell.isdigit() or not is_number(cell) for cell in firsts
    )
    if width == len(names) + 1 and distinct:
        return ["", *names], width  # R's write.table gives its row names no heading.
    raise CauseboardError(
        f"Line {line} has {counted(len(names), 'name')}, but the rows under it have {width} fields. "
        "Name every column, or set the separator or the header line."
    )


def _end_of_data(text: bytes, start: int, dialect: Dialect, width: int, origin: Origin) -> int:
    """Where the footnotes begin that have too few or too many fields. The grid drops the others."""
    end, cut, notes, passed = len(text), len(text), [], []
    while end > start and len(passed) < _MOST_FOOTNOTES:
        begin = max(start, text.rfind(b"\n", start, end - 1) + 1)
        line = text[begin:end].decode()
        row = next(dialect.rows([line]))[1]
        if line.count('"') % 2 or not is_note(row, width):
            break
        passed.insert(0, row)
        end = begin
        if len(row) != width or (len(passed) == len(notes) + 1 and not filled(row)):
            cut, notes = begin, passed.copy()
    origin.notes += skipped_note("below the table", notes, "line")
    return cut


@dataclass
class _Body:
    text: bytes
    start: int
    end: int
    first_line: int
    dialect: Dialect
    width: int

    @property
    def lines(self) -> int:
        return self.text.count(b"\n", self.start, max(self.start, self.end - 1)) + 1

    def regular(self, names: list[str] | None) -> Grid | None:
        """The fast way, where every line is one row with the right number of fields. Otherwise None."""
        separator = self.dialect.separator
        cells = memoryview(self.text)[self.start : self.end]
        quoted = self.text.find(b'"', self.start, self.end) >= 0
        if separator == "  ":
            return None
        if quoted and (
            separator == " " or re.search(f'(?m)(?:^|{re.escape(separator)}) +"'.encode(), cells[:100_000])
        ):
            return None
        if separator == " ":
            cells, separator = (
                memoryview(b"\n".join(b"\t".join(line.split()) for line in BytesIO(cells))),
                "\t",
            )
        fields = [str(at) for at in range(self.width)]
        with suppress(pa.ArrowInvalid):
            table = arrow_csv.read_csv(
                pa.BufferReader(cells),
                arrow_csv.ReadOptions(column_names=fields, block_size=max(2**22, 2**13 * self.width)),
                arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(fields, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                    check_utf8=False,
                ),
            )
            if not quoted or len(table) == self.lines:
                return Grid(names, table.columns, self.first_line + np.arange(len(table)))
        return None

    def irregular(self, names: list[str] | None, ragged: str, origin: Origin) -> Grid:
        rows = self._even_rows(ragged, origin)
        places: list[int] = []
        chunks: list[list[pa.Array]] = [[] for _ in range(self.width)]
        while batch := list(islice(rows, 1 + 500_000 // self.width)):
            places += [line for line, _ in batch]
            for chunk, cells in zip(chunks, zip(*(row for _, row in batch), strict=True), strict=True):
                chunk.append(pa.array([cell or None for cell in cells], pa.string()))
        return Grid(
            names, [pa.chunked_array(chunk, pa.string()) for chunk in chunks], np.array(places, np.intp)
        )

    def _even_rows(self, ragged: str, origin: Origin) -> Iterator[tuple[int, list[str]]]:
        comments, uneven, line = [], [], self.first_line - 1
        try:
            for offset, row in self.dialect.rows(_lines(self.text[self.start : self.end]), strict=True):
                line = self.first_line + offset
                if len(row) != self.width and (is_comment(row) or not filled(row)):
                    comments.append(row)
                elif len(row) >= self.width and not filled(row[self.width :]):
                    yield line, row[: self.width]
                else:
                    uneven.append(line)
                    if ragged == "pad" and len(row) < self.width:
                        yield line, row + [""] * (self.width - len(row))
                    elif ragged != "skip":
                        raise self._ragged(line, len(row))
        except csv.Error:
            raise CauseboardError(
                f"A quotation mark in line {line + 1:,} is not closed at the end of its cell. Close it or remove it."
            ) from None
        origin.notes += skipped_note("of comments", comments, "line")
        if uneven:
            done = "Skipped" if ragged == "skip" else "Filled out with gaps"
            origin.options["ragged"] = ragged
            origin.notes.append(
                f"{done} {counted(len(uneven), 'line')} without {self.width} fields, the first being line {uneven[0]:,}."
            )

    def _ragged(self, line: int, fields: int) -> CauseboardError:
        remedy = "'pad' to end short rows with gaps, or to " if fields < self.width else ""
        return CauseboardError(
            f"Line {line:,} has {counted(fields, 'field')} where the table has {self.width} (separator: "
            f"{self.dialect.name}). Correct the line, or set ragged to {remedy}'skip' to leave such lines out."
        )
