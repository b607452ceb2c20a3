"""What it costs to turn one link round: by the model's fit, and by a rougher guess that suits real tables."""

from typing import NamedTuple

import numpy as np

from causeboard.graphs.family import members
from causeboard.graphs.score import Scores
from causeboard.graphs.search import OrderSearch, first_fitting

# Weights in the guess. docs/kiko-plus.md says how they were chosen.
_PREDICTABLE, _SIMPLE = 0.05, 1.0
_WIDE, _STEPPED, _PILED = 0.05, 0.2, 0.15
_HEAVY_KURTOSIS = 3.3


class Margin(NamedTuple):
    """Nats in favour of source → target over the reverse."""

    fit: float
    unscaled: float
    """The same with every column on its own scale. A verdict that a rescaling overturns is not a safe one."""
    guess: float
    """Real columns never follow a model exactly, so a small `fit` is unreliable. The guess adds what effects tend to
    look like. It can turn an open edge or keep an edge open. It never makes one firm."""


def margin(scores: Scores, source: int, target: int, shared: int) -> Margin:
    """Both directions, with both ends given the same `shared` parents. Linear Gaussian links come out level."""
    fit = unscaled = guess = 0.0
    for sign, cause, effect in ((1, source, target), (-1, target, source)):
        guess += sign * scores.features.rows * _like_an_effect(scores, effect)
        for column, parents in ((cause, shared), (effect, shared | 1 << cause)):
            best, plain = scores.given(column, parents), scores.responses(column)[0].family(parents)
            fit += sign * best.gain
            unscaled += sign * plain.gain
            # Stretching a bounded column's ends flatters the direction that makes it the effect.
            trusted = best if np.square(np.square(plain.response.values[0])).mean() > _HEAVY_KURTOSIS else plain
            guess += sign * (trusted.gain + _PREDICTABLE * plain.rough - _SIMPLE * trusted.terms.cost)
    return Margin(fit, unscaled, guess)


def _like_an_effect(scores: Scores, column: int) -> float:
    """Nats a row. Causes are often set, in steps; effects have wider extremes, and pile up at a floor or ceiling."""
    counts = scores.value_counts[column]
    width = np.log(np.ptp(scores.responses(column)[0].values[0]) + 1e-12)
    return float(_WIDE * width + (_STEPPED * len(counts) + _PILED * counts.max()) / counts.sum())


def best_guess(search: OrderSearch, order: list[int]) -> list[int]:
    """Turn each link that can turn alone where the guess is against it. Unlinked columns go by their looks."""
    scores, parents = search.scores, search.parents(order)
    for target in order:
        for source in members(parents[target]):
            shared = parents[source]
            can_turn = search.constraints.allowed[target, source] and parents[target] == shared | 1 << source
            if can_turn and margin(scores, source, target, shared).guess < 0:
                parents[source], parents[target] = shared | 1 << target, shared
    by_looks = sorted(order, key=lambda column: _like_an_effect(scores, column))
    before = [chosen | known for chosen, known in zip(parents, search.earlier, strict=True)]
    return first_fitting(by_looks, before) or order
