"""Recognising dates and times, and turning them into numbers when the user wants them."""

import re
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causeboard.errors import CauseboardError
from causeboard.tables.numerals import is_gap

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_CLOCK = r"\d{1,2}(?::\d\d(?::\d\d(?:[.,]\d+)?)?|\.\d\d\.\d\d)(?: ?[ap]m)?"
_DAY = "|".join(
    [
        r"\d{4}[-/.]\d\d?[-/.]\d\d?",  # 2024-01-31
        r"\d\d?[-/.] ?\d\d?[-/.] ?\d\d(?:\d\d)?",  # 31.1.24
        r"\d{4}[-/]\d\d|\d\d?/\d{4}|\d{4}[- ]?q[1-4]",  # 2024-01, 1/2024, 2024Q1
        rf"(?:[a-z]+,? )?\d\d?\.?[- ]?{_MONTH}[- ]?\d\d(?:\d\d)?",  # Wed, 31 Jan 2024
        rf"(?:[a-z]+,? )?{_MONTH}(?: \d\d?(?:st|nd|rd|th)?,?)?[- ]?\d\d(?:\d\d)?",  # January 31st, 2024
    ]
)
_DATE = re.compile(rf"(?:{_DAY})(?:(?:t|,? ){_CLOCK} ?(?:z|utc|[-+]\d\d:?\d\d)?)?|{_CLOCK}", re.IGNORECASE)


def looks_like_dates(sample: Sequence[str]) -> bool:
    return bool(sample) and sum(bool(_DATE.fullmatch(cell.strip())) for cell in sample) >= 0.8 * len(sample)


def days(name: str, cells: pd.Series) -> NDArray[np.float64]:
    """Days since 1970, or since midnight for times of day."""
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.to_timestamp()
    if cells.dtype.kind != "M":
        codes, found = pd.factorize(cells)
        return np.append(_parsed(name, [str(cell).strip() for cell in found]), np.nan)[codes]
    return _since_1970(pd.to_datetime(cells, utc=True))


def _parsed(name: str, written: list[str]) -> NDArray[np.float64]:
    text = pd.Series([None if is_gap(cell) else cell for cell in written], dtype="str")
    if text.dropna().str.fullmatch(_CLOCK, case=False).all():
        text = "1970-01-01 " + text.str.replace(r"^(\d+)\.(\d\d)\.", r"\1:\2:", regex=True)
    year_first = text.dropna().str.match(r"\d{4}").all()
    layouts = [{"format": "mixed"}] if year_first else [{"dayfirst": False}, {"dayfirst": True}]
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        tries = [_since_1970(pd.to_datetime(text, utc=True, errors="coerce", **each)) for each in layouts]
    whole = [each for each in tries if np.isnan(each).sum() == text.isna().sum()]
    if not whole:
        cell = text[np.isnan(min(tries, key=lambda each: np.isnan(each).sum()))].dropna().iloc[0]
        raise CauseboardError(f"'{cell}' in '{name}' is not a date like the others. Write dates as 2024-01-31.")
    if (differ := np.abs(whole[0] - whole[-1]) > 0).any():
        raise CauseboardError(
            f"'{text[differ].iloc[0]}' in '{name}' could start with the day or the month. Write dates as 2024-01-31."
        )
    return whole[0]


def _since_1970(moments: pd.Series) -> NDArray[np.float64]:
    return (moments.dt.tz_localize(None).to_numpy() - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
