"""The one step from a frame to a table."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causeboard.errors import CauseboardError, counted, listed
from causeboard.tables.draft import Draft
from causeboard.tables.kinds import number_label
from causeboard.tables.limits import FEWEST_ROWS
from causeboard.tables.preparation import Preparation
from causeboard.tables.survey import Survey, survey
from causeboard.tables.table import Column, Table


def prepare(
    frame: pd.DataFrame,
    preparation: Preparation | None = None,
    *,
    outcome: str | None = None,
    group: str | None = None,
    environment: str | None = None,
) -> Table:
    """The usable columns as numbers, in the frame's order, with a note on everything that was done."""
    found = survey(frame, preparation or Preparation(), outcome, group, environment)
    if problem := obstacle(found, outcome, environment):
        raise CauseboardError(problem)
    groups, environments = (None if name is None else _codes(found.drafts[name]) for name in (found.group, environment))
    notes = (*found.notes, *gap_notes(found))
    return Table(tuple(map(_column, found.used)), _values(found), groups, environments, notes, found.group)


def obstacle(found: Survey, outcome: str | None, environment: str | None) -> str:
    """Why no method can run on this table. Blank if one can."""
    rows = max((draft.filled for draft in found.used), default=found.rows)
    if rows < FEWEST_ROWS:
        advice = "Widen the filter." if found.filtered else "Add more rows."
        return f"The table has {counted(rows, 'row')} of data, and at least {FEWEST_ROWS} are needed. {advice}"
    if outcome is not None and (why := found.drafts[outcome].why):
        return f"'{outcome}' cannot be the outcome, because {why}. Choose another, or prepare it differently."
    for role, name in (("group", found.group), ("environment", environment)):
        if name is not None and not found.drafts[name].low < found.drafts[name].high:
            return f"'{name}' cannot name the {role}s, as it has fewer than two values. Choose another."
    if len(found.used) < 2:
        aside = [f"'{draft.name}' is set aside because {draft.why}." for draft in found.drafts.values() if draft.why]
        has = f"only {listed(draft.name for draft in found.used)}" if found.used else "none"
        hint = aside[:4] or ["If the file has more, name its separator."]
        return " ".join([f"At least two usable columns are needed, and the table has {has}.", *hint])
    return ""


def gap_notes(found: Survey) -> list[str]:
    gappy = sorted((draft for draft in found.used if draft.gaps), key=lambda draft: (-draft.gaps, draft.name))
    if not gappy:
        return []
    cells = sum(draft.gaps for draft in gappy)
    most = ", ".join(f"{draft.gaps:,} in '{draft.name}'" for draft in gappy[:5])
    others = f" and the rest in {counted(len(gappy) - 5, 'other column')}" if len(gappy) > 5 else ""
    return [
        f"The table has {counted(cells, 'gap')} in {found.rows * len(found.used):,} cells: {most}{others}. "
        "No row is dropped for a gap: each test uses the rows that are complete in the columns that it needs."
    ]


def _values(found: Survey) -> NDArray[np.float64]:
    """Column-major. The survey's room is used up, unless most of it would be held for nothing."""
    used = found.used
    fits = not found.filtered and 2 * len(used) > len(found.room)
    values = found.room[: len(used)] if fits else np.empty((len(used), found.rows))
    for place, draft in zip(values, used, strict=True):
        place[:] = draft.values  # Columns only ever move left, so none is overwritten before its turn.
    return values.T


def _column(draft: Draft) -> Column:
    if draft.kind == "category":
        return Column(draft.name, "category", draft.levels)
    if draft.kind == "binary":
        return Column(draft.name, "binary", draft.levels or (number_label(draft.low), number_label(draft.high)))
    return Column(draft.name)


def _codes(draft: Draft) -> NDArray[np.intp]:
    """0, 1, … by value. A row with a gap is a group of its own."""
    return np.unique(draft.values, return_inverse=True, equal_nan=False)[1]
