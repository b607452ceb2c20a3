"""How many rows do I need? One model, repeated over sample sizes and seeds."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from causeboard.methods import methods
from causeboard.simulation.model import Model
from causeboard.simulation.scores import SCORES
from causeboard.simulation.sweep import REPEATS, averages, rows_needed
from causeboard_app.charts.diagnostics import sweep_chart
from causeboard_app.desks import Run
from causeboard_app.tasks import repeat_model
from causeboard_app.text import aside, bullets, heading
from causeboard_app.visit import Visit
from causeboard_app.waiting import computed

_SIZES = [30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000]
_ENOUGH = 0.9


def sweep_view(visit: Visit, run: Run, model: Model) -> None:
    result = run.result
    titles = {name: method.title for name, method in methods(result.question.method.question).items()}
    heading("How many rows do I need?")
    aside("Draw this model again at several sizes, and score each method at the α on screen.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.multiselect("Methods", list(titles), [result.method], format_func=titles.__getitem__)
        sizes = st.multiselect("Rows", _SIZES, _SIZES[1:4])
        repeats = st.number_input(REPEATS.label, 1, int(REPEATS.high or 1), 5, help=REPEATS.help, width=120)
        if st.button("Find out", disabled=not chosen or not sizes):
            arguments: dict[str, Any] = {
                "model": model,
                "method_names": chosen,
                "sizes": sizes,
                "repeats": repeats,
                "outcome": result.question.outcome,
                "settings": {result.method: dict(result.settings)},
                "alpha": run.reading["alpha"],
                "gap": run.reading["gap"],
            }
            st.session_state["sweep-asked"] = (run.id, arguments)
    asked_of, arguments = st.session_state.get("sweep-asked", (None, {}))
    if asked_of == run.id:
        task = partial(repeat_model, arguments)
        runs = computed(visit, "sweep", (run.id, str(arguments)), task, "Repeating the model", heavy=True)
        if runs is not None:
            _findings(runs, titles, arguments["alpha"])


def _findings(runs: pd.DataFrame, titles: dict[str, str], alpha: float) -> None:
    bullets(
        f"{titles[name]} reaches a mean F1 of {_ENOUGH} "
        + (f"from {rows:,} rows." if rows else "at none of these sizes.")
        for name, rows in rows_needed(runs, _ENOUGH).items()
    )
    labels = {key: label for key, (label, _) in SCORES.items() if runs[key].notna().any()}
    measure = st.segmented_control("Score", list(labels), default="f1", required=True, format_func=labels.__getitem__)
    sweep_chart(averages(runs, measure), titles, labels[measure])
    aside(f"Means at α = {alpha:g}. The bars run from the 10th to the 90th percentile.")
    if refusals := sorted(set(runs["refusal"]) - {""}):
        bullets(f"Some runs were refused: {refusal}" for refusal in refusals[:3])
