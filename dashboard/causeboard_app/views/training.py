"""What a published method saw on its way: the ordering rounds, the training and the pruning scores."""

import streamlit as st

from causeboard.graphs.published.diagnostics import Diagnostics, diagnostics
from causeboard.results.result import Result
from causeboard_app.charts.diagnostics import losses_chart, pruning_chart, rounds_chart
from causeboard_app.desks import Run
from causeboard_app.text import aside, heading
from causeboard_app.visit import Visit


def has_training(result: Result) -> bool:
    return result.remembered("has diagnostics", lambda: diagnostics(result) is not None)


def training_view(visit: Visit, run: Run) -> None:
    found = diagnostics(run.result, run.reading["gap"])
    if found is None:
        return
    heading("Finding the order")
    aside("Each round puts last the column whose residual depends least on the others, marked with a cross.")
    rounds_chart(found.rounds, list(run.result.findings.order), found.score_label)
    if len(found.pruning):
        _pruning(visit, run, found)
    if len(found.training):
        heading("Training")
        for cell, (step, curves) in zip(st.columns(2), found.training.groupby("step"), strict=False):
            with cell:
                aside(f"One line for each {step} network. A line that is still falling needs more epochs.")
                losses_chart(curves, f"losses-{step}")


def _pruning(visit: Visit, run: Run, found: Diagnostics) -> None:
    heading("Pruning")
    applies = "" if run.result.settings.get("pruning") == "published" else " This run prunes by test instead."
    aside(f"The published rule keeps the candidates beyond the dashed line, which marks the gap.{applies}")
    targets = list(dict.fromkeys(found.pruning["target"]))
    chosen = next((name for name in reversed(visit.selected) if name in targets), targets[-1])
    target = st.selectbox("Candidate causes of", targets, targets.index(chosen), width=300)
    pruning_chart(found.pruning[found.pruning["target"] == target], found.score_label)
