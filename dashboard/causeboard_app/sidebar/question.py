"""Which question, by which method, with which settings."""

from collections.abc import Callable

import streamlit as st

from causeboard.methods import methods
from causeboard.problem import Method
from causeboard.settings import Setting, Settings
from causeboard_app.controls import action, bound, setting_input, settings_form
from causeboard_app.text import heading
from causeboard_app.visit import Visit

_QUESTIONS = {"causes": "Causes of one column (OSS)", "graph": "Whole graph (KIKO)"}
_SEED = Setting(0, "Seed", "The same data, settings and seed give the same numbers.", low=0, high=2**32 - 1)
_LAST = "outcome_is_last"


def question_section(visit: Visit) -> None:
    question, names = visit.question, visit.dataset.names
    heading("2 · Question")
    bound(
        st.radio,
        "Question",
        question.method.question,
        visit.ask_for,
        key="question",
        options=list(_QUESTIONS),
        format_func=_QUESTIONS.get,
        label_visibility="collapsed",
    )
    if question.outcome is not None:
        bound(
            st.selectbox,
            "Outcome",
            question.outcome,
            lambda name: visit.edit(outcome=name),
            key="outcome",
            options=names,
        )
    if _LAST in question.settings.declared():
        bound(
            st.checkbox,
            "The outcome came last: it cannot have caused any other column",
            getattr(question.settings, _LAST),
            lambda value: visit.edit(settings=_with(visit.question.settings, _LAST, value)),
            key=_LAST,
            help="Tick this only if you know it. Every direct link then counts as a cause. "
            "Otherwise the data decide which links are causes and which are effects.",
        )
    offered = methods(question.method.question)
    bound(
        st.selectbox,
        "Method",
        question.method.name,
        lambda name: _choose(visit, offered[name]),
        key="method",
        options=list(offered),
        format_func=lambda name: offered[name].title,
        help=question.method.help,
    )
    if question.method.needs_environment:
        bound(
            st.selectbox,
            "Environment column",
            question.environment,
            lambda name: visit.edit(environment=name),
            key="environment",
            options=names,
            index=None,
            help="The column that says which experiment, site or period each row comes from.",
        )


def settings_section(visit: Visit) -> None:
    question = visit.question

    def change(changed: Callable[[Settings], Settings]) -> None:
        visit.edit(settings=changed(visit.question.settings))

    section = st.expander("4 · Settings", key="settings", on_change="rerun")
    if not section.open:
        return
    with section, st.container(gap="xsmall"):
        names = [name for name in question.settings.declared() if name != _LAST]
        settings_form(question.settings, change, names, f"setting-{question.method.name}")
        setting_input(_SEED, question.seed, lambda seed: visit.edit(seed=seed), key="seed")
        action("Use the defaults", lambda: visit.edit(settings=question.method.settings(), seed=0))


def _choose(visit: Visit, method: Method) -> None:
    # Only ICP offers the environment column, so no other method may be left with one that the user chose.
    environment = visit.question.environment if method.needs_environment else visit.dataset.environment
    visit.edit(method=method, settings=method.settings(), environment=environment)


def _with(settings: Settings, name: str, value: object) -> Settings:
    return settings.from_values(settings.values() | {name: value})
