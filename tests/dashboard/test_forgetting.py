import gc
import sys

from streamlit.testing.v1 import AppTest


def page_with_a_new_button_each_time():
    import weakref

    import numpy as np
    import streamlit as st

    from causeboard_app.forgetting import forget_old_widgets

    forget_old_widgets()
    tables, table = st.session_state.setdefault("tables", []), np.zeros(1)
    tables.append(weakref.ref(table))
    st.button("Run", key=f"run-{len(tables)}", on_click=table.sum)


def test_a_widget_that_is_gone_no_longer_holds_its_data(monkeypatch):
    # AppTest leaves its script as `__main__`, and every process spawned later would run it.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    app = AppTest.from_function(page_with_a_new_button_each_time, default_timeout=120)
    for _ in range(6):
        app.run()
    gc.collect()
    assert [table() is None for table in app.session_state["tables"]] == [True] * 4 + [False] * 2
