"""Mounting the graph: what is sent to the browser, and what comes back."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from causeboard.export.drawing import Drawing, drawing
from causeboard.export.network import network
from causeboard.results.result import Reading
from causeboard.stats.multiplicity import CORRECTIONS
from causeboard_app.desks import Run
from causeboard_app.visit import Visit

ALPHAS = [*(float(f"{digit}e-{power}") for power in range(8, 0, -1) for digit in (1, 1.5, 2, 3, 5, 7))][:-1]
"""The slider's stops, evenly spread on a log scale from 1e-8 to 0.5."""
GAPS = [1.1, 1.2, 1.3, 1.5, 1.75, 2.0, 2.5, 3.0, 4.0, 5.0, 7.0, 10.0, 15.0, 20.0]

_FRAME, _SLIDER, _LEGEND_LINE = 73, 38, 19
"""Heights in pixels: of the tools and legend, of the slider, and of the legend's second line beside a truth."""
_ALPHA_SLIDER = {
    "key": "alpha",
    "label": "α",
    "stops": ALPHAS,
    "help": "The risk of a false link that you accept. Drag left to keep only the surest links.",
}
_GAP_SLIDER = {
    "key": "gap",
    "label": "Gap factor",
    "stops": GAPS,
    "help": "The published rule cuts each column's sorted scores at a step this many times the one before.",
}
_CORRECTION_HELP = {
    "holm": "α is the chance of even one false link among all those tested.",
    "bh": "α is the expected share of false links among those shown.",
    "none": "α applies to each test alone, so expect false links when there are many columns.",
}
_CORRECTIONS = [
    {"value": key, "text": "No correction" if key == "none" else name, "help": _CORRECTION_HELP[key]}
    for key, name in CORRECTIONS.items()
]


def result_graph(visit: Visit, run: Run) -> int:
    """Draw a run, and keep its α, selection and moved columns up to date. Returns the height drawn."""
    result, reading = run.result, run.reading
    revision = (run.id, reading["correction"], visit.dark, hash(str(run.dataset.truth)), id(result))
    drawn = _kept("drawn", revision, lambda: _every_level(run, visit.dark))

    def changed() -> None:
        view = st.session_state["graph"]["view"]
        visit.dark, visit.graph_reports = view["dark"], view["turn"]
        if view["subject"] == run.id:
            run.reading = result.reading(view["alpha"], view["correction"], view["gap"])
            run.moved = _places(view["moved"])
            visit.selected = [name for name in view["selected"] if name in result.data.names]
            visit.near = view["near"] and _places(view["near"])

    data: dict[str, Any] = _common(drawn, run.id, revision, visit) | {
        "order": list(result.findings.order) or [node["name"] for node in drawn["nodes"]],
        "slider": _GAP_SLIDER if result.uses_gap else _ALPHA_SLIDER if result.uses_alpha else None,
        "corrections": _CORRECTIONS,
        "view": {**reading, "selected": visit.selected},
        "moved": list(run.moved.items()),
        "turn": visit.graph_reports,
    }
    _component()(key="graph", data=data, on_view_change=changed)
    return data["height"] + _FRAME + (_SLIDER if data["slider"] else 0) + (_LEGEND_LINE if run.dataset.truth else 0)


def fixed_graph(visit: Visit, subject: str, picture: Drawing) -> None:
    """A drawing to explore, with no slider and nothing reported back."""
    drawn = network(picture, visit.dark)
    data = _common(drawn, subject, hash(str(drawn)), visit) | {
        "order": [node["name"] for node in drawn["nodes"]],
        "view": {"alpha": picture.alpha, "selected": []},
        "turn": 0,
        "silent": True,
    }
    _component()(key="fixed-graph", data=data)


def _height(downward: Iterable[float]) -> int:
    """Room for columns at these heights, within what leaves the tabs in sight."""
    places = list(downward)
    return int(min(max(max(places) - min(places) + 50, 380), 520))


def _common(drawn: dict[str, Any], subject: str, revision: object, visit: Visit) -> dict[str, Any]:
    height = _height(node["y"] for node in drawn["nodes"])
    return {"network": drawn, "subject": subject, "revision": str(revision), "dark": visit.dark, "height": height}


def _every_level(run: Run, dark: bool) -> dict[str, Any]:
    """The edges that any position of the slider shows, each with the positions that show it."""
    result, truth = run.result, run.dataset.truth
    if not result.uses_gap:
        return network(drawing(result, run.reading, truth=truth, up_to=ALPHAS[-1]), dark)
    edges: dict[tuple[str, ...], dict[str, Any]] = {}
    legend: dict[str, Any] = {}
    for gap in GAPS:
        drawn = network(drawing(result, Reading(gap=gap), truth=truth), dark)
        legend |= {entry["text"]: entry for entry in drawn["legend"]}
        for edge in drawn["edges"]:
            key = (edge["source"], edge["target"], edge["kind"])
            edges.setdefault(key, edge | {"id": len(edges), "gaps": []})["gaps"].append(gap)
    return drawn | {"edges": list(edges.values()), "legend": list(legend.values())}


def _kept(key: str, inputs: object, compute: Callable[[], Any]) -> Any:
    if st.session_state.get(key, (None,))[0] != inputs:
        st.session_state[key] = (inputs, compute())
    return st.session_state[key][1]


def _places(pairs: list[Any]) -> dict[str, tuple[float, float]]:
    return {str(name): (float(x), float(y)) for name, (x, y) in pairs}


@cache
def _component() -> Any:
    def text(name: str) -> str:
        return Path(__file__).with_name(name).read_text(encoding="utf-8")

    script = "\n".join(map(text, ["dom.js", "canvas.js", "matrix.js", "graph.js"]))
    return st.components.v2.component("graph", html=text("graph.html"), css=text("graph.css"), js=script)
