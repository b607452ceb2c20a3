"""Bending edges round the nodes in their way.

vis-network takes no route for an edge, only one number for its roundness. So an edge is that
library's quadratic curve everywhere, and pictures match the page.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_BENDS = np.array([0, *(sign * size for size in (np.linspace(0.11, 0.93, 44) ** 2).round(3) for sign in (1, -1))])
_CLEARANCE = 6
_MOST_ROUTED = 700
"""Later edges stay straight: among so many, a bend makes nothing clearer."""
_CELL = 3.0
_MOST_CELLS = 2000
"""Along one side of the map of nodes."""


def curve(start: Floats, end: Floats, bend: float | Floats, shares: Floats) -> Floats:
    """(..., shares, 2) points along the edge. A positive bend bulges to the left of its direction."""
    # As complex numbers, with y down, turning left is multiplying by a negative angle.
    first, last = complex(*start), complex(*end)
    bends = np.asarray(bend)[..., None]
    control = first + (last - first) * (1 + abs(bends)) / 2 * np.exp(-0.5j * np.pi * bends)
    points = (1 - shares) ** 2 * first + 2 * shares * (1 - shares) * control + shares**2 * last
    return np.stack([points.real, points.imag], axis=-1)


def bends(centres: Floats, sizes: Floats, pairs: list[tuple[int, int]]) -> list[float]:
    """For each pair of nodes, the gentlest bend that clears the others, or else crosses them least."""
    if not pairs:
        return []
    low, high = centres - sizes / 2 - _CLEARANCE, centres + sizes / 2 + _CLEARANCE
    cell = max(_CELL, float((high.max(axis=0) - low.min(axis=0)).max()) / _MOST_CELLS)
    origin = low.min(axis=0) - cell
    owner = np.full(((high.max(axis=0) - origin) / cell).astype(int) + 2, -1, np.int32)
    cost = np.zeros(owner.shape, np.int8)
    # Passing close to a node is untidy, but passing under it looks like an edge that is not there.
    for inset, price in ((0, 1), (_CLEARANCE, 20)):
        corners = (((corner - origin) / cell).astype(int) for corner in (low + inset, high - inset))
        for node, (first, last) in enumerate(zip(*corners, strict=True)):
            area = np.s_[first[0] : last[0] + 1, first[1] : last[1] + 1]
            owner[area], cost[area] = node, price

    def crossings(source: int, target: int, tried: Floats) -> NDArray[np.intp]:
        steps = int(np.hypot(*(centres[target] - centres[source])) / (2 * cell)) + 8
        points = curve(centres[source], centres[target], tried, np.linspace(0, 1, steps))
        cells = ((points - origin) / cell).astype(int).clip(0, np.array(owner.shape) - 1)
        under = cells[..., 0], cells[..., 1]
        return (cost[under] * ((owner[under] != source) & (owner[under] != target))).sum(axis=1)

    routed = [
        float(_BENDS[crossings(*pair, _BENDS).argmin()]) if crossings(*pair, _BENDS[:1])[0] else 0.0
        for pair in pairs[:_MOST_ROUTED]
    ]
    return routed + [0.0] * (len(pairs) - len(routed))
