"""The lines of a text file that hold its data, and the fastest way to parse them that they allow."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import islice

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from causeboard.errors import CauseboardError, counted
from causeboard.tables.dialect import Dialect, lines_of
from causeboard.tables.grid import Grid
from causeboard.tables.numerals import GAPS, bare_type, decimal_votes, winner
from causeboard.tables.origin import Origin
from causeboard.tables.outline import filled, is_comment
from causeboard.tables.trimming import skipped_note

LARGE = 2**21
"""From so many bytes on, columns of bare numbers are parsed as such, and never held as text."""
_BLANKS = sorted({spelled(mark) for mark in GAPS for spelled in (str, str.upper, str.title)} | {"NaN"})


@dataclass
class Body:
    text: bytes
    start: int
    end: int
    first_line: int
    dialect: Dialect
    names: list[str] | None
    width: int

    @property
    def lines(self) -> int:
        return self.text.count(b"\n", self.start, max(self.start, self.end - 1)) + 1

    def regular(self, decimal: str | None, origin: Origin) -> Grid | None:
        """The fast way, where every line is one row with the right number of fields. Otherwise None."""
        separator, cells = self.dialect.separator, memoryview(self.text)[self.start : self.end]
        quoted = self.text.find(b'"', self.start, self.end) >= 0
        spaced_quote = f'(?m)(?:^|{re.escape(separator)}) +"'.encode()
        if separator == "  " or (quoted and (separator == " " or re.search(spaced_quote, cells[:100_000]))):
            return None
        if separator == " ":
            cells = memoryview(b"\n".join(b"\t".join(line.split()) for line in BytesIO(cells)))
        for types, mark in self._typings(decimal):
            try:
                table = self._parsed(cells, types, mark)
            except pa.ArrowInvalid as error:
                if "conversion error" in str(error):
                    continue
                return None
            if quoted and len(table) != self.lines:
                return None
            origin.notes += self._gap_note(table)
            return Grid(self.names, table.columns, self.first_line + np.arange(len(table)), decimal=mark)
        return None

    def _typings(self, decimal: str | None) -> Iterator[tuple[list[pa.DataType], str]]:
        """Types for the columns, boldest first, each with the decimal mark that it is sure of."""
        if self.end - self.start >= LARGE:
            columns = self._sample()
            mark = decimal or winner(decimal_votes(cell for cells in columns[:60] for cell in cells[-30:]))
            types = [bare_type(cells, mark) for cells in columns]
            if any(kind != pa.string() for kind in types):
                yield types, mark
            if mark and pa.int64() in types:
                yield [pa.float64() if kind == pa.int64() else kind for kind in types], mark
        yield [pa.string()] * self.width, ""

    def _sample(self) -> list[tuple[str, ...]]:
        """The columns of the first and last rows."""
        reach = max(2**13, 100 * self.width)
        first = self.text[self.start : self.start + reach].splitlines()[:-1]
        last = self.text[max(self.start, self.end - reach) : self.end].splitlines()[1:]
        rows = self.dialect.rows(line.decode() for line in first + last)
        return list(zip(*(row for _, row in rows if len(row) == self.width), strict=True))

    def _parsed(self, cells: memoryview, types: list[pa.DataType], decimal: str) -> pa.Table:
        fields = [str(at) for at in range(self.width)]
        has_numbers = any(kind != pa.string() for kind in types)
        return arrow_csv.read_csv(
            pa.BufferReader(cells),
            arrow_csv.ReadOptions(column_names=fields, block_size=max(2**22, 2**12 * self.width)),
            arrow_csv.ParseOptions(delimiter=self.dialect.separator.replace(" ", "\t"), ignore_empty_lines=False),
            arrow_csv.ConvertOptions(
                column_types=dict(zip(fields, types, strict=True)),
                null_values=_BLANKS if has_numbers else [""],
                strings_can_be_null=not has_numbers,
                decimal_point=decimal or ".",
                check_utf8=False,
            ),
        )

    @staticmethod
    def _gap_note(table: pa.Table) -> list[str]:
        gaps = sum(column.null_count for column in table.columns if column.type != pa.string())
        return [f"Among numbers, read {counted(gaps, 'blank or marked cell')} as missing."] if gaps else []

    def irregular(self, ragged: str, origin: Origin) -> Grid:
        rows = self._even_rows(ragged, origin)
        places: list[int] = []
        chunks: list[list[pa.Array]] = [[] for _ in range(self.width)]
        while batch := list(islice(rows, 1 + 500_000 // self.width)):
            places += [line for line, _ in batch]
            for chunk, cells in zip(chunks, zip(*(row for _, row in batch), strict=True), strict=True):
                chunk.append(pa.array([cell or None for cell in cells], pa.string()))
        return Grid(self.names, [pa.chunked_array(chunk, pa.string()) for chunk in chunks], np.array(places, np.intp))

    def _even_rows(self, ragged: str, origin: Origin) -> Iterator[tuple[int, list[str]]]:
        comments, uneven, line = [], [], self.first_line - 1
        try:
            for offset, row in self.dialect.rows(lines_of(self.text[self.start : self.end]), strict=True):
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
                f"{done} {counted(len(uneven), 'line')} without {self.width} fields, "
                f"the first being line {uneven[0]:,}."
            )

    def _ragged(self, line: int, fields: int) -> CauseboardError:
        remedy = "'pad' to end short rows with gaps, or to " if fields < self.width else ""
        return CauseboardError(
            f"Line {line:,} has {counted(fields, 'field')} where the table has {self.width} (separator: "
            f"{self.dialect.name}). Correct the line, or set ragged to {remedy}'skip' to leave such lines out."
        )
