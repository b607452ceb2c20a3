"""The table of p-values, the forest plot, and how sure each link is."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from causeboard.question import MOST_RESAMPLES
from causeboard.results.causes import CausesResult
from causeboard.results.wording import COLUMN_HELP, ROLES
from causeboard.workbench.effects import standardised
from causeboard_app.charts.estimates import forest
from causeboard_app.controls import action
from causeboard_app.desks import Run
from causeboard_app.text import aside, heading, line, number
from causeboard_app.visit import Visit

_MOST_PLOTTED = 30


def _number(name: str, label: str, form: str) -> tuple[str, Any]:
    return name, st.column_config.NumberColumn(label, help=COLUMN_HELP[name], format=form)


def _text(name: str, label: str, more: str = "") -> tuple[str, Any]:
    return name, st.column_config.TextColumn(label, help=COLUMN_HELP[name] + more)


_COLUMNS = dict(
    [
        _text("variable", "Column"),
        _text("source", "From"),
        _text("target", "To"),
        _text("role", "Role", "".join(f"\n- **{role}**: {meaning}" for role, meaning in ROLES.items())),
        _text("direction", "Direction"),
        _number("strength", "Strength", "%.3f"),
        _text("theta", "Slope θ (95% interval)"),
        _number("p_value", "p", "%.2g"),
        _number("p_adjusted", "Adjusted p", "%.2g"),
        _number("stability", "Stability", "%.2f"),
        _number("direction_stability", "Of direction", "%.2f"),
        (
            "remark",
            st.column_config.TextColumn(
                "Remark", help=f"{COLUMN_HELP['undecided']} {COLUMN_HELP['largest_effect']}"
            ),
        ),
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
        _table(table)
        _forest(run, table.dropna(subset="theta"))
    _stability(visit, run)


def _table(table: pd.DataFrame) -> None:
    rows = table.to_dict("records")
    shown = table.assign(theta=[_slope(row) for row in rows], remark=[_remark(row) for row in rows])
    names = [name for name in _COLUMNS if name in shown and (name != "remark" or shown["remark"].any())]
    st.dataframe(
        shown[names],
        hide_index=True,
        column_config=_COLUMNS,
        row_height=30,
        height=min(38 + 30 * len(rows), 398),
        key="evidence",
        alt="The evidence for each link",
    )


def _slope(row: dict[Any, Any]) -> str:
    if pd.isna(row["theta"]):
        return "–"
    return f"{number(row['theta'])}  ({number(row['ci_low'])} to {number(row['ci_high'])})"


def _remark(row: dict[Any, Any]) -> str:
    if row.get("role") == "none":
        if row["reason"] == "knowledge":
            return "Ruled out by you"
        size = "" if pd.isna(row["largest_effect"]) else f"up to {row['largest_effect']:.2g} SD"
        return f"Undecided: {size}" if row["undecided"] else size and f"Negligible: {size}"
    remarks = {
        "Curved": row["curved"],
        "Required": row["required"],
        "Hidden cause?": row["reason"] == "confounded",
        f"Via {row.get('via')}": row.get("via"),
    }
    return ", ".join(remark for remark, holds in remarks.items() if holds)


def _forest(run: Run, table: pd.DataFrame) -> None:
    if table.empty:
        return
    rows, truth, outcome = table.head(_MOST_PLOTTED), run.dataset.truth, run.result.question.outcome
    if outcome is None:
        pairs = list(zip(rows["source"], rows["target"], strict=True))
        arrows = ["→" if direction == "firm" else "–" for direction in rows["direction"]]
        labels = [f"{source} {arrow} {target}" for (source, target), arrow in zip(pairs, arrows, strict=True)]
        linked = comparable = [True] * len(rows)
    else:
        pairs, labels = [(name, outcome) for name in rows["variable"]], list(rows["variable"])
        linked, comparable = list(rows["role"] != "none"), list(rows["role"].isin(["cause", "none"]))
    true = [
        truth.theta_of(*pair) if truth and fits else None
        for pair, fits in zip(pairs, comparable, strict=True)
    ]
    scaled = standardised(run.result, rows)
    plotted = scaled.assign(
        label=[
            f"{label} (curved)" if curved else label
            for label, curved in zip(labels, rows["curved"], strict=True)
        ],
        linked=linked,
        true=pd.Series(true, index=scaled.index, dtype=float) * scaled["scale"],
        hover=[f"In the columns' own units: {_slope(row)}" for row in rows.to_dict("records")],
    )
    forest(plotted, "standard deviations")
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
        resamples = st.number_input(
            "Refits", 2, MOST_RESAMPLES, 30, step=10, key="resamples", width=140, required=True
        )
        action(
            "Measure stability", partial(visit.resample, run, resamples), disabled=visit.awaited is not None
        )
