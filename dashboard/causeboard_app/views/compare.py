"""Two runs on one layout, with their agreements and differences marked."""

import streamlit as st

from causeboard.export.drawing import comparison_drawing
from causeboard.export.style import KINDS
from causeboard.results.result import Reading
from causeboard.workbench.compare import compare
from causeboard_app.desks import KEEPING, Run
from causeboard_app.graph.component import fixed_graph
from causeboard_app.grid import Field, grid
from causeboard_app.text import aside, bullets, line, notice
from causeboard_app.visit import Visit
from causeboard_app.waiting import computed

_FIELDS = [
    Field("First run", lambda row: row["first"]),
    Field("Second run", lambda row: row["second"]),
    Field("Difference", lambda row: KINDS[row["status"]].legend),
]


def compare_view(visit: Visit, run: Run) -> None:
    names = set(run.result.data.names)
    others = {
        each.id: each for each in visit.desk.runs if each is not run and len(names & set(each.result.data.names)) > 1
    }
    if others:
        chosen = st.selectbox(
            "First run (the one on screen is the second)",
            list(others),
            format_func=lambda key: others[key].label,
            key=f"compared-{run.id}",
            persist_state="session",
        )
        _comparison(visit, others[chosen], run)
    else:
        line("Run again with another method, other settings or what you know, and compare the runs here.")
    aside(KEEPING)


def _comparison(visit: Visit, first: Run, second: Run) -> None:
    """Both are read at the α on screen, each with its own correction."""
    reading: Reading = {**first.reading, "alpha": second.reading["alpha"]}
    comparison = compare(first.result, second.result, reading, second.reading)
    notice(comparison.summary)
    bullets(comparison.changes)
    inputs = (first.id, second.id, *reading.values(), *second.reading.values())
    if picture := computed(visit, "comparison", inputs, lambda _: comparison_drawing(comparison), "Drawing"):
        fixed_graph(visit, first.id + second.id, picture)
    grid(comparison.table.to_dict("records"), _FIELDS, "comparison")
