"""One sheet of an Excel or ODS workbook as a grid of cells."""

import re
import zipfile
from io import BytesIO
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from causeboard.errors import CauseboardError, listed, unknown
from causeboard.tables.grid import Grid
from causeboard.tables.limits import MOST_SHEET_CELLS, check_shape
from causeboard.tables.origin import Origin
from causeboard.tables.outline import filled, table_start
from causeboard.tables.trimming import skipped_note

_HEAD_ROWS = 200


def read_sheet(data: bytes, sheet: str | int | None, header: int | None, origin: Origin) -> Grid:
    _check_extents(data)
    with CalamineWorkbook.from_filelike(BytesIO(data)) as workbook:
        sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        origin.sheets = [each.name for each in sheets]
        visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        name = _first_table(workbook, visible) if sheet is None else _named(sheet, origin.sheets)
        cells = workbook.get_sheet_by_name(name, load_merged_cells=b"opendocument" not in data[:200])
        check_shape(cells.height, cells.width)
        rows, top = _rows(cells), (cells.start or (0, 0))[0] + 1
    if sheet is None and len(visible) > 1:
        origin.notes.append(
            f"Read the sheet '{name}'. The file also has {listed(each for each in visible if each != name)}."
        )
    head = [[_text(cell) for cell in row] for row in rows[: _HEAD_ROWS + (header or 0)]]
    first, is_header = table_start(head, range(top, top + len(head)), header)
    origin.options |= {"sheet": name, "header": is_header and top + first}
    origin.notes += skipped_note("above the table", head[:first], "row")

    body = rows[first + is_header :]
    columns = [[row[at] for row in body] for at in range(len(head[first]))]
    native = [np.array([cell if type(cell) in (int, float) else np.nan for cell in each], float) for each in columns]
    text = [[None if type(cell) in (int, float) else _text(cell) or None for cell in each] for each in columns]
    return Grid(
        head[first] if is_header else None,
        [pa.chunked_array([pa.array(each, pa.string())]) for each in text],
        top + first + is_header + np.arange(len(body)),
        "row",
        native,
    )


def _rows(sheet: CalamineSheet) -> list[list[Any]]:
    """A label merged over several rows belongs to each of them."""
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
    top, left = sheet.start or (0, 0)
    for (first, column), (last, last_column) in sheet.merged_cell_ranges or ():
        if column == last_column and 0 <= first - top < len(rows) and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return rows


def _check_extents(data: bytes) -> None:
    """Calamine lays a sheet out in full, and ends the process if one far cell makes that too large."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(BytesIO(data)) as archive:
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            with archive.open(name) as part:
                stated = re.findall(rb'dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if stated and _area(*stated[0]) <= MOST_SHEET_CELLS:
                continue
            # The stated extent includes cells that are only formatted, which calamine passes over.
            column, row = b"A", b"1"
            for cell in re.finditer(rb'c r="([A-Z]+)(\d+)"[^/>]*>', archive.read(name)):
                column, row = max(column, cell[1], key=lambda each: (len(each), each)), cell[2]
            if _area(column, row) > MOST_SHEET_CELLS:
                raise CauseboardError(
                    f"A sheet reaches to cell {(column + row).decode()}, and the limit is {MOST_SHEET_CELLS:,} "
                    "cells. Delete stray cells far from the table, or export it as CSV."
                )


def _area(column: bytes, row: bytes) -> int:
    return int(row) * sum((letter - 64) * 26**place for place, letter in enumerate(reversed(column)))


def _first_table(workbook: CalamineWorkbook, names: list[str]) -> str:
    """The first sheet that is more than a cover page."""
    if not names:
        raise CauseboardError("The workbook has no visible sheet. Name the sheet to read.")
    for name in names[:-1]:
        rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=_HEAD_ROWS)
        if sum(filled([str(cell) for cell in row]) > 1 for row in rows) > 2:
            return name
    return names[-1]


def _named(sheet: str | int, names: list[str]) -> str:
    if isinstance(sheet, str) and sheet in names:
        return sheet
    if re.fullmatch("[0-9]+", str(sheet)) and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise unknown("sheet", sheet, names)


def _text(cell: Any) -> str:
    if isinstance(cell, CellError):
        return cell.value
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
