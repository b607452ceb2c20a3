"""Applying the analyst's gap codes, filters and logarithms."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from causeboard.errors import CauseboardError, counted, listed, unknown
from causeboard.tables.draft import Draft
from causeboard.tables.numerals import decimal_votes, read_numbers, winner
from causeboard.tables.preparation import Filter, Preparation
from causeboard.tables.retyping import sample_of


def blank_codes(drafts: list[Draft], preparation: Preparation) -> list[str]:
    """Turn the codes for a missing value into gaps, and say how many there were."""
    counts = {}
    for draft in drafts:
        if codes := (*preparation.missing.get(draft.name, ()), *preparation.missing_everywhere):
            coded = draft.matches(codes)
            if coded.any():
                draft.values = np.where(coded, np.nan, draft.values)
                counts[draft.name] = int(coded.sum())
                if draft.levels and preparation.kinds.get(draft.name) != "category":
                    _back_to_numbers(draft)
    named = dict.fromkeys(
        code for codes in (preparation.missing_everywhere, *preparation.missing.values()) for code in codes
    )
    if not counts:
        return [f"No cell holds the code {listed(named)}."] if named else []
    return [f"Counted {counted(sum(counts.values()), 'cell')} of {listed(named)} as missing, in {listed(counts)}."]


def _back_to_numbers(draft: Draft) -> None:
    """Where the code was the only word in a column of numbers."""
    codes = np.nan_to_num(draft.values, nan=len(draft.levels)).astype(np.intp)
    occurs = np.isin(np.arange(len(draft.levels)), codes)
    levels = pa.chunked_array([pa.array(draft.levels, pa.string(), mask=~occurs)])
    read = read_numbers(levels, winner(decimal_votes(sample_of(levels))) or ".")
    if read.convincing and not len(read.strays):
        draft.values, draft.levels = np.append(read.values, np.nan)[codes], ()


def passing(draft: Draft, rule: Filter) -> NDArray[np.bool_]:
    """Which rows a filter keeps."""
    return (_meeting(draft, rule) != rule.drop) & ~np.isnan(draft.values)


def _meeting(draft: Draft, rule: Filter) -> NDArray[np.bool_]:
    if rule.values:
        for value in rule.values:
            if draft.levels and not draft.matches((value,)).any():
                raise unknown(f"value in '{draft.name}' called", value, draft.levels[:1000])
        return draft.matches(rule.values)
    if draft.levels:
        raise CauseboardError(f"'{draft.name}' holds words, so it has no range. Filter it by value.")
    keep = np.ones(len(draft.values), bool)
    for end, within in ((rule.low, np.greater_equal), (rule.high, np.less_equal)):
        if end is not None:
            if np.isnan(bound := draft.number(end)):
                example = "a date such as 2024-01-31" if draft.kind == "date" else "a number"
                raise CauseboardError(f"The filter on '{draft.name}' needs {example}, not {end!r}.")
            keep &= within(draft.values, bound)
    return keep


def take_logarithm(draft: Draft) -> None:
    if draft.levels or draft.kind == "date":
        raise CauseboardError(f"'{draft.name}' does not hold numbers, so it has no logarithm.")
    if (bad := draft.values <= 0).any():
        raise CauseboardError(
            f"'{draft.name}' has no logarithm: it is zero or less in {counted(int(bad.sum()), 'row')}, "
            f"down to {draft.values[bad].min():g}. Filter those rows, name the value as missing, "
            "or use the column as it is."
        )
    draft.values = np.log(draft.values)
    draft.notes.append(f"'{draft.name}' is replaced by its natural logarithm, and its θ is on that scale.")
