"""What if I set one column to this value?"""

import numpy as np
import streamlit as st

from causeboard.workbench.units import own_units
from causeboard.workbench.what_if import what_if
from causeboard_app.desks import Run
from causeboard_app.text import aside, line, notice, number
from causeboard_app.visit import Visit
from causeboard_app.waiting import computed


def what_if_view(visit: Visit, run: Run) -> None:
    result, reading, table = run.result, run.reading, run.result.data
    edges = result.edges(**reading).sort_values(["direction", "p_value"])
    targets = [column.name for column in table.columns if column.kind != "category"]
    if not targets:
        line("An effect needs a column of numbers or of two values to be measured on, and there is none.")
        return
    strongest = next((edge for edge in edges.itertuples() if edge.target in targets), None)
    first = table.index(strongest.source) if strongest else 0
    with st.container(horizontal=True):
        column = st.selectbox("If I set", table.names, first, key=f"if-{run.id}", persist_state="session")
        value = _value(run, column)
        last = targets.index(strongest.target if strongest else targets[-1])
        target = st.selectbox("what happens to", targets, last, key=f"then-{run.id}", persist_state="session")
    if column == target:
        line("Choose two different columns.")
        return
    found = computed(
        visit,
        "what-if",
        (run.id, column, value, target, *reading.values()),
        lambda callback: what_if(result, column, value, target, reading, callback=callback),
        "Following the effect through the graph",
    )
    if found:
        notice(found.sentence, "warning" if len(found.open_edges) else "info")
        aside("This is the total effect along every path at this α. It holds only if the graph does.")


def _value(run: Run, name: str) -> float | str:
    table = run.result.data
    column, key = table.columns[table.index(name)], f"to-{run.id}-{name}"
    if column.levels:
        return st.selectbox("to", column.levels, len(column.levels) - 1, key=key, persist_state="session")
    quantiles = np.nanquantile(table.values[:, table.index(name)], [0, 0.9, 1], method="nearest")
    low, offered, high = own_units(run.result, name, quantiles)
    return st.number_input(
        "to",
        value=float(f"{offered:.13g}"),
        step=float(f"{(high - low) / 20:.0e}"),
        format="%g",
        key=key,
        persist_state="session",
        help=f"The data run from {number(low)} to {number(high)}.",
    )
