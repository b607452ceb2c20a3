"""The true graph of a table, from a model or from a list of causes and effects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import isfinite

import pandas as pd

from causeboard.errors import CauseboardError, listed, unknown
from causeboard.knowledge import Edge
from causeboard.tables.read import read_table
from causeboard.tables.sources import Source

_HEADERS = (("cause", "effect"), ("source", "target"), ("from", "to"), ("parent", "child"))


@dataclass(frozen=True)
class Truth:
    names: tuple[str, ...]
    edges: tuple[Edge, ...]
    """(cause, effect) pairs."""
    theta: Mapping[Edge, float] = field(default_factory=dict)
    """The slope of each edge that is a straight line, in the units of the data."""
    confounded: tuple[Edge, ...] = ()
    """Pairs of columns with a hidden common cause."""

    def parents(self, name: str) -> list[str]:
        return [source for source, target in self.edges if target == name]

    def theta_of(self, source: str, target: str) -> float | None:
        """The direct effect: 0 without an edge, `None` where it is curved or was not given."""
        return self.theta.get((source, target)) if (source, target) in self.edges else 0.0

    def in_units(self, units: Mapping[str, float]) -> "Truth":
        """The truth after each column is divided by its entry in `units`."""
        theta = {edge: slope * units[edge[0]] / units[edge[1]] for edge, slope in self.theta.items()}
        return replace(self, theta=theta)

    def to_frame(self) -> pd.DataFrame:
        """One row an edge: `cause`, `effect` and, where it is known, `theta`."""
        rows = [(*edge, self.theta.get(edge)) for edge in self.edges]
        return pd.DataFrame(rows, columns=["cause", "effect", "theta"]).astype({"theta": float})

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, names: Sequence[str]) -> "Truth":
        """The truth for data with the columns `names`, from a table laid out as `to_frame` does it."""
        names = tuple(map(str, names))
        headers = {str(header).strip().casefold(): header for header in frame.columns}
        pair = next((pair for pair in _HEADERS if set(pair) <= set(headers)), None)
        if pair is None:
            raise CauseboardError(
                f"A true graph needs the columns 'cause' and 'effect', and this table has "
                f"{listed(frame.columns)}. Put cause,effect on its first line."
            )
        ends = frame[[headers[pair[0]], headers[pair[1]]]].itertuples(index=False)
        given = frame[headers["theta"]] if "theta" in headers else pd.Series(index=frame.index, dtype=float)
        slopes = {}
        for row, (cells, theta) in enumerate(zip(ends, pd.to_numeric(given, errors="coerce"), strict=True)):
            if not all(map(pd.isna, cells)):
                slopes[_edge(cells, names, row + 1)] = float(theta)
        return cls(names, tuple(slopes), {edge: theta for edge, theta in slopes.items() if isfinite(theta)})


def read_truth(source: Source, names: Sequence[str]) -> Truth:
    """The truth for data with the columns `names`, from any file that `read_table` reads."""
    return Truth.from_frame(read_table(source, header=1), names)


def _edge(cells: Sequence[object], names: Sequence[str], row: int) -> Edge:
    if any(map(pd.isna, cells)):
        raise CauseboardError(f"Row {row} of the true graph needs both a cause and an effect.")
    cause, effect = (_column(str(cell), names) for cell in cells)
    if cause == effect:
        raise CauseboardError(f"Row {row} of the true graph has '{cause}' cause itself. Remove it.")
    return cause, effect


def _column(cell: str, names: Sequence[str]) -> str:
    # A spreadsheet-safe CSV has ' before some names, and a name such as 7 may have been read as 7.0.
    for spelling in (cell, cell.strip(), cell.removeprefix("'"), cell.removesuffix(".0")):
        if spelling in names:
            return spelling
    raise unknown("column", cell, names)
