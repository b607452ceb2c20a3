"""Where the nodes go. Positions are centres in pixels, with y running down."""

import math
import threading
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from causeboard.errors import CauseboardError, unknown
from causeboard.export.routing import Floats
from causeboard.export.style import box
from causeboard.knowledge import Edge
from causeboard.results.result import Result

Positions = Mapping[str, tuple[float, float]]

_POINTS_PER_INCH = 72
_PAGE_ASPECT = 1.45
_SPACE, _MOST_SPACE = 12, 64
"""Between neighbours in a layer. It grows with the graph, since more edges must pass between them."""
_MOST_STRETCH = 3
_MOST_EDGES = 400
"""dot's time grows much faster than its edges, and past this many the weakest add little."""
_GRAPHVIZ = threading.Lock()
"""Graphviz keeps its state in globals."""


def layout(result: Result) -> dict[str, tuple[float, float]]:
    """A place for every column. It is the same at every α, so nodes stay put."""
    return dict(result.remembered("layout", lambda: arrange(ranked_names(result), result.edges())))


def ranked_names(result: Result) -> list[str]:
    """A graph's columns in causal order, or an outcome and then its candidates by their evidence."""
    if result.question.outcome is None:
        return list(result.findings.order)
    return [result.question.outcome, *result.findings.evidence.sort_values("p_value", kind="stable")["variable"]]


def checked(positions: Positions, names: Sequence[str]) -> dict[str, tuple[float, float]]:
    """Positions that a caller gave, as plain numbers."""
    for name in positions.keys() - set(names):
        raise unknown("column", name, names)
    try:
        places = {name: (float(x), float(y)) for name, (x, y) in positions.items()}
    except (TypeError, ValueError):
        raise CauseboardError("A position must be two numbers, (x, y).") from None
    if not np.isfinite(list(places.values())).all():
        raise CauseboardError("A position must be two finite numbers, (x, y).")
    return places


def arrange(names: Sequence[str], edges: pd.DataFrame) -> dict[str, tuple[float, float]]:
    """Each set of linked columns in layers, causes first, and the other columns in rows below."""
    import networkx as nx

    # Each column keeps its strongest edges first, so that the limit leaves none of them out.
    strongest = edges.sort_values("strength", ascending=False, kind="stable")
    rank = np.minimum(strongest.groupby("source").cumcount(), strongest.groupby("target").cumcount())
    kept = strongest.iloc[np.argsort(rank.to_numpy(), kind="stable")[: min(_MOST_EDGES, 3 * len(names))]]
    pairs = list(zip(kept["source"], kept["target"], strict=True))
    graph = nx.Graph(pairs)
    parts = sorted(nx.connected_components(graph), key=len, reverse=True)
    placed = _shelved(
        [_layered([n for n in names if n in part], [pair for pair in pairs if pair[0] in part]) for part in parts]
    )
    return placed | _rows([name for name in names if name not in graph], placed)


def _layered(names: Sequence[str], pairs: Sequence[Edge]) -> Positions:
    """Left to right or top to bottom, whichever makes better use of a page."""
    sizes = np.array([box(name) for name in names])
    candidates = [_fitted(_dot(names, pairs, way), sizes, axis) for axis, way in enumerate(("LR", "TB"))]
    points = min(candidates, key=lambda points: max((np.ptp(points, axis=0) + sizes.max(axis=0)) * (1, _PAGE_ASPECT)))
    corner = (points - sizes / 2).min(axis=0)
    return dict(zip(names, map(tuple, (points - corner).round().tolist()), strict=True))


def _dot(names: Sequence[str], pairs: Sequence[Edge], direction: str) -> Floats:
    """Graphviz sees numbers and box sizes only, never the user's text."""
    import pygraphviz

    number = {name: index for index, name in enumerate(names)}
    effort = {"nslimit": 2, "mclimit": 0.5} if len(pairs) > 150 else {}
    with _GRAPHVIZ:
        graph = pygraphviz.AGraph(directed=True, rankdir=direction, splines="none", nodesep=0.3, ranksep=0.6, **effort)
        for name in names:
            width, height = (side / _POINTS_PER_INCH for side in box(name))
            graph.add_node(number[name], shape="box", label="", fixedsize=True, width=width, height=height)
        graph.add_edges_from((number[source], number[target]) for source, target in pairs)
        graph.layout("dot")
        points = np.array([graph.get_node(index).attr["pos"].split(",") for index in number.values()], float)
        graph.close()
    return points * (1, -1)


def _fitted(points: Floats, sizes: Floats, along: int) -> Floats:
    """Bring the layout towards a page's shape. The layers follow each other on the axis `along`.

    dot leaves a lane in every layer for each edge that passes, which makes a large graph a thin strip.
    """
    across, points = 1 - along, points.copy()
    layers = [np.flatnonzero(points[:, along] == place) for place in np.unique(points[:, along])]
    room = sizes[:, across] + min(_SPACE + len(points), _MOST_SPACE)
    shape = _PAGE_ASPECT if along else 1 / _PAGE_ASPECT
    length, breadth = np.ptp(points[:, along]), np.ptp(points[:, across])
    wanted = max(length * shape, 1.2 * max(room[layer].sum() for layer in layers))
    for layer in layers:
        members = layer[np.argsort(points[layer, across])]
        # The nearest places that keep the order and the spaces: the mean of pushing apart either way.
        packed = np.cumsum(room[members]) - room[members] / 2
        slack = points[members, across] * min(wanted / max(breadth, 1), 1) - packed
        pushed = np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]
        points[members, across] = packed + pushed / 2
    points[:, along] *= np.clip(np.ptp(points[:, across]) / shape / max(length, 1), 1, _MOST_STRETCH)
    return points


def _shelved(parts: Sequence[Positions]) -> dict[str, tuple[float, float]]:
    """Separate graphs side by side, in as many rows as fill a page."""
    if not parts:
        return {}
    sizes = 40 + np.round(
        [np.max([np.add(at, np.divide(box(name), 2)) for name, at in part.items()], axis=0) for part in parts]
    )
    pages = np.unique(np.maximum(np.cumsum(sizes[:, 0]), sizes[:, 0].max()))
    corners = min(
        (_corners(sizes, page) for page in pages),
        key=lambda corners: max((corners + sizes).max(axis=0) * (1, _PAGE_ASPECT)),
    )
    return {
        name: (left + x, top + y)
        for part, (left, top) in zip(parts, corners.tolist(), strict=True)
        for name, (x, y) in part.items()
    }


def _corners(sizes: Floats, page: float) -> Floats:
    """The top left corner of each box, when they fill rows of this width."""
    corners = []
    left = top = bottom = 0.0
    for width, height in sizes:
        if left + width > page:
            left, top = 0.0, bottom
        corners.append((left, top))
        left, bottom = left + width, max(bottom, top + height)
    return np.array(corners)


def _rows(names: Sequence[str], above: Positions) -> dict[str, tuple[float, float]]:
    if not names:
        return {}
    step_x, step_y = (np.max([box(name) for name in names], axis=0) + 22).round().tolist()
    width, bottom = np.max([(0, -100), *above.values()], axis=0).tolist()
    # A few rows under the graph, and no wider for the thousands of columns that a picture leaves out.
    compact = math.sqrt(min(len(names), 60) * step_y * (4 if above else _PAGE_ASPECT) / step_x)
    across = min(len(names), max(int(width // step_x) + 1, math.ceil(compact)))
    left = (width - (across - 1) * step_x) / 2
    return {
        name: (left + index % across * step_x, bottom + 24 + step_y * (index // across + 1))
        for index, name in enumerate(names)
    }
