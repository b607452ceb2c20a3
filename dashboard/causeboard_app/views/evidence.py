"""The table of p-values, the forest plot, and how sure each link is."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from causeboard.question import MOST_RESAMPLES
from causeboard.results.causes import CausesResult
from causeboard.results.wording import COLUMN_HELP, ROLES
from causeboard.workbench.effects import standardised
from causeboard_app.charts.estimates import Estimate, forest
from causeboard_app.controls import action
from causeboard_app.desks import Run
from causeboard_app.grid import Field, grid
from causeboard_app.text import aside, heading, line, p_value
from causeboard_app.views.slopes import slope_edges, slope_text, true_slope
from causeboard_app.visit import Visit

Row = dict[Any, Any]
_MOST_PLOTTED = 30
_SHARE = "{:.0%}".format


def _field(name: str, label: str, written: Any = str, more_help: str = "") -> tuple[str, Field]:
    return name, Field(
        label, lambda row: written(row[name]), COLUMN_HELP[name] + more_help, written is not str
    )


_FIELDS = dict(
    [
        _field("variable", "Column"),
        _field("source", "From"),
        _field("target", "To"),
        _field("role", "Role", more_help="".join(f"\n{role}: {meaning}" for role, meaning in ROLES.items())),
        _field("direction", "Direction"),
        _field("strength", "Strength", "{:.1%}".format),
        ("theta", Field("Slope θ (95% interval)", slope_text, COLUMN_HELP["theta"], True)),
        _field("p_value", "p", p_value),
        _field("p_adjusted", "Adjusted p", p_value),
        _field("stability", "Stability", _SHARE),
        _field("direction_stability", "Of direction", _SHARE),
    ]
)


def evidence_view(visit: Visit, run: Run) -> None:
    result = run.result
    if isinstance(result, CausesResult):
        table = result.table(**run.reading)
    else:
        table = result.edges(**run.reading).sort_values("p_value", kind="stable")
    if table.empty:
        line("No link passes at this α. Drag α to the right to see weaker evidence.")
    else:
        remark = Field("Remark", _remark, f"Undecided: {COLUMN_HELP['undecided']} SD is standard deviations.")
        fields = [field for name, field in _FIELDS.items() if name in table]
        grid(table.to_dict("records"), [*fields, remark], "evidence")
        # Plotly's script is larger than the rest of the page together, so it waits for the graph.
        if visit.graph_reports:
            _forest(run, table[table["theta"].notna()])
    _stability(visit, run)


def _remark(row: Row) -> str:
    if row.get("role") == "none":
        if row["reason"] == "knowledge":
            return "Ruled out by what you stated"
        if pd.isna(row["largest_effect"]):
            return ""
        size = f"{row['largest_effect']:.2g} SD"
        return f"Undecided: could be up to {size}" if row["undecided"] else f"At most {size}"
    remarks = {
        "curved": row["curved"],
        "required by you": row["required"],
        "may share a hidden cause": row["reason"] == "confounded",
        f"through {row.get('via')}": row.get("via"),
    }
    text = ", ".join(remark for remark, holds in remarks.items() if holds)
    return text[:1].upper() + text[1:]


def _forest(run: Run, table: pd.DataFrame) -> None:
    if table.empty:
        return
    plotted, outcome = table.head(_MOST_PLOTTED), run.result.question.outcome
    rows, scaled = plotted.to_dict("records"), standardised(run.result, plotted).to_dict("records")
    if outcome is None:
        edges = [(row["source"], row["target"]) for row in rows]
    else:
        edges = slope_edges(run.result, [row["variable"] for row in rows], outcome)
    estimates = []
    for row, standard, edge in zip(rows, scaled, edges, strict=True):
        true, is_linked = true_slope(run.dataset.truth, edge), row.get("role") != "none"
        label = row.get("variable") or f" {'→' if row['direction'] == 'firm' else '–'} ".join(edge)
        estimates.append(
            Estimate(
                f"{label} (curved)" if row["curved"] and is_linked else label,
                standard["theta"],
                standard["ci_low"],
                standard["ci_high"],
                is_linked,
                None if true is None else true * standard["scale"],
                f"{edge[0]} on {edge[1]}, in their own units: {slope_text(row)}",
            )
        )
    forest(estimates)
    if len(table) > _MOST_PLOTTED:
        aside(f"The plot shows the {_MOST_PLOTTED} smallest p-values of {len(table):,}.")


def _stability(visit: Visit, run: Run) -> None:
    done = run.result.question.resamples
    heading("How sure is it?")
    aside(
        f"Stability is the share of {done} refits, each on half of the rows, that find the link at this α."
        if done
        else "Refit on many random halves of the rows, and see how often each link and direction comes back."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        resamples = st.number_input("Refits", 2, MOST_RESAMPLES, 30, step=10, key="resamples", width=140)
        action(
            "Measure stability", partial(visit.resample, run, resamples), disabled=visit.awaited is not None
        )
