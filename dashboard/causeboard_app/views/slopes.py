"""Which edge a θ belongs to, and how it is written."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from causeboard.knowledge import Edge
from causeboard.results.result import Result
from causeboard.simulation.truth import Truth
from causeboard_app.text import interval


def slope_edges(result: Result, names: list[str], node: str) -> list[Edge]:
    """Each name's θ is its slope on `node`, except that of an outcome's effect or co-parent."""
    ends = result.remembered("slope edges", lambda: _by_candidate(result)) if node == result.question.outcome else {}
    return [ends.get(name, (name, node)) for name in names]


def true_slope(truth: Truth | None, edge: Edge) -> float | None:
    """None also for an edge that is the wrong way round, whose slope estimates nothing."""
    return None if truth is None or edge[::-1] in truth.edges else truth.theta_of(*edge)


def slope_text(row: Mapping[Any, Any]) -> str:
    return "No single slope" if pd.isna(row["theta"]) else interval(row["theta"], row["ci_low"], row["ci_high"])


def _by_candidate(result: Result) -> dict[str, Edge]:
    links = result.links()
    candidates = result.findings.evidence["variable"].to_numpy()[links.index]
    return dict(zip(candidates, zip(links["source"], links["target"], strict=True), strict=True))
