"""What is left once the mean is fitted: its spread, its entropy, and the like for a discrete column."""

import os
from functools import cache

import numpy as np
from scipy.special import digamma, expit

from causeboard.stats.arrays import TINY, Floats, Ints, cholesky, solve

SPREAD_COST = float(os.environ.get("SC", 3.5))
"""Nats that each term of a changing spread must earn."""
MM = float(os.environ.get("MM", 1))


def entropy(values: Floats) -> float:
    """Differential entropy in nats, from the gaps between sorted values m places apart."""
    low, high, offset = _spacings(len(values))
    ordered = np.sort(values)
    return float(np.log(ordered[high] - ordered[low] + TINY).sum() / len(values) + offset)


@cache
def _spacings(rows: int) -> tuple[Ints, Ints, float]:
    reach = max(1, round(np.sqrt(rows) / 2 * MM))
    low, high = np.maximum(np.arange(rows) - reach, 0), np.minimum(np.arange(rows) + reach, rows - 1)
    # A gap of k places holds a Beta(k, n + 1 − k) share of the distribution.
    return low, high, float(digamma(rows + 1) - digamma(high - low).mean())


def log_spread(residuals: Floats, terms: Floats) -> tuple[Floats | None, float]:
    """The logarithm of the noise's spread on each row, centred, and its cost. None where it does not change.

    `terms` are centred rows that the spread may depend on. The fit is a gamma regression of |residual|,
    whose information matrix is the Gram matrix at every step.
    """
    size = np.abs(residuals)
    excess = np.minimum(size * (len(size) / (size.sum() + TINY)), 5)
    excess -= excess.sum() / len(size)
    promise = np.square(terms @ excess) / (np.einsum("ij,ij->i", terms, terms) + TINY)
    terms = terms[promise > 2 * SPREAD_COST * (excess @ excess) / len(size)]
    if not len(terms):
        return None, 0.0
    factor = cholesky(terms @ terms.T)
    spread = solve(factor, terms @ excess) @ terms
    for _ in range(3):
        ratio = size * np.exp(-spread.clip(-3, 3))
        spread += solve(factor, terms @ np.minimum(ratio * (len(size) / (ratio.sum() + TINY)), 5)) @ terms
    spread = spread.clip(-3, 3)
    return spread - spread.sum() / len(size), SPREAD_COST * len(terms)


def logistic_loss(codes: Ints, design: Floats) -> float:
    """Negative log-likelihood of levels 0, 1, …, as one logistic regression for each level against the later ones."""
    design = np.concatenate([np.ones((1, len(codes))), design])
    loss = 0.0
    for level in range(codes.max()):
        rows = codes >= level
        sign = np.where(codes[rows] == level, 1.0, -1.0)
        loss += np.logaddexp(0, -sign * log_odds(sign > 0, design[:, rows])).sum()
    return float(loss)


def log_odds(happened: np.ndarray, design: Floats) -> Floats:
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
