"""The answer in a sentence, the graph with its α, and the tabs of detail."""

from collections.abc import Callable

import streamlit as st

from causeboard_app.controls import bound
from causeboard_app.desks import KEEPING, Run
from causeboard_app.graph.component import result_graph
from causeboard_app.text import aside, clauses, headline
from causeboard_app.views.checks import checks_view
from causeboard_app.views.compare import compare_view
from causeboard_app.views.data import data_view
from causeboard_app.views.distributions import distributions_view
from causeboard_app.views.evidence import evidence_view
from causeboard_app.views.export import export_view
from causeboard_app.views.selection import selection_view
from causeboard_app.views.training import has_training, training_view
from causeboard_app.views.truth import truth_view
from causeboard_app.views.what_if import what_if_view
from causeboard_app.visit import Visit, current


@st.fragment
def answer_view() -> None:
    """A fragment, so that releasing α or clicking the graph does not redraw the sidebar."""
    visit = current()
    run = visit.shown
    if run is None:
        st.rerun()
    result = run.result
    with st.container(gap="xsmall"):
        headline(*clauses(result.summary(**run.reading)))
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            with st.container():
                aside(f"{run.dataset.title} · {result.data.rows:,} rows used · {result.caption(**run.reading)}")
            run_picker(visit)
        left, right = st.columns([2.05, 1])
    with left:
        height = result_graph(visit, run)
    with right.container(border=True, height=height, gap="xsmall", key="panel"):
        selection_view(visit, run)
    _tabs(visit, run)


def run_picker(visit: Visit) -> None:
    runs, shown = {run.id: run for run in visit.desk.runs}, visit.shown
    if len(runs) > (shown is not None):
        bound(
            st.selectbox,
            "Earlier runs",
            shown and shown.id,
            lambda chosen: visit.show(runs.get(chosen)),
            key="earlier-runs",
            options=list(runs),
            format_func=lambda chosen: runs[chosen].label,
            placeholder="Earlier runs",
            label_visibility="collapsed",
            width=290,
            help=KEEPING,
        )


def _tabs(visit: Visit, run: Run) -> None:
    views: dict[str, Callable[[Visit, Run], None]] = {
        "Evidence": evidence_view,
        "θ distributions": distributions_view,
        **({"Training": training_view} if has_training(run.result) else {}),
        "Checks": checks_view,
        "What if": what_if_view,
        "Compare": compare_view,
        "Truth": truth_view,
        "Data": lambda visit, _run: data_view(visit),
        "Export": export_view,
    }
    for tab, view in zip(st.tabs(list(views), key="tab", on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab, st.container(gap="small", key="detail"):
                view(visit, run)
