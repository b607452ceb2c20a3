"""The least that Streamlit can do, served with the dashboard's settings."""

import os
import socket

import streamlit as st
import uvicorn


def empty_page():
    st.text("Ready")


def trivial_fragment():
    st.fragment(lambda: st.text(f"Ready {st.checkbox('On')}"))()


def serve(page):
    os.environ.update(
        STREAMLIT_SERVER_ADDRESS="127.0.0.1",
        STREAMLIT_SERVER_HEADLESS="true",
        STREAMLIT_LOGGER_LEVEL="warning",
        STREAMLIT_SERVER_FILE_WATCHER_TYPE="none",
        STREAMLIT_BROWSER_GATHER_USAGE_STATS="false",
        STREAMLIT_RUNNER_POST_SCRIPT_GC="false",
    )
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(st.App(page), log_level="warning")).run(sockets=[listener])
