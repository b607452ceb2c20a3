"""What it costs to turn one link round, and the best guess where that is little."""

from typing import NamedTuple

import numpy as np

from causeboard.graphs.family import members
from causeboard.graphs.score import Scores
from causeboard.graphs.search import OrderSearch, first_fitting

SIMPLICITY = 4
"""How many times over a curve is charged again when leaning one way."""
LIGHT_TAILS = 0.08
"""Nats a row, for each unit of log range by which the effect is wider than the cause."""


class Margin(NamedTuple):
    """Nats in favour of source → target over the reverse."""

    fit: float
    lean: float
    """Real columns never follow a model exactly, so a small `fit` is unreliable. There it helps to expect the
    simpler function from cause to effect, and the wider extremes in the effect. This can turn a guess or keep an
    edge open. It never makes one firm."""


def margin(scores: Scores, source: int, target: int, shared: int) -> Margin:
    """Both directions, with both ends given the same `shared` parents. Linear Gaussian links come out level."""
    fit = cost = 0.0
    for sign, cause, effect in ((1, source, target), (-1, target, source)):
        for family in (scores.given(cause, shared), scores.given(effect, shared | 1 << cause)):
            fit += sign * family.gain
            cost += sign * family.terms.cost
    tails = scores.features.rows * (log_range(scores, target) - log_range(scores, source))
    return Margin(fit, LIGHT_TAILS * tails - SIMPLICITY * cost)


def log_range(scores: Scores, column: int) -> float:
    return float(np.log(np.ptp(scores.responses(column)[0].values[0]) + 1e-12))


def leaned(search: OrderSearch, order: list[int]) -> list[int]:
    """Turn each link that leans the other way and can turn alone. Among unlinked columns, narrow ones go first."""
    parents = search.parents(order)
    for target in order:
        for source in members(parents[target]):
            shared = parents[source]
            free = search.constraints.allowed[target, source]
            if (
                free
                and parents[target] == shared | 1 << source
                and sum(margin(search.scores, source, target, shared)) < 0
            ):
                parents[source], parents[target] = shared | 1 << target, shared
    narrow_first = sorted(order, key=lambda column: log_range(search.scores, column))
    before = [chosen | known for chosen, known in zip(parents, search.earlier, strict=True)]
    return first_fitting(narrow_first, before) or order
