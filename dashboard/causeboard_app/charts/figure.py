"""What every chart shares. Plotly reads labels as HTML, so users' words go through `plain`."""

from collections.abc import Iterable
from html import escape
from typing import Any

import streamlit as st

Part = dict[str, Any]

# From the Okabe-Ito palette. Each is legible on the light and the dark background.
BLUE, ORANGE, GREEN, GREY = "#2f8fcc", "#e69f00", "#009e73", "#8a94a0"
BAND = "rgba(47, 143, 204, 0.22)"
SERIES = [BLUE, ORANGE, GREEN, "#cc79a7", "#d55e00", "#56b4e9", GREY]
SYMBOLS = ["circle", "square", "diamond", "triangle-up", "x", "star", "cross"]


def plain(text: object, most: int = 200) -> str:
    words = str(text)
    return escape(words if len(words) <= most else f"{words[: most - 1]}…", quote=False)


def axis(title: str = "", most: int = 70, **rest: Any) -> Part:
    return {"title": {"text": plain(title, most), "font": {"size": 12}, "standoff": 10}, "automargin": True} | rest


def named_axis(names: Iterable[object], most: int = 44, title: str = "", **rest: Any) -> Part:
    """Names at the positions 0, 1, …, so that two that look alike or look like numbers stay apart."""
    labels = [plain(name, most) for name in names]
    ticks = {"tickvals": list(range(len(labels))), "ticktext": labels, "zeroline": False, "showgrid": False}
    return axis(title) | ticks | rest


def rows_axis(names: list[Any], most: int = 44) -> Part:
    """Names from the top down."""
    return named_axis(names, most, range=[len(names) - 0.4, -0.6])


def upright(x: float, colour: str = GREY, dash: str = "solid") -> Part:
    line = {"color": colour, "width": 1.5, "dash": dash}
    return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": line}


def error_bars(middle: Any, low: Any, high: Any) -> Part:
    return {"array": list(high - middle), "arrayminus": list(middle - low), "width": 0, "thickness": 2}


def show(traces: list[Part], height: int, *, key: str, alt: str, **layout: Any) -> None:
    base = {
        "template": {"layout": {}},
        "height": height,
        "margin": {"l": 4, "r": 12, "t": 8, "b": 4},
        "showlegend": False,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "dragmode": False,
    }
    figure = {"data": traces, "layout": base | layout}
    st.plotly_chart(figure, key=key, alt=alt, config={"displayModeBar": False})
