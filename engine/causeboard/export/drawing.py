"""What is drawn, decided once for the page, the report and the pictures."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from causeboard.errors import CauseboardError, counted
from causeboard.export import style
from causeboard.export.layout import Positions, arrange, checked, layout, ranked_names
from causeboard.export.routing import bends
from causeboard.results.result import Reading, Result
from causeboard.results.wording import REASONS
from causeboard.simulation.scores import relevant, verdicts
from causeboard.simulation.truth import Truth
from causeboard.workbench.compare import Comparison

_MOST_UNLINKED = 30
"""Beside one outcome, more columns than this with no link would only hide the answer."""


@dataclass(frozen=True)
class Node:
    name: str
    x: float
    y: float
    is_outcome: bool = False


@dataclass(frozen=True)
class Line:
    source: str
    target: str
    kind: str
    """A key of `style.KINDS`."""
    is_open: bool = False
    width: float = 1.5
    tooltip: str = ""
    shown_from: float = 0.0
    shown_below: float = math.inf
    bend: float = 0.0

    @property
    def dashes(self) -> tuple[int, int] | None:
        return style.DOTTED if self.kind == "missed" else style.DASHED if self.is_open else None

    def is_shown(self, alpha: float) -> bool:
        return self.shown_from <= alpha < self.shown_below


@dataclass(frozen=True)
class Drawing:
    nodes: tuple[Node, ...]
    lines: tuple[Line, ...]
    legend: tuple[Line, ...]
    """A sample of each kind of line, with no ends."""
    caption: str
    alpha: float


def drawing(
    result: Result,
    reading: Reading,
    positions: Positions | None = None,
    truth: Truth | None = None,
    up_to: float | None = None,
) -> Drawing:
    """The graph as it is read. With `up_to`, also the lines that come and go as α moves up to that.

    `positions` replaces the layout, and only the columns that it names are drawn.
    """
    reading = result.reading(**reading)
    alpha = reading["alpha"]
    links = result.links(reading["correction"], reading["gap"])
    links = links[links["shown_from"] <= max(alpha, up_to or 0)]
    lines = [_line(link, result.shown_below) for link in links.to_dict("records")]
    kinds = ["firm", "open"]
    if truth is not None:
        lines = _against(lines, relevant(truth, result))
        kinds += ["correct", "reversed", "extra", "missed"]
    if up_to is None:
        lines = [line for line in lines if line.is_shown(alpha)]
    places = checked(positions, result.data.names) if positions else layout(result)
    caption = f"{result.caption(**reading)}. Width shows strength."
    if result.question.outcome is not None:
        ends = {result.question.outcome, *(name for line in lines for name in (line.source, line.target))}
        if len(places.keys() - ends) > _MOST_UNLINKED:
            places = {name: place for name, place in places.items() if name in ends}
    if left_out := len(result.data.columns) - len(places):
        caption += f" Not drawn: {counted(left_out, 'other column')}."
    return _assembled(places, [result.question.outcome], lines, kinds, caption, alpha)


def comparison_drawing(comparison: Comparison, positions: Positions | None = None) -> Drawing:
    """Two runs on one layout. An edge that both have is drawn as the second has it."""
    table, results = comparison.table, (comparison.first, comparison.second)
    outcomes = [result.question.outcome for result in results]
    names = list(dict.fromkeys(name for result in results for name in ranked_names(result)))
    ends = {*outcomes, *table["source"], *table["target"]}
    if any(outcomes) and len(set(names) - ends) > _MOST_UNLINKED:
        names = [name for name in names if name in ends]
    lines = [
        Line(
            row["source"],
            row["target"],
            row["status"],
            row["direction"] == "open",
            style.edge_width(row["strength"]),
            f"First run: {row['first']}\nSecond run: {row['second']}",
        )
        for row in table.to_dict("records")
    ]
    places = checked(positions, names) if positions else arrange(names, table)
    kinds = ["same", "open", "reversed", "firmness", "first only", "second only"]
    return _assembled(places, outcomes, lines, kinds, comparison.caption, 0.0)


def truth_drawing(truth: Truth) -> Drawing:
    """The true graph alone."""
    edges = pd.DataFrame(list(truth.edges), columns=["source", "target"]).assign(strength=1.0)
    lines = [Line(source, target, "firm", tooltip=f"{source} → {target}") for source, target in truth.edges]
    return _assembled(arrange(truth.names, edges), [], lines, ["firm"], "The true graph.", 0.0)


def _line(link: dict[Any, Any], shown_below: float) -> Line:
    is_open = link["direction"] == "open"
    slope = "" if pd.isna(link["theta"]) else f", θ = {link['theta']:.3g}"
    tooltip = (
        f"{link['source']} {'—' if is_open else '→'} {link['target']}\n"
        f"Adjusted p = {link['p_adjusted']:.2g}, strength = {link['strength']:.2g}{slope}\n"
        f"{REASONS.get(link['reason'], '')}"
    )
    return Line(
        link["source"],
        link["target"],
        link["direction"],
        is_open,
        style.edge_width(link["strength"]),
        tooltip.strip(),
        link["shown_from"],
        math.inf if link["required"] else shown_below,
    )


def _against(lines: Sequence[Line], truth: Truth) -> list[Line]:
    """Each line with its verdict, and each true edge as missed at any α where no line stands for it."""
    judged = verdicts([(line.source, line.target) for line in lines], truth)
    marked = [replace(line, kind=verdict) for line, verdict in zip(lines, judged["verdict"], strict=False)]
    by_pair = {frozenset((line.source, line.target)): line for line in lines}
    for source, target in truth.edges:
        missed = Line(source, target, "missed", tooltip=f"{source} → {target}\nA true edge that was not found.")
        found = by_pair.get(frozenset((source, target)))
        spans = [(0.0, found.shown_from), (found.shown_below, math.inf)] if found else [(0.0, math.inf)]
        marked += [replace(missed, shown_from=start, shown_below=end) for start, end in spans if start < end]
    return marked


def _assembled(
    places: Positions,
    outcomes: Sequence[str | None],
    lines: Iterable[Line],
    kinds: Sequence[str],
    caption: str,
    alpha: float,
) -> Drawing:
    if not places:
        raise CauseboardError("There is no column to draw. Give a position to at least one that is linked.")
    number = {name: index for index, name in enumerate(places)}
    drawn = [line for line in lines if line.source in number and line.target in number]
    drawn.sort(key=lambda line: line.shown_from)
    pairs = [(number[line.source], number[line.target]) for line in drawn]
    routes = bends(np.array(list(places.values())), np.array([style.box(name) for name in places]), pairs)
    return Drawing(
        tuple(Node(name, x, y, name in outcomes) for name, (x, y) in places.items()),
        tuple(replace(line, bend=bend) for line, bend in zip(drawn, routes, strict=True)),
        tuple(Line("", "", kind, kind == "open", 2.0) for kind in kinds),
        caption,
        alpha,
    )
