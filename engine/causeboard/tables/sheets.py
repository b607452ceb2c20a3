"""One sheet of an Excel or ODS workbook as a grid of cells."""

import re
from io import BytesIO
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from causeboard.errors import CauseboardError, listed, unknown
from causeboard.tables.grid import Grid
from causeboard.tables.limits import check_shape
from causeboard.tables.origin import Origin
from causeboard.tables.outline import filled, table_start
from causeboard.tables.trimming import skipped_note

_HEAD_ROWS = 200


def read_sheet(data: bytes, sheet: str | int | None, header: int | None, origin: Origin) -> Grid:
    with CalamineWorkbook.from_filelike(BytesIO(data)) as workbook:
        sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        origin.sheets = [each.name for each in sheets]
        visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        name = _first_table(workbook, visible) if sheet is None else _named(sheet, origin.sheets)
        cells = workbook.get_sheet_by_name(name)
        check_shape(cells.height, cells.width)
        rows, top = cells.to_python(), (cells.start or (0, 0))[0] + 1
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
    native = [
        np.array([cell if type(cell) in (int, float) else np.nan for cell in each], float) for each in columns
    ]
    text = [[None if type(cell) in (int, float) else str(cell) or None for cell in each] for each in columns]
    return Grid(
        head[first] if is_header else None,
        [pa.chunked_array([pa.array(each, pa.string())]) for each in text],
        top + first + is_header + np.arange(len(body)),
        "row",
        native,
    )


def _first_table(workbook: CalamineWorkbook, names: list[str]) -> str:
    """The first sheet that is more than a cover page."""
    if not names:
        raise CauseboardError("The workbook has no visible sheet. Name the sheet to read.")
    for name in names[:-1]:
        rows = workbook.get_sheet_by_name(name).to_python(nrows=_HEAD_ROWS)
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
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
