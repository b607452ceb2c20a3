"""What it costs to turn one link round: by the model's fit, and by a rougher guess that suits real tables."""

from typing import NamedTuple

import numpy as np

from causeboard.graphs.family import members
from causeboard.graphs.score import Scores
from causeboard.graphs.search import OrderSearch, first_fitting
from causeboard.stats.arrays import TINY, Projection
from causeboard.stats.noise import mutual_information

# Weights in the guess. docs/kiko-plus.md says how they were chosen.
_PREDICTABLE, _SIMPLE = 0.05, 1.0
_WIDE, _STEPPED, _PILED = 0.05, 0.2, 0.15
_HEAVY_KURTOSIS = 3.3
_INDEPENDENT, _LEAK_ERROR = 4.0, 0.3
_CLEAR = 0.05
"""Nats a row of fit beyond which a guess that agrees with it needs no second opinion."""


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


def _leaning(scores: Scores, source: int, target: int, shared: int) -> float:
    """The guess in nats a row, with a second opinion: which way round the noise is the more independent."""
    found, rows = margin(scores, source, target, shared), scores.features.rows
    numbers = all(scores.responses(column)[0].codes is None for column in (source, target))
    if not numbers or min(found) > _CLEAR * rows:
        return found.guess / rows
    forwards, backwards = (_leak(scores, *ends, shared) for ends in ((source, target), (target, source)))
    beyond_chance = max(abs(backwards - forwards) - _LEAK_ERROR / np.sqrt(rows), 0)
    return found.guess / rows + _INDEPENDENT * np.copysign(beyond_chance, backwards - forwards)


def _leak(scores: Scores, cause: int, effect: int, shared: int) -> float:
    """Nats that the effect's noise still shares with the cause, once its location and its scale are taken out."""
    features = scores.features
    residuals = scores.responses(effect)[0].family(shared | 1 << cause).residuals[0]
    size = np.abs(residuals)
    spread = size - Projection(features.values[features.slots[cause, :5]]).residuals(size - size.mean())
    noise = residuals / np.maximum(spread, 0.05 * size.mean() + TINY)
    return mutual_information(scores.responses(cause)[0].values[0], noise)


def best_guess(search: OrderSearch, order: list[int]) -> list[int]:
    """Turn each link that can turn alone where the guess is against it. Unlinked columns go by their looks."""
    scores, parents = search.scores, search.parents(order)
    for target in order:
        for source in members(parents[target]):
            shared = parents[source]
            can_turn = search.constraints.allowed[target, source] and parents[target] == shared | 1 << source
            if can_turn and _leaning(scores, source, target, shared) < 0:
                parents[source], parents[target] = shared | 1 << target, shared
    by_looks = sorted(order, key=lambda column: _like_an_effect(scores, column))
    before = [chosen | known for chosen, known in zip(parents, search.earlier, strict=True)]
    return first_fitting(by_looks, before) or order
