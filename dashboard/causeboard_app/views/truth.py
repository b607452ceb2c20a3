"""The result against a known truth, and the model behind simulated data."""

import math
from functools import partial

import streamlit as st

from causeboard.export.drawing import truth_drawing
from causeboard.export.spreadsheet import csv_bytes
from causeboard.simulation.scores import SCORES, score
from causeboard.simulation.truth import Truth, read_truth
from causeboard_app.controls import action, file_drop
from causeboard_app.datasets import Dataset
from causeboard_app.desks import Run
from causeboard_app.graph.component import fixed_graph
from causeboard_app.sidebar.simulate import edit_equations
from causeboard_app.text import aside, heading, line
from causeboard_app.views.sweep import sweep_view
from causeboard_app.visit import Visit


def truth_view(visit: Visit, run: Run) -> None:
    dataset = run.dataset
    if dataset.truth is None:
        line("If you know the true graph, open it here to score the result and mark each link in the graph.")
    else:
        _scores(run, dataset.truth)
        _true_graph(visit, run, dataset.truth)
    if dataset.model is None:
        _upload(dataset)
    else:
        _model(dataset, dataset.model.equations)
        sweep_view(visit, run, dataset.model)


def _scores(run: Run, truth: Truth) -> None:
    with st.container(horizontal=True):
        for key, value in score(run.result, truth, **run.reading).items():
            label, help = SCORES[key]
            shown = "–" if math.isnan(value) else f"{value:,.0f}" if key in ("shd", "sid", "stab") else f"{value:.2f}"
            st.metric(label, shown, help=help)
    aside(
        "An open link counts in the direction of the result's order."
        if run.result.question.outcome is None
        else "These count the outcome's causes only."
    )


def _true_graph(visit: Visit, run: Run, truth: Truth) -> None:
    heading("The true graph")
    fixed_graph(visit, f"truth-{run.id}-{hash(truth.edges)}", truth_drawing(truth))


def _upload(dataset: Dataset) -> None:
    def take(_name: str, content: bytes) -> None:
        dataset.truth = read_truth(content, dataset.names)

    file_drop("A table with the columns cause and effect, one row an edge", take, key="truth-file", max_upload_size=50)
    if dataset.truth is not None:
        action("Forget the true graph", partial(setattr, dataset, "truth", None))


def _model(dataset: Dataset, equations: str) -> None:
    heading("The model")
    st.code(equations, language=None, wrap_lines=True, height=260 if equations.count("\n") > 11 else "content")
    with st.container(horizontal=True):
        action("Edit these equations", partial(edit_equations, equations))
        save = partial(st.download_button, mime="text/csv", on_click="ignore", icon=":material/download:")
        save("Data", partial(csv_bytes, dataset.frame), "simulated.csv")
        if dataset.truth is not None:
            save("True graph", partial(csv_bytes, dataset.truth.to_frame()), "truth.csv")
