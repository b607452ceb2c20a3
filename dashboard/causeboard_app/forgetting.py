"""Letting go of what Streamlit would keep until the tab closes. It has no public call for either."""

from contextlib import suppress
from typing import Any

from streamlit.runtime.scriptrunner import get_script_run_ctx


def forget_upload(file_id: str) -> None:
    """A file stays in memory even after its uploader is gone."""
    context: Any = get_script_run_ctx()
    with suppress(AttributeError):
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)


def forget_old_widgets() -> None:
    """The callback of every widget ever drawn is kept, and with it the table and result that it refers to."""
    context: Any = get_script_run_ctx()
    with suppress(AttributeError):
        state = context.session_state._state
        widgets = state._new_widget_state
        for gone in widgets.widget_metadata.keys() - widgets.states.keys() - state._old_state.keys():
            del widgets.widget_metadata[gone]
