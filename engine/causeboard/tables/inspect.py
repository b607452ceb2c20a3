"""What each column is and what becomes of it, for people to look at before they run anything."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from causeboard.tables.draft import Draft
from causeboard.tables.extremes import gap_code
from causeboard.tables.kinds import FEWEST_GROUPS, number_label
from causeboard.tables.preparation import Preparation
from causeboard.tables.prepare import gap_notes, obstacle
from causeboard.tables.survey import survey

_BARS = 12


@dataclass(frozen=True)
class Suggestion:
    text: str
    preparation: Preparation
    """The current choices, with this one added."""


@dataclass(frozen=True)
class ColumnReport:
    name: str
    kind: str
    """number, binary, category, date, id, text or empty."""
    gaps: int
    distinct: int
    histogram: tuple[int, ...]
    labels: tuple[str, ...]
    """For each bar, its level, value or range."""
    low: float | None
    high: float | None
    used: bool
    why: str
    suggestions: tuple[Suggestion, ...]


@dataclass(frozen=True)
class Inspection:
    rows: int
    rows_used: int
    columns: tuple[ColumnReport, ...]
    notes: tuple[str, ...]
    problem: str
    """Why no method can run on the table as it is. Blank if one can."""

    def to_frame(self) -> pd.DataFrame:
        """One row for each column, with the text of its suggestions."""
        return pd.DataFrame(
            [vars(column) | {"suggestions": [each.text for each in column.suggestions]} for column in self.columns]
        )


def inspect(
    frame: pd.DataFrame,
    preparation: Preparation | None = None,
    *,
    outcome: str | None = None,
    group: str | None = None,
    environment: str | None = None,
) -> Inspection:
    """What `prepare` would do with the same arguments."""
    preparation = preparation or Preparation()
    found = survey(frame, preparation, outcome, group, environment)
    columns = tuple(_report(draft, preparation) for draft in found.drafts.values())
    notes = (*found.notes, *gap_notes(found))
    return Inspection(len(frame), found.rows, columns, notes, obstacle(found, outcome, environment))


def _report(draft: Draft, preparation: Preparation) -> ColumnReport:
    values, counts = np.unique(draft.present, return_counts=True)
    has_range = draft.filled > 0 and not draft.levels and draft.kind != "date"
    histogram, labels = _bars(draft, values, counts)
    return ColumnReport(
        draft.name,
        draft.kind,
        draft.gaps,
        len(values),
        tuple(histogram.tolist()),
        tuple(labels),
        float(draft.low) if has_range else None,
        float(draft.high) if has_range else None,
        not draft.why,
        f"{draft.why[0].upper()}{draft.why[1:]}." if draft.why else "",
        () if draft.why or draft.kind != "number" else tuple(_suggestions(draft, values, counts, preparation)),
    )


def _bars(draft: Draft, values: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, list[str]]:
    if draft.levels:
        commonest = np.argsort(-counts, kind="stable")[:_BARS]
        return counts[commonest], [draft.levels[int(code)] for code in values[commonest]]
    if len(values) <= _BARS:
        return counts, [number_label(value) for value in values]
    shares = np.linspace(0, 1, _BARS + 1)
    edges = draft.low * (1 - shares) + draft.high * shares
    histogram = np.bincount(np.searchsorted(edges[1:-1], values, side="right"), counts, _BARS).astype(int)
    return histogram, [f"{edges[at]:.4g} to {edges[at + 1]:.4g}" for at in range(_BARS)]


def _suggestions(draft: Draft, values: np.ndarray, counts: np.ndarray, now: Preparation) -> list[Suggestion]:
    name = draft.name
    if name in now.logarithms:
        return []
    if (code := gap_code(draft, zero_too=True)) is not None:
        text = f"{code} fills {counts[values == code][0]:,} cells, apart from the rest. Count it as missing?"
        return [Suggestion(text, replace(now, missing={**now.missing, name: (*now.missing.get(name, ()), code)}))]
    if name not in now.kinds and len(values) < FEWEST_GROUPS and draft.low in (0, 1) and (np.diff(values) == 1).all():
        text = f"It holds only {draft.low:g} to {draft.high:g}. If those are labels, make it a category."
        return [Suggestion(text, replace(now, kinds={**now.kinds, name: "category"}))]
    if draft.low > 0 and draft.high > 20 * np.median(draft.present):
        text = "It is positive with a long tail. A logarithm may fit better."
        return [Suggestion(text, replace(now, logarithms=(*now.logarithms, name)))]
    return []
