"""Each check of the result: its verdict, its plot and what to do next."""

from functools import partial

import streamlit as st

from causeboard.workbench.checks import Check, checks
from causeboard_app.charts.diagnostics import check_chart
from causeboard_app.desks import Run
from causeboard_app.text import aside, heading, notice
from causeboard_app.visit import Visit
from causeboard_app.waiting import computed

_STATUS = {
    "pass": ("Passed. ", "good"),
    "warn": ("Warning. ", "warning"),
    "info": ("", "info"),
    "skipped": ("Not checked. ", "info"),
}


def checks_view(visit: Visit, run: Run) -> None:
    task = partial(checks, run.result, run.reading)
    found = computed(visit, "checks", (run.id, *run.reading.values()), task, "Checking", heavy=True)
    for index, check in enumerate(found or []):
        with st.container(border=True, key=f"check-{index}"):
            _check(check, index)


def _check(check: Check, index: int) -> None:
    words, picture = st.columns(2) if check.plot else (st.container(), st.empty())
    with words.container(gap="xsmall"):
        opening, tone = _STATUS[check.status]
        heading(check.title)
        notice(opening + check.verdict, tone)
        aside(check.advice)
    if check.plot:
        with picture:
            check_chart(check.plot, f"check-plot-{index}")
    if len(check.table):
        with st.expander("The numbers", type="compact", key=f"check-numbers-{index}"):
            digits = st.column_config.NumberColumn(format="%.3g")
            numbers = dict.fromkeys(check.table.select_dtypes("float").columns, digits)
            st.dataframe(check.table, hide_index=True, column_config=numbers, alt=check.title)
