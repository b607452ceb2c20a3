"""What every check returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

LEVEL = 0.01
"""The significance level of each check. It is not α, which chooses the model to be checked."""
MOST_BARS = 12


@dataclass(frozen=True)
class Plot:
    kind: Literal["scatter", "bars"]
    """Bars are horizontal: `x` holds their lengths and `y` their names, from the top down."""
    x: Sequence[Any]
    y: Sequence[Any]
    x_label: str
    y_label: str
    labels: Sequence[str] = ()
    """Hover text for each point or bar, where there is more to say."""
    line: tuple[Sequence[Any], Sequence[Any]] | None = None
    line_label: str = ""


@dataclass(frozen=True, eq=False)
class Check:
    title: str
    status: Literal["pass", "warn", "info", "skipped"]
    verdict: str
    advice: str = ""
    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    plot: Plot | None = None


def bars(
    lengths: Sequence[float], names: Sequence[str], labels: Sequence[str], axis: str, limit: float, meaning: str
) -> Plot:
    """The first few bars, crossed by the limit that the verdict compares them with."""
    x, y = list(lengths)[:MOST_BARS], list(names)[:MOST_BARS]
    return Plot("bars", x, y, axis, "", list(labels)[:MOST_BARS], ([limit, limit], [y[0], y[-1]]), meaning)
