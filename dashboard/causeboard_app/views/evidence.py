"""The table of p-values with its forest plot, and how sure each link is."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from causeboard.question import MOST_RESAMPLES
from causeboard.results.causes import CausesResult
from causeboard.results.wording import COLUMN_HELP, ROLES
from causeboard.workbench.effects import standardised
from causeboard.workbench.structure import row_edges
from causeboard_app.cells import Forest, Markup, noted
from causeboard_app.controls import action
from causeboard_app.desks import Run
from causeboard_app.grid import Field, grid
from causeboard_app.text import aside, heading, line, p_value
from causeboard_app.views.slopes import slope_text, true_slope
from causeboard_app.visit import Visit

Row = dict[Any, Any]
_ROLE_HELP = "\n".join(f"{role}: {meaning}" for role, meaning in ROLES.items())


def evidence_view(visit: Visit, run: Run) -> None:
    result = run.result
    if isinstance(result, CausesResult):
        table = result.table(**run.reading)
        names = [
            Field("Column", lambda row: noted(row["variable"], _remark(row)), f"Undecided: {COLUMN_HELP['undecided']}"),
            Field("Role", lambda row: row["role"], _ROLE_HELP),
        ]
    else:
        table = result.edges(**run.reading).sort_values("p_value", kind="stable")
        names = [Field("Link", _link, COLUMN_HELP["direction"])]
    if table.empty:
        line("No link passes at this α. Drag α to the right to see weaker evidence.")
    else:
        rows = table.to_dict("records")
        stability = [_number("stability", "Stability"), _number("direction_stability", "Of direction")]
        fields = [
            *names,
            _number("strength", "Strength", "{:.1%}".format),
            Field("Slope θ (95% interval)", slope_text, COLUMN_HELP["theta"], is_number=True),
            _forest(run, table, rows),
            _number("p_value", "p", p_value),
            _number("p_adjusted", "Adjusted p", p_value),
            *(stability if "stability" in table else []),
        ]
        grid(rows, fields, "evidence")
        cross = ", and ▲ marks the true θ" if run.dataset.truth else ""
        units = "" if "role" in table else "θ is the change in the second column per unit of the first. "
        aside(
            f"{units}The forest plot gives θ in standard deviations (SD), so that rows can be compared{cross}. "
            "The p-values also count curves, so they can disagree with θ's interval."
        )
    _stability(visit, run)


def _number(name: str, label: str, written: Callable[[float], str] = "{:.0%}".format) -> Field:
    return Field(label, lambda row: written(row[name]), COLUMN_HELP[name], is_number=True)


def _link(row: Row) -> Markup:
    return noted(f"{row['source']} {'→' if row['direction'] == 'firm' else '–'} {row['target']}", _remark(row))


def _remark(row: Row) -> str:
    if row.get("role") == "none":
        if row["reason"] == "knowledge":
            return "Ruled out by what you stated"
        if pd.isna(row["largest_effect"]):
            return ""
        size = f"{row['largest_effect']:.2g} SD"
        return f"Undecided: could be up to {size}" if row["undecided"] else f"Any effect is at most {size}"
    remarks = {
        "direction open": row.get("direction") == "open",
        "curved": row["curved"],
        "required by you": row["required"],
        "may share a hidden cause": row["reason"] == "confounded",
        f"through {row.get('via')}": row.get("via"),
    }
    text = ", ".join(remark for remark, holds in remarks.items() if holds)
    return text[:1].upper() + text[1:]


def _forest(run: Run, table: pd.DataFrame, rows: list[Row]) -> Field:
    """The forest plot, as a column of the table. It notes each row's mark in the row."""
    scaled, edges = standardised(run.result, table), row_edges(run.result, table)
    true = np.array([true_slope(run.dataset.truth, edge) for edge in edges], float) * scaled["scale"].to_numpy()
    marks = np.column_stack([*(scaled[name] for name in ("theta", "ci_low", "ci_high")), true])
    finite = marks[np.isfinite(marks)]
    forest = Forest(finite.min(initial=0), finite.max(initial=0))
    for row, mark in zip(rows, marks, strict=True):
        row["mark"] = mark
    return Field(
        forest.axis("θ in SD"),
        lambda row: forest.row(*row["mark"], is_linked=row.get("role") != "none"),
        "θ with its 95% interval. A column of three or more categories has no slope.",
    )


def _stability(visit: Visit, run: Run) -> None:
    done = run.result.question.resamples
    heading(
        "How sure is it?",
        f"Stability is the share of {done} refits, each on half of the rows, that find the link at this α."
        if done
        else "Refit on many random halves of the rows, and see how often each link and direction comes back.",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        resamples = st.number_input("Refits", 2, MOST_RESAMPLES, 30, step=10, key="resamples", width=140)
        action("Measure stability", partial(visit.resample, run, resamples), disabled=visit.awaited is not None)
