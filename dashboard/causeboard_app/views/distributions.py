"""Histograms of θ re-estimates, for an outcome's candidates or for the links into the selected column."""

import streamlit as st

from causeboard.workbench.draws import theta_draws
from causeboard.workbench.structure import slope_edges
from causeboard_app.charts.estimates import theta_histogram
from causeboard_app.controls import bound
from causeboard_app.desks import Run
from causeboard_app.text import aside, line
from causeboard_app.views.slopes import true_slope
from causeboard_app.visit import Visit
from causeboard_app.waiting import computed

_ACROSS, _AT_FIRST, _MOST = 3, 9, 30


def distributions_view(visit: Visit, run: Run) -> None:
    result, reading, truth = run.result, run.reading, run.dataset.truth
    edges = result.edges(**reading)
    node = result.question.outcome or _chosen_column(visit, run, list(edges.dropna(subset="theta")["target"]))
    if node is None:
        line("No link with a slope passes at this α, so there is no θ to show.")
        return
    inputs = (run.id, node, tuple(edges.loc[edges["target"] == node, "source"]))
    found = computed(visit, "draws", inputs, lambda _: theta_draws(result, node, reading), "Re-estimating θ")
    if found is None:
        return
    draws = found.draws.dropna(axis="columns", how="all")
    if draws.empty:
        line(f"Nothing with a slope leads to {node} at this α. A column of three or more categories has none.")
        return
    aside(f"{found.description} The solid line is zero{', and the dashed line the true θ' if truth else ''}.")
    touching = edges[(edges["source"] == node) | (edges["target"] == node)]
    strongest = touching.sort_values("p_value")[["source", "target"]].to_numpy().ravel()
    names = [name for name in dict.fromkeys([*strongest, *draws.columns]) if name in draws]
    if len(names) > _AT_FIRST:
        names = st.multiselect("Columns", names, names[:_AT_FIRST], max_selections=_MOST, key=f"drawn-{run.id}-{node}")
    slopes = slope_edges(result, names, node)
    for start in range(0, len(names), _ACROSS):
        for cell, index in zip(st.columns(_ACROSS), range(start, len(names)), strict=False):
            with cell.container(gap="xxsmall"):
                line(" on ".join(slopes[index]))
                theta_histogram(draws[names[index]].dropna(), true_slope(truth, slopes[index]), f"theta-{index}")


def _chosen_column(visit: Visit, run: Run, targets: list[str]) -> str | None:
    """The column selected in the graph, or else the one with the most slopes into it."""
    if not visit.selected and not targets:
        return None
    column = visit.selected[-1] if visit.selected else max(targets, key=targets.count)
    bound(
        st.selectbox,
        "Slopes on",
        column,
        lambda name: setattr(visit, "selected", [name]),
        key="drawn-column",
        options=run.result.findings.order,
        width=300,
        help="Those of its causes, and of the open links whose best guess leads to it.",
    )
    return column
