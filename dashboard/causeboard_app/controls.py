"""Widgets that show a value kept elsewhere and hand changes to an action, so that there is one truth."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from causeboard.settings import Setting, Settings
from causeboard_app.forgetting import forget_upload
from causeboard_app.visit import current

S = TypeVar("S", bound=Settings)
_LARGEST_IN_A_BROWSER = 2**53 - 1
_UNSET = object()


def bound(
    widget: Callable[..., Any], label: str, value: Any, change: Callable[[Any], object], *, key: str, **rest: Any
) -> None:
    """If `change` refuses the new value, the user is told why and the widget goes back."""
    turn = st.session_state.get(f"{key}-turn", 0)
    if st.session_state.get(f"{key}-{turn}", _UNSET) != value:
        # A new widget, since a message already on its way would set the old one back as if the user had.
        turn = st.session_state[f"{key}-turn"] = turn + 1
        st.session_state[f"{key}-{turn}"] = value
    widget(label, key=f"{key}-{turn}", on_change=lambda: _act(change, st.session_state[f"{key}-{turn}"]), **rest)


def action(label: str, do: Callable[[], object], button: Callable[..., Any] = st.button, **rest: Any) -> None:
    button(label, on_click=_act, args=(do,), **rest)


def file_drop(label: str, take: Callable[[str, bytes], object], *, key: str, **rest: Any) -> None:
    """An uploader that hands over a file's name and content, and is empty again."""
    turn = st.session_state.get(f"{key}-turn", 0)

    def arrived() -> None:
        st.session_state[f"{key}-turn"] = turn + 1
        if file := st.session_state[f"{key}-{turn}"]:
            forget_upload(file.file_id)
            _act(take, file.name, file.getvalue())

    st.file_uploader(label, key=f"{key}-{turn}", on_change=arrived, **rest)


def setting_input(declared: Setting, value: Any, change: Callable[[Any], object], *, key: str) -> None:
    """The widget for one setting follows from its declaration."""
    widget: Callable[..., Any]
    if isinstance(declared.default, bool):
        widget = st.checkbox
    elif isinstance(declared.default, str):
        widget = partial(st.selectbox, options=declared.choices)
    else:
        kind = type(declared.default)
        low, high = kind(declared.low or 0), kind(min(declared.high or 0, _LARGEST_IN_A_BROWSER))
        step = 1 if kind is int else 10.0 ** math.floor(math.log10(abs(float(declared.default)) or 0.1))
        widget = partial(st.number_input, min_value=low, max_value=high, step=step)
        widget = widget if kind is int else partial(widget, format="%g")
    bound(widget, declared.label, value, change, key=key, help=declared.help)


def settings_form(settings: S, change: Callable[[Callable[[S], S]], object], names: list[str], key: str) -> None:
    """Inputs for some of `settings`. `change` gets a function from the settings then to the new ones."""
    for name in names:

        def changed(value: Any, name: str = name) -> None:
            change(lambda now: replace(now, **{name: value}))

        setting_input(settings.declared()[name], getattr(settings, name), changed, key=f"{key}-{name}")


def _act(do: Callable[..., object], *arguments: Any) -> None:
    current().attempt(do, *arguments)
    # An action inside a fragment may change what the rest of the page shows.
    st.rerun()
