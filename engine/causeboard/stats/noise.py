"""What is left once the mean is fitted: its spread, its entropy, and the like for a discrete column."""

from functools import cache

import numpy as np
from scipy.special import digamma, expit

from causeboard.stats.arrays import TINY, Flags, Floats, Ints, cholesky, forward, normal_scores, solve, standardised

SPREAD_COST = 3.5
"""Nats that each term of a changing spread must earn."""


def description_length(values: Floats) -> float:
    """Nats needed for centred values: as normal noise, or by their own entropy where that is clearly less.

    The threshold is about twice the estimate's error, so normal noise leaves equivalent graphs level.
    """
    rows = len(values)
    normal = rows * np.log(2 * np.pi * np.e * (values @ values / rows + TINY)) / 2
    return min(normal, rows * entropy(values) + rows**0.25)


def entropy(values: Floats) -> float:
    """Differential entropy in nats, from the gaps between sorted values m places apart."""
    low, high, offset = _spacings(len(values))
    ordered = np.sort(values)
    return float(np.log(ordered[high] - ordered[low] + TINY).sum() / len(values) + offset)


@cache
def _spacings(rows: int) -> tuple[Ints, Ints, float]:
    reach = max(1, round(0.75 * np.sqrt(rows)))
    low, high = np.maximum(np.arange(rows) - reach, 0), np.minimum(np.arange(rows) + reach, rows - 1)
    # A gap of k places holds a Beta(k, n + 1 − k) share of the distribution.
    return low, high, float(digamma(rows + 1) - digamma(high - low).mean())


def log_spread(residuals: Floats, leading: Floats, fit: Floats) -> tuple[Floats | None, float]:
    """The logarithm of the noise's spread on each row, centred, and its cost. None where it does not change.

    It may depend on the parents' `leading` functions and on the `fit` of the mean. The model is a gamma
    regression of |residual|, whose information matrix is the Gram matrix at every step.
    """
    if not len(leading):
        return None, 0.0
    terms = leading.reshape(-1, len(residuals))
    if len(leading) > 1:
        level = np.tanh(fit / (2 * np.sqrt(fit @ fit / len(fit)) + TINY))
        square = level * level
        powers = np.array([level, square, square * level])
        terms = np.concatenate([powers - powers.sum(axis=1, keepdims=True) / len(fit), terms])
    size = np.abs(residuals)
    excess = np.minimum(size * (len(size) / (size.sum() + TINY)), 5)
    excess -= excess.sum() / len(size)
    gram = terms @ terms.T
    kept = np.square(forward(cholesky(gram), terms @ excess)) > 2 * SPREAD_COST * (excess @ excess) / len(size)
    if not kept.any():
        return None, 0.0
    terms, factor = terms[kept], cholesky(gram[kept][:, kept])
    spread = solve(factor, terms @ excess) @ terms
    for _ in range(3):
        ratio = size * np.exp(-spread.clip(-3, 3))
        spread += solve(factor, terms @ np.minimum(ratio * (len(size) / (ratio.sum() + TINY)), 5)) @ terms
    spread = spread.clip(-3, 3)
    return spread - spread.sum() / len(size), SPREAD_COST * len(terms)


def evened(residuals: Floats, leading: Floats, fit: Floats, typical: Floats | None = None) -> Floats:
    """Normal scores of each row of residuals, with a changing spread divided out, so that skew cannot mislead.

    The spread is fitted to the `typical` residuals, or else to the first row.
    """
    spread, _ = log_spread(residuals[0] if typical is None else typical, leading, fit)
    return np.array([normal_scores(each) for each in (residuals if spread is None else residuals * np.exp(-spread))])


def logistic_loss(codes: Ints, design: Floats) -> float:
    """Negative log-likelihood of levels 0, 1, …, as one logistic regression for each level against the later ones."""
    design = np.concatenate([np.ones((1, len(codes))), design])
    loss = 0.0
    for level in range(codes.max()):
        rows = codes >= level
        sign = np.where(codes[rows] == level, 1.0, -1.0)
        loss += np.logaddexp(0, -sign * _log_odds(sign > 0, design[:, rows])).sum()
    return float(loss)


def _log_odds(happened: Flags, design: Floats) -> Floats:
    """Fitted log-odds by Newton's method. A light ridge keeps perfectly separated rows finite."""
    ridge = 0.05
    coefficients, odds = np.zeros(len(design)), np.zeros(len(happened))
    for _ in range(12):
        chance = expit(odds)
        information = (design * (chance * (1 - chance))) @ design.T + ridge * np.eye(len(design))
        gradient = design @ (happened - chance) - ridge * coefficients
        step = solve(cholesky(information), gradient)
        coefficients += step
        odds = coefficients @ design
        if step @ gradient < 0.05:
            break
    return odds


def mutual_information(first: Floats, second: Floats, neighbours: int = 10) -> float:
    """Nats shared by two columns without ties, from each row's nearest neighbours (Kraskov et al., 2004)."""
    from scipy.spatial import KDTree

    points = standardised(np.array([first, second]))
    neighbours = min(neighbours, len(first) - 1)
    reach = KDTree(points.T).query(points.T, [neighbours + 1], p=np.inf)[0][:, 0] - TINY
    shared = digamma(neighbours) + digamma(len(first))
    for values, ordered in zip(points, np.sort(points), strict=True):
        within = np.searchsorted(ordered, values + reach) - np.searchsorted(ordered, values - reach)
        shared -= digamma(np.maximum(within, 1)).mean()
    return float(shared)
