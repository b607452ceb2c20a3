"""The page: the sidebar asks, and the rest answers."""

from pathlib import Path

import streamlit as st

from causeboard.errors import counted
from causeboard_app.controls import action
from causeboard_app.desks import IDLE_HOURS, Run
from causeboard_app.forgetting import forget_old_widgets
from causeboard_app.sidebar.data import data_section
from causeboard_app.sidebar.knowledge import knowledge_section
from causeboard_app.sidebar.question import question_section, settings_section
from causeboard_app.text import headline, notice
from causeboard_app.views.answer import answer_view, run_picker
from causeboard_app.views.data import data_view
from causeboard_app.visit import Visit, current
from causeboard_app.waiting import follow
from causeboard_assets import LOGO


def page() -> None:
    st.set_page_config("Causeboard", page_icon=str(LOGO), layout="wide", initial_sidebar_state=310)
    st.logo(str(LOGO))
    st.html(Path(__file__).with_name("page.css"))
    forget_old_widgets()
    visit = current()
    visit.collect()
    with st.sidebar, st.container(gap="xsmall"):
        data_section(visit)
        question_section(visit)
        knowledge_section(visit)
        settings_section(visit)
        _run_bar(visit)
    run = visit.shown
    # Notices come and go inside one container, so that the graph below keeps its place and its zoom.
    with st.container(gap="xsmall", key="notices"):
        _notices(visit, run)
    if run is None:
        _not_yet_run(visit)
    else:
        answer_view()


def _run_bar(visit: Visit) -> None:
    with st.container(key="run-bar"):
        if visit.awaited:
            follow(visit.awaited, "run")
        else:
            action("Run", visit.run, type="primary", width="stretch", key="run")


def _notices(visit: Visit, run: Run | None) -> None:
    if visit.message[0]:
        notice(*visit.message)
    if not visit.desk.runs:
        notice(f"Your runs were dropped after {IDLE_HOURS} hours without use.")
    if run is not None and visit.is_stale and not visit.awaited:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            with st.container():
                notice("The sidebar no longer matches the result shown.", "warning")
            action("Run again", visit.run, type="primary")
            action("Go back", lambda: visit.return_to(run), help="Set the sidebar as it was for this result.")


def _not_yet_run(visit: Visit) -> None:
    rows, columns = visit.dataset.frame.shape
    size = f"{counted(rows, 'row')} and {counted(columns, 'column')}"
    next_step = "Working on it." if visit.awaited else "Check how it was read, choose a question and press Run."
    with st.container(horizontal=True, wrap=False, key="new-data"):
        with st.container():
            headline(f"{visit.dataset.title} has {size}.", next_step)
        run_picker(visit)
    data_view(visit)
