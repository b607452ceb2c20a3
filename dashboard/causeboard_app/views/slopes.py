"""A θ in words, and its true value."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from causeboard.knowledge import Edge
from causeboard.simulation.truth import Truth
from causeboard_app.text import interval


def true_slope(truth: Truth | None, edge: Edge) -> float | None:
    """None also for an edge that is the wrong way round, whose slope estimates nothing."""
    return None if truth is None or edge[::-1] in truth.edges else truth.theta_of(*edge)


def slope_text(row: Mapping[Any, Any]) -> str:
    return "No single slope" if pd.isna(row["theta"]) else interval(row["theta"], row["ci_low"], row["ci_high"])
