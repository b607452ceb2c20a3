"""A grid of cells as a frame, with numbers as numbers."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from causeboard.errors import CauseboardError
from causeboard.tables.decimals import decimal_marks
from causeboard.tables.grid import Grid
from causeboard.tables.names import distinct_names, renaming_notes
from causeboard.tables.origin import Origin
from causeboard.tables.retyping import Retyper, looks_numeric, sample_of
from causeboard.tables.totals import drop_totals
from causeboard.tables.trimming import drop_empty_rows, drop_rows_of_words


def frame_of(grid: Grid, decimal: str | None, origin: Origin) -> pd.DataFrame:
    drop_empty_rows(grid, origin)
    drop_rows_of_words(grid, origin)
    if not len(grid.places):
        raise CauseboardError("The file has no rows of data under its header.")
    labels = grid.names or [""] * len(grid.columns)
    samples = [sample_of(column) for column in grid.columns]
    marks = decimal_marks(grid, samples, decimal, origin)
    drop_totals(grid, marks, origin)
    names = distinct_names(label.strip() for label in labels)
    retyper = Retyper(grid.place)
    columns: dict[str, Any] = {}
    for at, name in enumerate(names):
        text, native = grid.columns[at], None if grid.native is None else grid.native[at]
        grid.columns[at] = text[:0]  # Frees the text as the numbers grow.
        cells = _typed(name, text, native, marks[at] if looks_numeric(samples[at]) else None, retyper)
        if labels[at].strip() or pd.notna(cells).any():
            columns[name] = cells
    frame = pd.DataFrame(columns, copy=False)
    origin.notes += retyper.notes
    if grid.names is None:
        origin.notes.append("The file has no header, so the columns are named by position.")
        return frame
    if not labels[0].strip() and names[0] in frame and _are_row_names(frame[names[0]]):
        origin.notes.append("The first column has no name and no repeats, so it is taken as row names.")
        frame = frame.set_index(names[0]).rename_axis(None)
    kept = [at for at, name in enumerate(names) if name in frame]
    origin.notes += renaming_notes([labels[at].strip() for at in kept], [names[at] for at in kept])
    return frame


def _typed(name: str, text: pa.ChunkedArray, native: Any, decimal: str | None, retyper: Retyper) -> Any:
    has_native = native is not None and not np.isnan(native).all()
    if decimal or has_native:
        numbers = retyper.numbers(name, text, native if has_native else None, decimal or ".")
        if numbers is not None:
            return numbers
    trimmed = pc.utf8_trim_whitespace(text)
    words = pd.Series(pc.if_else(pc.equal(trimmed, ""), None, trimmed).to_pandas(), dtype="str")
    if has_native:
        words = words.mask(~np.isnan(native), pd.Series(native).map("{:.15g}".format))
    return words


def _are_row_names(cells: pd.Series) -> bool:
    return cells.dtype.kind != "f" and cells.notna().all() and cells.is_unique
