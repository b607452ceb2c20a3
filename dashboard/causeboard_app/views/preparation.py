"""The analyst's choices about columns and rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from causeboard.tables.inspect import ColumnReport
from causeboard.tables.preparation import KINDS, Filter, Preparation
from causeboard_app.controls import action, bound
from causeboard_app.text import aside, line
from causeboard_app.visit import Visit

_CODES = {"accept_new_options": True, "placeholder": "Type a code, such as -200"}
_FILTERING = {False: "the only ones kept", True: "left out"}


def column_choices(visit: Visit, columns: Sequence[ColumnReport]) -> None:
    now = visit.question.preparation
    reports = {column.name: column for column in columns}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Column", list(reports), key="prepared-column")
        report, codes = reports[name], [str(code) for code in now.missing.get(name, ())]
        bound(
            st.selectbox,
            "Kind",
            now.kinds.get(name),
            lambda kind: _prepare(visit, kinds=_entry(now.kinds, name, kind)),
            key="prepared-kind",
            options=KINDS,
            index=None,
            placeholder=f"Guessed: {report.kind}",
        )
        bound(
            st.multiselect,
            "Codes that mean missing",
            codes,
            lambda typed: _prepare(visit, missing=_entry(now.missing, name, typed)),
            key="prepared-codes",
            options=codes,
            **_CODES,
        )
    with st.container(horizontal=True):
        bound(st.checkbox, "Use this column", report.used, partial(_use, visit, name), key="prepared-use")
        bound(
            st.checkbox,
            "Take its logarithm",
            name in now.logarithms,
            lambda on: _prepare(visit, logarithms=_member(now.logarithms, name, on)),
            key="prepared-logarithm",
        )
    aside(report.why)
    _new_filter(visit, report)


def table_choices(visit: Visit) -> None:
    now, names = visit.question.preparation, visit.dataset.names
    codes = [str(code) for code in now.missing_everywhere]
    with st.container(horizontal=True):
        bound(
            st.selectbox,
            "Rows belong together by",
            visit.question.group,
            lambda name: visit.edit(group=name),
            key="group",
            options=names,
            index=None,
            placeholder="A repeating id, if there is one",
            help="A column such as a patient or a store. Its rows are then not taken as independent.",
        )
        bound(
            st.multiselect,
            "Codes that mean missing in any column",
            codes,
            lambda typed: _prepare(visit, missing_everywhere=typed),
            key="codes-everywhere",
            options=codes,
            **_CODES,
        )
    bound(
        st.multiselect,
        "Columns left out",
        list(now.exclude),
        partial(_exclude, visit),
        key="excluded",
        options=names,
        wrap=True,
    )
    bound(
        st.checkbox,
        "Keep extreme outliers as they are",
        now.keep_outliers,
        lambda keep: _prepare(visit, keep_outliers=keep),
        key="keep-outliers",
    )
    for index, each in enumerate(now.filters):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            with st.container():
                line(f"Only rows where {each}")
            action("Remove", partial(_prepare, visit, filters=_member(now.filters, each, False)), key=f"filter-{index}")
    action(
        "Undo every choice",
        lambda: visit.edit(preparation=Preparation(), group=None),
        disabled=not now.to_dict() and not visit.question.group,
    )


def _new_filter(visit: Visit, report: ColumnReport) -> None:
    key = f"filter-on-{report.name}"
    with st.form(key, border=False, clear_on_submit=True), st.container(horizontal=True, vertical_alignment="bottom"):
        if report.kind in ("number", "date"):
            st.text_input("Rows from", key=f"{key}-low", placeholder="the lowest")
            st.text_input("up to", key=f"{key}-high", placeholder="the highest")
        else:
            st.multiselect("Rows where it is", report.labels, key=f"{key}-values", accept_new_options=True)

        st.selectbox("are", list(_FILTERING), format_func=_FILTERING.__getitem__, key=f"{key}-drop", width=170)

        def add() -> None:
            typed = {part: st.session_state.get(f"{key}-{part}") for part in ("values", "low", "high", "drop")}
            added = Filter(report.name, **{part: value for part, value in typed.items() if value})
            _prepare(visit, filters=_member(visit.question.preparation.filters, added, True))

        action("Filter the rows", add, button=st.form_submit_button)


def _prepare(visit: Visit, **changes: Any) -> None:
    visit.edit(preparation=replace(visit.question.preparation, **changes))


def _use(visit: Visit, name: str, use: bool) -> None:
    """Ticking a column that the user left out only takes that back. Ticking any other insists on it."""
    now = visit.question.preparation
    insist = use and name not in now.exclude
    _prepare(visit, exclude=_member(now.exclude, name, not use), include=_member(now.include, name, insist))


def _exclude(visit: Visit, names: list[str]) -> None:
    _prepare(visit, exclude=names, include=[name for name in visit.question.preparation.include if name not in names])


def _member(members: Sequence[Any], member: Any, belongs: bool) -> list[Any]:
    return [each for each in members if each != member] + [member] * belongs


def _entry(entries: Any, name: str, value: Any) -> dict[str, Any]:
    return {key: each for key, each in {**entries, name: value}.items() if each}
