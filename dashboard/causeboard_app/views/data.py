"""The data in the sidebar: how they were read, what becomes of each column, and every choice about that."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from causeboard.errors import listed
from causeboard.tables.inspect import ColumnReport, Inspection, inspect
from causeboard.tables.names import labelled
from causeboard.tables.origin import origin
from causeboard.tables.preparation import Preparation
from causeboard_app.cells import bars
from causeboard_app.controls import action
from causeboard_app.grid import Field, grid
from causeboard_app.sidebar.data import reader_options
from causeboard_app.text import aside, bullets, line, notice, number
from causeboard_app.views.preparation import column_choices, table_choices
from causeboard_app.visit import Visit
from causeboard_app.waiting import computed

_PREVIEW_ROWS, _MOST_SUGGESTIONS = 50, 4


def _values(column: ColumnReport) -> str:
    if column.low is not None and column.high is not None:
        return f"{number(column.low)} to {number(column.high)}"
    return ", ".join(label[:30] for label in column.labels[:4]) + ("…" if column.distinct > 4 else "")


_FIELDS = [
    Field("Column", lambda column: column.name),
    Field("Kind", lambda column: column.kind),
    Field("Gaps", lambda column: f"{column.gaps:,}", "Cells that are empty or marked as missing.", True),
    Field("Histogram", lambda column: bars(column.histogram, column.labels)),
    Field("Values", _values),
    Field("Used", lambda column: "Yes" if column.used else f"No. {column.why}"),
]


def data_view(visit: Visit) -> None:
    dataset, question = visit.dataset, visit.question
    roles = {"outcome": question.outcome, "group": question.group, "environment": question.environment}
    found = computed(
        visit,
        "inspection",
        (dataset, question.preparation, *roles.values()),
        lambda _: inspect(dataset.frame, question.preparation, **roles),
        "Looking at each column",
    )
    if (shown := visit.shown) and shown.dataset is not dataset:
        notice(f"This is {dataset.title}, the table in the sidebar. The result above is of {shown.dataset.title}.")
    if found:
        _inspection(visit, found)
        with st.expander("Change a column", key="change-column"):
            column_choices(visit, found.columns)
    with st.expander("Rows, groups and missing values", key="change-table"):
        table_choices(visit)
    read = origin(dataset.frame)
    if dataset.upload:
        with st.expander("How the file is read", key="change-reading"):
            aside(read.sentence)
            reader_options(visit, dataset.upload, "reader")
    aside(f"The first rows of {dataset.title}. {read.sentence}")
    st.dataframe(_preview(dataset.frame), hide_index=True, height=250, row_height=30, alt="The first rows")


def _inspection(visit: Visit, found: Inspection) -> None:
    if found.problem and found.problem != visit.message[0]:
        notice(found.problem, "error")
    used = sum(column.used for column in found.columns)
    line(f"{used:,} of {len(found.columns):,} columns and {found.rows_used:,} of {found.rows:,} rows are used.")
    if found.notes:
        bullets(found.notes)
    with st.container(gap="xxsmall"):
        for index, (text, preparation) in enumerate(_suggestions(found, visit.question.preparation)):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                with st.container():
                    notice(text)
                action("Apply", partial(visit.edit, preparation=preparation), key=f"suggestion-{index}")
    grid(found.columns, _FIELDS, "columns")


def _suggestions(found: Inspection, now: Preparation) -> list[tuple[str, Preparation]]:
    """The first few. A missing-value code or a long tail seldom comes alone, so several are offered as one."""
    offered = [(column.name, each) for column in found.columns for each in column.suggestions]
    codes = {name: each.preparation.missing[name] for name, each in offered if each.preparation.missing != now.missing}
    logged = [name for name, each in offered if each.preparation.logarithms != now.logarithms]
    together: list[tuple[str, Preparation]] = []
    covered: set[str] = set()
    # Zero is often a real value, so that is for the user to judge column by column.
    codes = {name: each for name, each in codes.items() if each[-1] != 0}
    if len(codes) > 1:
        values = " or ".join(dict.fromkeys(str(each[-1]) for each in codes.values()))
        text = f"{values} stands apart from the other values of {listed(codes)}. Count it as missing?"
        together.append((text, replace(now, missing={**now.missing, **codes})))
        covered.update(codes)
    if len(logged) > 1:
        text = f"{listed(logged)} are positive with long tails. Their logarithms may fit better."
        together.append((text, replace(now, logarithms=(*now.logarithms, *logged))))
        covered.update(logged)
    apart = [(f"{name}: {each.text}", each.preparation) for name, each in offered if name not in covered]
    return together + apart[:_MOST_SUGGESTIONS]


def _preview(frame: pd.DataFrame) -> pd.DataFrame:
    head = labelled(frame.head(_PREVIEW_ROWS))
    return head.astype(dict.fromkeys(head.columns[head.dtypes == "object"], "string"))
