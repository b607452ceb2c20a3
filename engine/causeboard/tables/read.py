"""Any table file as a pandas frame. The format is told from the content, never from the name."""

import re
from collections.abc import Callable
from numbers import Integral

import pandas as pd

from causeboard.errors import CauseboardError, unknown
from causeboard.tables import typed
from causeboard.tables.assembly import frame_of
from causeboard.tables.delimited import RAGGED, read_delimited
from causeboard.tables.limits import check_shape
from causeboard.tables.names import distinct_names, renaming_notes
from causeboard.tables.origin import Origin
from causeboard.tables.retyping import Retyper, clipped, split_cells
from causeboard.tables.sources import Source, fetch, unpack
from causeboard.tables.text import as_utf8

_WORKBOOK = rb"PK\x03\x04|\xd0\xcf\x11\xe0"
_JSON = rb'\s*(?:\[\s*(?:[\[{]|\]\s*$)|\{\s*["}])'
_MARKUP = rb"(?i)\s*(?:<!doctype|<html|<\?xml|<table|%PDF)"
_TYPED: dict[str, tuple[bytes, Callable[[bytes], pd.DataFrame]]] = {
    "Parquet": (rb"PAR1[^\w,;\t ]", typed.read_parquet),
    "Feather": (rb"ARROW1\0", typed.read_feather),
    "Stata": (rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", typed.read_stata),
    "SPSS": (rb"\$FL[23]@", typed.read_spss),
}


def read_table(
    source: Source,
    *,
    name: str | None = None,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
    ragged: str = "refuse",
) -> pd.DataFrame:
    """Read a path, bytes, an open file or "-" for standard input. Options left at None are guessed.

    `sheet` is a name or a position from 1. `header` is the row of the names, from 1, or False for none.
    `ragged` says what to do with a line that has too few or too many fields: "refuse", "pad" or "skip".
    Whatever was skipped or retyped is recorded in `frame.attrs`, and reappears in a result's notes.
    """
    _check_options(decimal, header, ragged)
    data, found_name = fetch(source)
    origin = Origin(name or found_name)
    try:
        data = unpack(data)
        frame = _parse(data, origin, sheet, separator, decimal, header, encoding, ragged)
    except CauseboardError:
        raise
    except MemoryError:
        raise CauseboardError("There is not enough memory to read the file. Keep fewer rows or columns.") from None
    except Exception as error:
        # Each format's library has its own exceptions for a damaged file, and none documents them all.
        raise CauseboardError(
            f"Cannot read the file as {origin.format or 'a table'}; it may be damaged, cut short or protected "
            f"by a password ({clipped(str(error), 120)}). Save it again, or export it as CSV."
        ) from error
    if frame.empty:
        raise CauseboardError("The file holds no rows of data.")
    origin.attach(frame)
    return frame


def _check_options(decimal: str | None, header: int | None, ragged: str) -> None:
    if decimal not in (None, ".", ","):
        raise CauseboardError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    if not (header is None or isinstance(header, bool) or (isinstance(header, Integral) and header > 0)):
        raise CauseboardError(f"header must be the row of the names, counted from 1, or False, not {header!r}.")
    if ragged not in RAGGED:
        raise unknown("way to treat ragged lines called", ragged, RAGGED)


def _parse(
    data: bytes,
    origin: Origin,
    sheet: str | int | None,
    separator: str | None,
    decimal: str | None,
    header: int | None,
    encoding: str | None,
    ragged: str,
) -> pd.DataFrame:
    if re.match(_WORKBOOK, data):
        from causeboard.tables.sheets import read_sheet

        origin.format = "a spreadsheet"
        return frame_of(read_sheet(data, sheet, header, origin), decimal, origin)
    if sheet is not None:
        raise CauseboardError(f"The file is not a spreadsheet, so it has no sheet '{sheet}'.")
    for title, (signature, read) in _TYPED.items():
        if re.match(signature, data):
            origin.format = title
            return _tidied(read(data), origin)
    if re.match(_MARKUP, data):
        raise CauseboardError("The file is a web page or a document, not a table. Export the table as CSV.")
    text, origin.options["encoding"] = as_utf8(data, encoding)
    if not re.search(rb"[^\s,;|]", text):
        raise CauseboardError("The file is empty.")
    if separator is None and re.match(_JSON, text):
        origin.format = "JSON"
        return _retyped(_tidied(typed.read_json(text), origin), decimal, origin)
    origin.format = "delimited text"
    return frame_of(read_delimited(text, separator, decimal, header, ragged, origin), decimal, origin)


def _tidied(frame: pd.DataFrame, origin: Origin) -> pd.DataFrame:
    check_shape(*frame.shape)
    names = distinct_names(frame.columns)
    origin.notes += renaming_notes(frame.columns, names)
    return frame.set_axis(names, axis="columns")


def _retyped(frame: pd.DataFrame, decimal: str | None, origin: Origin) -> pd.DataFrame:
    """JSON often has its numbers in quotes."""
    retyper = Retyper(lambda row: f"record {row + 1:,}")
    for name in frame.columns:
        if (
            frame[name].dtype.kind == "O"
            and (numbers := retyper.numbers(name, *split_cells(frame[name]), decimal)) is not None
        ):
            frame[name] = numbers
    origin.notes += retyper.notes
    return frame
